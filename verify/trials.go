package verify

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

// Trials is the pass rate of a curriculum whose charter asks for a fixed number of attempts at each cell.
// A trial passes if its skill covers the cell, or if it was imported, by its reward. One that is missing has failed.
type Trials struct {
	PerCell int `json:"per_cell"`
	Passed  int `json:"passed"`
	// Total is PerCell times the number of cells, however many skills are listed, unless an import's are uneven.
	Total int `json:"total"`
	// Identical counts the trials that have the trace of an earlier one of their cell. They are counted like any other.
	Identical int `json:"identical,omitempty"`
	// WilsonLowerBound is that of Passed in Total, or of an import's Clean, taking only the cells to be independent.
	WilsonLowerBound float64 `json:"wilson_lower_bound"`
	// Imported is nil unless the trials are another harness's conversations.
	Imported *Imported `json:"imported,omitempty"`
	// Cells has every cell of the grid, in the charter's order.
	Cells []TrialCell `json:"cells"`
}

// Imported counts conversations whose rewards are the submitter's word.
type Imported struct {
	// Rewards is false if the charter asks for none. No trial has then passed or failed.
	Rewards bool `json:"rewards"`
	// Clean counts those that kept every rule, and were rewarded if the charter asks for that.
	Clean int `json:"clean"`
	// Unscored counts those with no reward.
	Unscored int `json:"unscored"`
}

// A TrialCell sums the trials of one cell.
type TrialCell struct {
	Cell    schemas.Cell `json:"cell"`
	Passed  int          `json:"passed"`
	Missing int          `json:"missing"`
	// Total, Clean and Unscored are set only for an import.
	Total    int `json:"total,omitempty"`
	Clean    int `json:"clean,omitempty"`
	Unscored int `json:"unscored,omitempty"`
	// Calls counts the lead's calls, and not the examiner's.
	Calls int `json:"calls"`
	// Tokens is as the skills state it. It is nil if none is listed, or if one does not say.
	Tokens *int64 `json:"tokens,omitempty"`
}

// Counted returns how many of the trials the bound rests on as successes.
func (t *Trials) Counted() int {
	if t.Imported != nil {
		return t.Imported.Clean
	}
	return t.Passed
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
	trials, counts := &Trials{PerCell: c.Trials}, t.Trials()
	if c.Imported != nil {
		trials.Imported = &Imported{Rewards: c.GoesByRewards()}
	}
	for cell := range c.Grid.Cells() {
		count := counts[cell]
		trials.Passed += count.Passed
		trials.Total += t.Due(count)
		trials.Identical += count.Identical
		sum := TrialCell{
			Cell: c.Grid.Cell(cell), Passed: count.Passed, Missing: t.Due(count) - count.Listed,
			Calls: count.Calls, Tokens: count.Tokens,
		}
		if c.Imported != nil {
			sum.Total, sum.Clean, sum.Unscored = t.Due(count), count.Covering, count.Unscored
			trials.Imported.Clean += count.Covering
			trials.Imported.Unscored += count.Unscored
		}
		trials.Cells = append(trials.Cells, sum)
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
	a.subject.PassK = a.tally.PassK()
	if t.Identical > 0 {
		a.notef("in %d of the %d trials the trace is identical to an earlier one of the cell, "+
			"as a deterministic agent or a copier would make it", t.Identical, t.Total)
	}
}
