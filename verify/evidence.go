package verify

import (
	"cmp"
	"errors"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/wilson"
)

// Evidence returns what the report's curricula and skills are compiled from.
// It refuses, with a [RefusalError], a report that is worse than [Failed] or was decoded from JSON.
func (r *Report) Evidence() (*evidence.Set, error) {
	if r == nil || len(r.Subjects) == 0 || slices.Contains(r.Subjects, nil) {
		return nil, finding.Wrap(finding.RefusedReport, "", errors.New("the report is empty"))
	}
	return evidenceOf(r.Subjects)
}

func evidenceOf(subjects []*Subject) (*evidence.Set, error) {
	var faults []Finding
	for _, s := range subjects {
		if !s.status().IsHonest() {
			faults = append(faults, s.Findings...)
		} else if s.Document == nil && s.Kind != KindInput {
			return nil, lacksEvidence(s.File, "the documents")
		}
	}
	if len(faults) > 0 {
		return nil, &RefusalError{Findings: faults}
	}
	set := &evidence.Set{File: subjects[0].File, Published: map[string]bool{}}
	packs, seen := invariantPacks(subjects), map[string]bool{}
	for _, s := range subjects {
		if s.Kind == schemas.KindSkill && len(s.Bugs) == 0 {
			set.Skills = append(set.Skills, s.asSkill())
		} else if s.Kind == schemas.KindCurriculum && !seen[s.ContentHash] {
			set.Curricula, seen[s.ContentHash] = append(set.Curricula, s.asCurriculum(packs)), true
		}
		for holder := s; s.published && holder != nil; holder = holder.Parent {
			set.Published[holder.ContentHash] = true
			for _, skill := range holder.Carried() {
				set.Published[skill.Hash] = true
			}
		}
	}
	return set, nil
}

func invariantPacks(subjects []*Subject) map[string]*Subject {
	byHash := map[string]*Subject{}
	for _, s := range subjects {
		if s.Kind == schemas.KindInvariantPack {
			byHash[s.ContentHash] = s
		}
	}
	return byHash
}

func (s *Subject) envelopes() (documents []*evidence.Document) {
	for _, signature := range s.Signatures {
		documents = append(documents, signature.Document)
	}
	return documents
}

func (s *Subject) asSkill() evidence.Skill {
	return evidence.Skill{Document: s.Document, Verdict: s.Verdict, Gates: s.Gates, Signatures: s.envelopes()}
}

// asCurriculum needs an honest curriculum. Its counts are those of its edition.
func (s *Subject) asCurriculum(packs map[string]*Subject) *evidence.Curriculum {
	sealed := s.Coverage.sealed
	c := &evidence.Curriculum{
		Document: s.Document, Skills: s.listedSkills(), Server: s.server(), Signatures: s.envelopes(),
		CellsCovered: sealed.Covered, CellsVisited: s.Coverage.CellsVisited, CellsTotal: s.Coverage.CellsTotal,
		Bound: sealed.Score(), Asserted: s.Coverage.Asserted, Counterexamples: s.Coverage.Counterexamples,
		OverBudget: s.hasFinding(finding.Overrun), Bugs: s.bugDocuments(),
	}
	if s.Coverage.Trials != nil {
		t := trialsOf(sealed)
		c.Trials = &evidence.PassRate{
			Passed: t.Counted(), Total: t.Total, Bound: t.WilsonLowerBound, IsImported: t.Imported != nil,
		}
		if sealed != s.Coverage.tally { // the first edition had two bounds, and took each trial to be independent
			c.Bound, c.Trials.Bound = sealed.Bound(), wilson.Lower(t.Passed, t.Total)
		}
	}
	if s.Parent != nil {
		c.Parent, c.CellsGivenUp, c.Rationale = s.Parent.asCurriculum(nil), s.Repair.CellsGivenUp, s.Repair.Rationale
	}
	if pack := packs[c.InvariantsRef()]; pack != nil {
		c.Invariants, c.Signatures = pack.Document, append(c.Signatures, pack.envelopes()...)
	}
	return c
}

func (s *Subject) listedSkills() (skills []evidence.Skill) {
	dissent := compiler.SeriousDissent(s.located.Value)
	metGoal := func(g schemas.Gate) bool { return g.ID == scenario.Gate && g.Verdict == schemas.Pass }
	for n, l := range s.Skills {
		skills = append(skills, evidence.Skill{
			Document: l.Document, Verdict: l.Verdict, Gates: l.Gates,
			Cell: l.Cell, Covers: s.Coverage.sealed.Placements[n].Covers(), FailedChecks: len(l.FailedChecks) > 0,
			Review: compiler.Review{
				Skill: l.ContentHash, Dissent: dissent[l.ContentHash], GoalMet: slices.ContainsFunc(l.CharterGates, metGoal),
			},
		})
	}
	return skills
}

// server returns nil unless the charter targets one. The audit has shown that the charter, the resolved target and
// the contracts agree on each field that they set.
func (s *Subject) server() *evidence.Server {
	if len(s.Document.Charter.MCPTargets) == 0 {
		return nil
	}
	target := evidence.ServerOf(s.located.Get("charter", "mcp_targets").Item(0))
	resolved := evidence.ServerOf(s.located.Get("mcp_targets_resolved").Item(0))
	if s.Document.Charter.HasSeveralServers() {
		target, resolved = evidence.Server{ID: s.Document.Charter.Target.ServerID}, evidence.Server{}
	}
	var recorded evidence.Server
	for _, skill := range s.Skills {
		if contract := skill.Document.Skill.Server; contract != nil {
			recorded = cmp.Or(recorded, *contract)
		}
	}
	return &evidence.Server{
		ID: cmp.Or(target.ID, resolved.ID, recorded.ID), Version: cmp.Or(target.Version, resolved.Version, recorded.Version),
		Fingerprint:      cmp.Or(target.Fingerprint, resolved.Fingerprint, recorded.Fingerprint),
		InvariantPackRef: recorded.InvariantPackRef,
	}
}
