package verify

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

// Trials is the pass rate of a curriculum whose charter asks for a fixed number of attempts at each cell.
// A trial passes if its skill covers the cell. One that is missing counts as failed.
type Trials struct {
	PerCell int `json:"per_cell"`
	Passed  int `json:"passed"`
	// Total is PerCell times the number of cells, however many skills are listed.
	Total int `json:"total"`
	// WilsonLowerBound is that of Passed in Total, taking only the cells to be independent.
	WilsonLowerBound float64 `json:"wilson_lower_bound"`
	// Cells has every cell of the grid, in the charter's order.
	Cells []TrialCell `json:"cells"`
}

// A TrialCell sums the trials of one cell.
type TrialCell struct {
	Cell    schemas.Cell `json:"cell"`
	Passed  int          `json:"passed"`
	Missing int          `json:"missing"`
	// Calls counts the lead's calls, and not the examiner's.
	Calls int `json:"calls"`
	// Tokens is as the skills state it. It is nil if none is listed, or if one does not say.
	Tokens *int64 `json:"tokens,omitempty"`
}

// Missing counts the trials that have no skill.
func (t *Trials) Missing() (missing int) {
	for _, cell := range t.Cells {
		missing += cell.Missing
	}
	return missing
}

// trialsOf returns nil unless the charter has trials.
func trialsOf(t *coverage.Tally) *Trials {
	c := t.Charter
	if c.Trials == 0 {
		return nil
	}
	trials, counts := &Trials{PerCell: c.Trials, Total: c.TotalTrials()}, t.Trials()
	for cell := range c.Grid.Cells() {
		count := counts[cell]
		trials.Passed += count.Passed
		trials.Cells = append(trials.Cells, TrialCell{
			Cell: c.Grid.Cell(cell), Passed: count.Passed, Missing: c.Trials - count.Listed,
			Calls: count.Calls, Tokens: count.Tokens,
		})
	}
	trials.WilsonLowerBound = t.Score()
	return trials
}

// checkTrials makes sure that each listed skill is one trial, and each trial at most one skill.
func (a *auditor) checkTrials() {
	if a.subject.Coverage.Trials = trialsOf(a.tally); a.charter.Trials == 0 {
		return
	}
	positions := map[[2]int]int{}
	for _, s := range a.subject.Skills {
		p := a.listed[a.stated.SkillBundles[s.position].ContentHash].placement
		key, at := [2]int{p.Cell, p.Trial.Number}, fmt.Sprintf("/skill_bundles/%d", s.position)
		switch first, isTaken := positions[key]; {
		case p.Trial.Fault != nil:
			a.Addf(finding.Trial, at, "the charter has trials, and %q is none of them: %v", s.Name, p.Trial.Fault)
		case isTaken:
			a.Addf(finding.Trial, at, "trial %d of the cell %s is named twice; it already stands at /skill_bundles/%d",
				p.Trial.Number, s.Cell.Key(), first)
		default:
			positions[key] = s.position
		}
	}
}
