package verify

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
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
	c.Disposition = a.tally.Disposition(a.stated.Searches, a.stated.BudgetConsumed.HaltReason)
	if c.Disposition == schemas.Supported && a.Len() > 0 {
		c.Disposition = schemas.Unresolved
	}
	for _, p := range a.tally.Counterexamples() {
		c.Counterexamples = append(c.Counterexamples, p.Skill.Hash)
	}
	for _, search := range a.stated.Searches {
		c.Challenges += len(search.Skills)
	}
}
