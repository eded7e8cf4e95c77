package coverage

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// Counterexamples returns the skills that fail the gate of record, even in a cell that another skill covers.
func (t *Tally) Counterexamples() []*Placement {
	return slices.DeleteFunc(slices.Clone(t.Placements), func(p *Placement) bool {
		record := p.Gate(t.Charter.GateOfRecord)
		return record == nil || record.Verdict != schemas.Fail
	})
}

// Disposition says what the evidence makes of the charter's claim.
func (t *Tally) Disposition(searches []schemas.Search, halt schemas.HaltReason) schemas.Disposition {
	ranItsCourse := halt == "" || halt == schemas.HaltFrontierEmpty || halt == schemas.HaltCoverageTarget
	switch {
	case len(t.Counterexamples()) > 0:
		return schemas.Falsified
	case ranItsCourse && t.Covered == t.Charter.Grid.Total() && t.survived(searches):
		return schemas.Supported
	}
	return schemas.Unresolved
}

// survived reports whether the claim withstood the search for counterexamples. There must have been a search, and
// each goal of each search must have led to a skill that is no copy, and that covers a cell which an ordinary skill
// also covers.
func (t *Tally) survived(searches []schemas.Search) bool {
	challenges := gate.Set{}
	for _, search := range searches {
		if search.Proposed == 0 || int64(len(search.Skills)) != search.Proposed {
			return false
		}
		for _, hash := range search.Skills {
			challenges[hash] = true
		}
	}
	type work struct {
		cell  int
		trace jsondoc.Digest
	}
	coveredAnyway, copies := map[int]bool{}, map[work]int{}
	for _, p := range t.Placements {
		copies[work{p.Cell, p.Skill.TraceHash}]++
		if p.Covers() && !challenges[p.Skill.Hash] {
			coveredAnyway[p.Cell] = true
		}
	}
	passed := 0
	for _, p := range t.Placements {
		// Fully redacted traces cannot be told apart.
		isNew := copies[work{p.Cell, p.Skill.TraceHash}] == 1 || p.IsSkeleton()
		if challenges[p.Skill.Hash] && p.Covers() && coveredAnyway[p.Cell] && isNew {
			passed++
		}
	}
	return passed > 0 && passed == len(challenges)
}
