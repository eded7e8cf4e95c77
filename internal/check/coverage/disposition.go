package coverage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// Why the claim of an ordinary run, in which nothing went wrong, is unresolved.
const (
	Unchallenged    = "no counterexample search was completed"
	Unchallengeable = "no skill fails, but scenarios and trials take no challenge, and so never support a claim"
)

// Counterexamples returns the skills that fail the gate of record, even in a cell that another skill covers.
func (t *Tally) Counterexamples() []*Placement {
	return slices.DeleteFunc(slices.Clone(t.Placements), func(p *Placement) bool {
		record := p.Gate(t.Charter.GateOfRecord)
		return record == nil || record.Verdict != schemas.Fail
	})
}

// Disposition says what the evidence makes of the charter's claim and, if that is unresolved, why.
func (t *Tally) Disposition(searches []schemas.Search, halt schemas.HaltReason) (schemas.Disposition, string) {
	if len(t.Counterexamples()) > 0 {
		return schemas.Falsified, ""
	}
	if why := cmp.Or(t.whyUnsupported(searches, halt), t.bugDoubt); why != "" {
		return schemas.Unresolved, why
	}
	return schemas.Supported, ""
}

func (t *Tally) whyUnsupported(searches []schemas.Search, halt schemas.HaltReason) string {
	if t.Covered < t.Charter.Grid.Total() {
		return "not every cell is covered"
	}
	for _, p := range t.Placements {
		if record := p.Gate(t.Charter.GateOfRecord); record != nil && record.Verdict == schemas.Inconclusive {
			return fmt.Sprintf("a listed skill is inconclusive on %s", record.ID)
		}
	}
	for n, rule := range t.Charter.Rules {
		if slices.ContainsFunc(t.Placements, func(p *Placement) bool { return p.Rules != nil && !p.Rules[n].Kept() }) {
			return fmt.Sprintf("a listed skill does not keep the rule %s", rule.ID)
		}
		if !slices.ContainsFunc(t.Placements, func(p *Placement) bool { return p.Rules != nil && p.Rules[n].Applied }) {
			return fmt.Sprintf("the rule %s is untested", rule.ID)
		}
	}
	challenges := gate.Set{}
	for _, search := range searches {
		if search.Proposed == 0 || int64(len(search.Skills)) != search.Proposed {
			return "a counterexample search was not completed"
		}
		for _, hash := range search.Skills {
			challenges[hash] = true
		}
	}
	if len(challenges) == 0 && (t.Charter.HasScenarios() || t.Charter.Trials > 0) {
		return Unchallengeable
	} else if len(challenges) == 0 {
		return Unchallenged
	}
	if halt != "" && halt != schemas.HaltFrontierEmpty && halt != schemas.HaltCoverageTarget {
		return fmt.Sprintf("the run was cut short (%s)", halt)
	}
	return t.whyUnchallenged(challenges)
}

// whyUnchallenged says why the challenges do not put every cell to the test, or returns "". A challenge tests its
// cell if it covers it beside an ordinary skill, and both traces are there to show that it is no copy.
func (t *Tally) whyUnchallenged(challenges gate.Set) string {
	copies := map[jsondoc.Digest]int{}
	for _, p := range t.Placements {
		copies[p.Skill.TraceHash]++
	}
	ordinary := t.cellsWithTraces(func(p *Placement) bool { return !challenges[p.Skill.Hash] })
	for _, p := range t.Placements {
		switch {
		case !challenges[p.Skill.Hash]:
		case !p.Covers():
			return "a challenge does not cover its cell"
		case !p.IsSkeleton() && copies[p.Skill.TraceHash] > 1:
			return "a challenge has the trace of another skill"
		}
	}
	tested := t.cellsWithTraces(func(p *Placement) bool { return challenges[p.Skill.Hash] && ordinary[p.Cell] })
	if len(tested) == t.Covered {
		return ""
	}
	why := fmt.Sprintf("no challenge tested %d of %d cells", t.Covered-len(tested), t.Covered)
	if slices.ContainsFunc(t.Placements, func(p *Placement) bool { return !tested[p.Cell] && p.IsSkeleton() }) {
		why += ", and fully redacted traces cannot be compared"
	}
	return why
}

// cellsWithTraces returns the cells that are covered by a chosen skill which is not fully redacted.
func (t *Tally) cellsWithTraces(isChosen func(*Placement) bool) map[int]bool {
	cells := map[int]bool{}
	for _, p := range t.Placements {
		if p.Covers() && !p.IsSkeleton() && isChosen(p) {
			cells[p.Cell] = true
		}
	}
	return cells
}

// SkeletonCells counts the cells that only fully redacted skills cover.
func (t *Tally) SkeletonCells() int {
	return t.Covered - len(t.cellsWithTraces(func(*Placement) bool { return true }))
}
