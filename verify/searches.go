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

// dispose sets the disposition. It must follow the checks of what is stated, whose findings withdraw support.
func (a *auditor) dispose() {
	c := a.subject.Coverage
	c.Disposition, c.UnresolvedBecause = a.tally.Disposition(a.stated.Searches, a.stated.BudgetConsumed.HaltReason)
	switch {
	case c.Disposition != schemas.Supported:
	case slices.ContainsFunc(a.All(), func(f Finding) bool { return !finding.IsHonest(f.Code) }):
		c.withdrawSupport("its evidence is " + string(Unverifiable))
	case a.Len() > 0:
		c.withdrawSupport("the run went over its budget, or hides what it spent")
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

func (c *Coverage) withdrawSupport(why string) {
	c.Disposition, c.UnresolvedBecause = schemas.Unresolved, why
}

// leavesOutACounterexample reports whether the submission has an unlisted skill of this charter that fails the gate of
// record, or cannot be shown not to. It is asked only if no listed skill fails, so one answer serves for all the
// curricula of a charter.
func (a *auditor) leavesOutACounterexample() bool {
	ref := `"` + a.charter.Ref + `"`
	if _, judged := a.pool.falsified[ref]; !judged {
		a.pool.falsified[ref] = slices.ContainsFunc(slices.Concat(a.pool.taught[ref], a.pool.beside[ref]),
			func(e *entry) bool { return a.listed[e.ContentHash] == nil && e.mayFalsify(a.charter) })
	}
	return a.pool.falsified[ref]
}

func (s *Subject) mayFalsify(c *charter.Charter) bool {
	document, err := s.Document.Load()
	if err != nil || !s.status().IsHonest() {
		return true
	}
	if s.skill.IsBug {
		return coverage.BugSpeaksAgainst(c, s.skill.Skill, document)
	}
	var label schemas.Cell
	if jsondoc.Decode(document.Get("evidence", "manifestation"), &label) != nil {
		return true
	}
	cell, err := c.Grid.Find(label)
	if err != nil {
		return true
	}
	placed := coverage.Place(c, cell, s.skill.Skill, document)
	record := placed.Gate(c.GateOfRecord)
	return record != nil && record.Verdict != schemas.Pass || placed.Rules.Gate().Verdict != schemas.Pass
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
