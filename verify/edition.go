package verify

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// startTallies reports whether the curriculum is of an edition that this release knows.
func (a *auditor) startTallies() bool {
	a.tally = coverage.NewTally(a.charter)
	switch a.stated.Edition() {
	case schemas.Edition:
		a.sealed = a.tally
	case 1:
		a.sealed = coverage.NewFirstEditionTally(a.charter)
	default:
		a.Addf(finding.LaterEdition, "/supervisor_version",
			"supervisor_version is %q, and this release knows the rules only up to edition %d; use a later one",
			a.stated.SupervisorVersion, schemas.Edition)
	}
	return a.sealed != nil
}

// count adds a placement to both tallies.
func (a *auditor) count(p *coverage.Placement) {
	if a.sealed != a.tally {
		a.sealed.Add(p.InFirstEdition())
	}
	a.tally.Add(p)
}

// checkOutdated fails an older curriculum that gains by a skill which today's rules do not count: a cell, a trial, or
// a place where an agent would find that skill.
func (a *auditor) checkOutdated() {
	if a.sealed == a.tally || !a.complete {
		return
	}
	var counts string
	if a.tally.Covered < a.sealed.Covered {
		counts = fmt.Sprintf("%d of %d cells are covered, not %d", a.tally.Covered, a.charter.Grid.Total(), a.sealed.Covered)
	} else if now := a.subject.Coverage.Trials; now != nil && now.Passed < trialsOf(a.sealed).Passed {
		counts = fmt.Sprintf("%d of %d trials pass, not %d", now.Passed, now.Total, trialsOf(a.sealed).Passed)
	}
	for n, p := range a.tally.Placements {
		if p.Covers() || !a.sealed.Placements[n].Covers() {
			continue
		}
		skill, gain := a.subject.Skills[n], counts
		if gain == "" || a.tally.IsCovered(p.Cell) && a.charter.Trials == 0 {
			if gain = "a skill is not for installing"; len(a.pool.skills[skill.summary.statedHash].installed) == 0 {
				continue
			}
		}
		a.Addf(finding.Outdated, fmt.Sprintf("/skill_bundles/%d", skill.position),
			"the rules have changed since it was sealed, and now %s: %s", gain, whyUncounted(p))
	}
}

func whyUncounted(p *coverage.Placement) string {
	return scrub.Messagef("%q does not cover: %s", p.Skill.Slug, p.Reasons[0])
}
