package verify

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// checkSearches checks that each counterexample search names only listed skills, and none twice.
func (a *auditor) checkSearches() {
	seen := gate.Set{}
	for n, search := range a.stated.Searches {
		at := fmt.Sprintf("/counterexample_searches/%d", n)
		if int64(len(search.Skills)) > search.Proposed {
			a.Addf(finding.Search, at+"/proposed", "the search has %d skills, but only %d goals were proposed",
				len(search.Skills), search.Proposed)
		}
		for s, hash := range search.Skills {
			if pointer := fmt.Sprintf("%s/skills/%d", at, s); a.listed[hash] == nil {
				a.Addf(finding.Search, pointer, "the search names %s, which is not listed in skill_bundles", hash)
			} else if seen[hash] {
				a.Addf(finding.Search, pointer, "the skill %s is counted as a challenge twice", hash)
			}
			seen[hash] = true
		}
	}
}

// dispose sets the disposition. It must run last, because a curriculum with any finding is never Supported.
func (a *auditor) dispose() {
	c := a.subject.Coverage
	c.Disposition, c.UnresolvedBecause = a.tally.Disposition(a.stated.Searches, a.stated.BudgetConsumed.HaltReason)
	switch {
	case c.Disposition != schemas.Supported:
	case slices.ContainsFunc(a.All(), func(f finding.Finding) bool { return !finding.IsHonest(f.Code) }):
		c.withdrawSupport("its evidence is " + string(Unverifiable))
	case a.Len() > 0 || a.recorded.exceeds(a.charter.Budget):
		c.withdrawSupport("the run went over its budget")
	case a.leavesOutACounterexample():
		c.withdrawSupport(unlistedFailure)
	}
	for _, p := range a.tally.Counterexamples() {
		c.Counterexamples = append(c.Counterexamples, p.Skill.Hash)
	}
	for _, search := range a.stated.Searches {
		c.Challenges += len(search.Skills)
	}
}

const unlistedFailure = "a skill that was taught for this charter is not listed, and does not pass the gate of record"

// Weigh takes account of skills that came in the same submission as a curriculum, but were verified apart from it.
// If one was taught for its charter and may be a counterexample, a supported claim becomes unresolved.
func (s *Subject) Weigh(beside []*Subject) {
	if s.Coverage.Err() != nil || s.Coverage.Disposition != schemas.Supported {
		return
	}
	listed := gate.Set{}
	for _, skill := range s.Skills {
		listed[skill.ContentHash] = true
	}
	if slices.ContainsFunc(beside, func(other *Subject) bool {
		return other.summary != nil && other.summary.taughtFor == `"`+s.Coverage.CharterRef+`"` &&
			!listed[other.ContentHash] && other.mayFalsify(s.charter())
	}) {
		s.Coverage.withdrawSupport(unlistedFailure)
	}
}

func (c *Coverage) withdrawSupport(why string) {
	c.Disposition, c.UnresolvedBecause = schemas.Unresolved, why
}

// leavesOutACounterexample reports whether the submission has an unlisted skill of this charter that fails the gate of
// record, or cannot be shown not to. It is asked only if no listed skill fails, so one answer serves for all the
// curricula of a charter.
func (a *auditor) leavesOutACounterexample() bool {
	taught := a.evidence.taught[`"`+a.charter.Ref+`"`]
	if taught == nil {
		return false
	}
	if !taught.judged {
		taught.judged = true
		taught.holdsCounterexample = slices.ContainsFunc(taught.skills, func(e *entry) bool {
			return a.listed[e.skill.statedHash] == nil && e.mayFalsify(a.charter)
		})
	}
	return taught.holdsCounterexample
}

// A cohort is the skills of a submission that name one charter, listed or not.
type cohort struct {
	skills                      []*entry
	judged, holdsCounterexample bool
}

// cohorts groups skills by their canonical evidence.charter_ref.
func cohorts(entries []*entry) map[string]*cohort {
	byCharter := map[string]*cohort{}
	for _, e := range entries {
		if e.skill == nil {
			continue
		}
		if byCharter[e.skill.taughtFor] == nil {
			byCharter[e.skill.taughtFor] = &cohort{}
		}
		byCharter[e.skill.taughtFor].skills = append(byCharter[e.skill.taughtFor].skills, e)
	}
	return byCharter
}

func (s *Subject) mayFalsify(c *charter.Charter) bool {
	document, err := s.source.value()
	if err != nil || !s.Status.isHonest() {
		return true
	}
	var label schemas.Cell
	if jsondoc.Decode(document.Get("evidence", "manifestation"), &label) != nil {
		return true
	}
	cell, err := c.Grid.Find(label)
	if err != nil {
		return true
	}
	record := coverage.Place(c, cell, s.summary.Skill, document).Gate(c.GateOfRecord)
	return record != nil && record.Verdict != schemas.Pass
}

func requireSupported(c *Coverage, findings *finding.List) {
	if c.Disposition == schemas.Supported {
		return
	}
	why := c.UnresolvedBecause
	if c.Disposition == schemas.Falsified {
		why = fmt.Sprintf("%d listed skill(s) fail %s", len(c.Counterexamples), c.GateOfRecord)
	}
	findings.Addf(finding.PolicySupported, "", "the claim is %s, and the policy asks for supported: %s",
		c.Disposition, why)
}
