package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/schemas"
)

// Ancestors returns the curricula that the subject descends from by repair, the oldest first.
func (s *Subject) Ancestors() (ancestors []*Subject) {
	for parent := s.Parent; parent != nil; parent = parent.Parent {
		ancestors = append(ancestors, parent)
	}
	slices.Reverse(ancestors)
	return ancestors
}

// charter returns the subject's charter, or nil if it has no valid one.
func (s *Subject) charter() *charter.Charter {
	if s.Coverage == nil {
		return nil
	}
	return s.Coverage.tally.Charter
}

// A family links audited curricula to their repairs. It has no cycle, since a parent is named by its hash.
type family struct {
	successors map[*entry][]*entry
	// inherited maps the marks of every ancestor's skills to that ancestor, for the curriculum being checked.
	inherited map[mark]*entry
	// repaired has the hashes of the curricula with a sound successor.
	repaired gate.Set
}

// checkLineages checks each repair against its parent curriculum.
// It looks for the parent in the repair's own submission first, and then in the others.
func checkLineages(submissions ...[]*entry) {
	f := family{map[*entry][]*entry{}, map[mark]*entry{}, gate.Set{}}
	all := slices.Concat(submissions...)
	anywhere := curriculaByHash(all)
	var roots []*entry
	for _, entries := range submissions {
		nearby := curriculaByHash(entries)
		for _, e := range entries {
			if e.Kind != schemas.KindCurriculum {
				continue
			}
			var parent *entry
			if c := e.charter(); c != nil && c.Repair != nil {
				parent = cmp.Or(nearby[c.Repair.ParentCurriculum], anywhere[c.Repair.ParentCurriculum])
			}
			if parent == nil {
				roots = append(roots, e)
			} else {
				f.successors[parent] = append(f.successors[parent], e)
			}
		}
	}
	for _, root := range roots {
		f.descend(root, nil)
	}
	for _, e := range all {
		if e.Kind == schemas.KindCurriculum && f.repaired[e.ContentHash] && e.status().IsHonest() {
			e.absorbed = true
		}
	}
}

// curriculaByHash indexes curricula by hash. Of several copies, it keeps the first that is not unverifiable.
func curriculaByHash(entries []*entry) map[string]*entry {
	byHash := map[string]*entry{}
	for _, e := range entries {
		earlier := byHash[e.ContentHash]
		if e.Kind == schemas.KindCurriculum && (earlier == nil || !earlier.status().IsHonest()) {
			byHash[e.ContentHash] = e
		}
	}
	return byHash
}

// descend visits each curriculum once, after its ancestors.
func (f family) descend(e, parent *entry) {
	if c := e.charter(); c != nil && c.Repair != nil {
		f.link(e, parent)
	}
	if len(f.successors[e]) == 0 {
		return
	}
	var added []mark
	for _, skill := range e.Skills {
		for _, m := range skill.summary.marks() {
			if f.inherited[m] == nil {
				f.inherited[m], added = e, append(added, m)
			}
		}
	}
	for _, successor := range f.successors[e] {
		f.descend(successor, e)
	}
	for _, m := range added {
		delete(f.inherited, m)
	}
}

func (f family) link(e, parent *entry) {
	findings := &finding.List{File: e.File, Document: e.located}
	checkParent(e.charter().Repair, parent, findings)
	for _, skill := range e.Skills {
		marks := skill.summary.marks()
		if n := slices.IndexFunc(marks, func(m mark) bool { return f.inherited[m] != nil }); n >= 0 {
			findings.Addf(finding.Lineage, fmt.Sprintf("/skill_bundles/%d", skill.position),
				"%q has the %s of a skill of the ancestor %q; a repair needs fresh evidence",
				skill.Name, marks[n].what, f.inherited[marks[n]].Name)
		}
	}
	if parent != nil && parent.status().IsHonest() {
		inheritOverrun(parent, findings)
	}
	if e.add(findings); !e.status().IsHonest() {
		return
	}
	e.Parent, e.Repair, f.repaired[parent.ContentHash] = &parent.Subject, newRepair(&parent.Subject, e.charter()), true
}

// inheritOverrun makes a successor answer for its ancestors' spending, since they are no subjects of their own.
func inheritOverrun(parent *entry, findings *finding.List) {
	if parent.hasFinding(finding.Overrun) {
		findings.Addf(finding.Overrun, "/charter/repair/parent_curriculum",
			"the parent curriculum %q, or an ancestor of it, went over its budget", parent.Name)
	}
	if parent.hasFinding(finding.HiddenSpending) {
		findings.Addf(finding.HiddenSpending, "/charter/repair/parent_curriculum",
			"the parent curriculum %q, or an ancestor of it, states less spending than its skills record", parent.Name)
	}
}

func checkParent(stated *schemas.Repair, parent *entry, findings *finding.List) {
	const at = "/charter/repair/"
	switch {
	case parent == nil:
		findings.Addf(finding.Lineage, at+"parent_curriculum",
			"the parent curriculum %s is missing; pass each ancestor and its skills too, "+
				"as in `cat parent.jsonl repair.jsonl | supervisor verify`", stated.ParentCurriculum)
	case !parent.status().IsHonest():
		findings.Addf(finding.Lineage, at+"parent_curriculum", "the parent curriculum %q, in %s, is %s",
			parent.Name, parent.File, parent.status())
	case parent.Coverage.CharterRef != stated.ParentCharter:
		findings.Addf(finding.Lineage, at+"parent_charter", "parent_charter is stated as %s, but the parent's charter is %s",
			stated.ParentCharter, parent.Coverage.CharterRef)
	case parent.Coverage.Disposition != schemas.Falsified:
		findings.Addf(finding.Lineage, at+"parent_curriculum", "the claim of the parent %q is %s, not falsified",
			parent.Name, parent.Coverage.Disposition)
	default:
		recomputed := gate.NewSet(parent.Coverage.Counterexamples)
		for n, hash := range stated.Counterexamples {
			if !recomputed[hash] {
				findings.Addf(finding.Lineage, fmt.Sprintf("%scounterexamples/%d", at, n),
					"%s is no counterexample of the parent %q", hash, parent.Name)
			}
		}
	}
}

// A mark is a hash or id of a skill. Two skills that share one are the same evidence.
type mark struct{ what, value string }

func (s *skillSummary) marks() []mark {
	marks := []mark{
		{"content hash", s.Hash},
		{"bundle_id", strings.ToLower(s.bundleID)},
		{"skill_id", strings.ToLower(s.skillID)},
		{"trace_id", strings.ToLower(s.traceID)},
	}
	// Fully redacted traces of independent runs are often equal, so such a trace is no mark.
	if s.Profile != schemas.ProfileFull || s.Gate(gate.RedactionVerify).Verdict != schemas.Pass {
		marks = append(marks, mark{"trace", s.TraceHash.String()})
	}
	return marks
}
