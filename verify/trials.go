package verify

import (
	"fmt"
	"strings"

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
	// Identical counts the trials that have the trace of an earlier one of their cell. They are counted like any other.
	Identical int `json:"identical,omitempty"`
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

func trialsOf(t *coverage.Tally) *Trials {
	c := t.Charter
	trials, counts := &Trials{PerCell: c.Trials, Total: c.TotalTrials()}, t.Trials()
	for cell := range c.Grid.Cells() {
		count := counts[cell]
		trials.Passed += count.Passed
		trials.Identical += count.Identical
		trials.Cells = append(trials.Cells, TrialCell{
			Cell: c.Grid.Cell(cell), Passed: count.Passed, Missing: c.Trials - count.Listed,
			Calls: count.Calls, Tokens: count.Tokens,
		})
	}
	trials.WilsonLowerBound = t.Score()
	return trials
}

// checkTrials makes sure that each listed skill is one trial, and each trial at most one skill. It then counts them.
func (a *auditor) checkTrials() {
	if a.charter.Trials == 0 {
		return
	}
	type cellMark struct {
		cell int
		mark
	}
	positions, ids := map[[2]int]int{}, map[cellMark]int{}
	for _, s := range a.subject.Skills {
		p := a.listed[a.stated.SkillBundles[s.position].ContentHash].placement
		key, at := [2]int{p.Cell, p.Trial.Number}, fmt.Sprintf("/skill_bundles/%d", s.position)
		if p.Trial.Fault != nil {
			a.Addf(finding.Trial, at, "the charter has trials, and %q is none of them: %v", s.Name, p.Trial.Fault)
			continue
		}
		if first, isTaken := positions[key]; isTaken {
			a.Addf(finding.Trial, at, "trial %d of the cell %s is named twice; it already stands at /skill_bundles/%d",
				p.Trial.Number, s.Cell.Key(), first)
			continue
		}
		positions[key] = s.position
		// A deterministic agent repeats its trace, but each attempt has ids of its own.
		for _, m := range s.summary.marks() {
			if first, isTaken := ids[cellMark{p.Cell, m}]; isTaken && strings.HasSuffix(m.what, "_id") {
				a.Addf(finding.Trial, at, "trial %d of the cell %s is a copy: it has the %s of /skill_bundles/%d",
					p.Trial.Number, s.Cell.Key(), m.what, first)
				p.Trial.Number = 0
				break
			}
			ids[cellMark{p.Cell, m}] = s.position
		}
	}
	t := trialsOf(a.tally)
	a.subject.Coverage.Trials, a.subject.Coverage.WilsonLowerBound = t, t.WilsonLowerBound
	if t.Identical > 0 {
		a.notef("in %d of the %d trials the trace is identical to an earlier one of the cell, "+
			"as a deterministic agent or a copier would make it", t.Identical, t.Total)
	}
}
