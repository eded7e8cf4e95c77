package rank

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/verify"
)

// A Comparison is how an entry differs from the baseline, for each trial.
// Calls and Tokens rest on the cells in which both state them, and are nil if there is none.
type Comparison struct {
	// PassRate is nil for imports with no rewards, and CleanRate for all but imports.
	PassRate  *Difference `json:"pass_rate,omitempty"`
	CleanRate *Difference `json:"clean_rate,omitempty"`
	Calls     *Difference `json:"calls,omitempty"`
	Tokens    *Difference `json:"tokens,omitempty"`
}

// compareWith gives each entry its difference from the baseline, or a note on why it has none.
func (b *Board) compareWith(baseline string) {
	var (
		base *Entry
		home *Commission
	)
	for _, c := range b.Commissions {
		if n := slices.IndexFunc(c.Entries, func(e *Entry) bool { return e.Submission == baseline }); n >= 0 {
			base, home = c.Entries[n], c
		}
	}
	for _, c := range b.Commissions {
		for _, e := range c.Entries {
			switch {
			case e == base:
			case base == nil:
				e.note("not compared, since the baseline is refused")
			case c != home:
				e.note("not compared, since the baseline has another commission")
			default:
				e.compareWith(base)
			}
		}
	}
}

func (e *Entry) note(text string) { e.Notes = append(slices.Clip(e.Notes), text) }

// obstacle says why the entry cannot be compared with a baseline of its commission, if it cannot.
func (e *Entry) obstacle(base *Entry) string {
	switch {
	case base.Trials == nil:
		return "the commission has no trials, and so failures may have been left out"
	case e.isMixed():
		return "its trials were not all given the same skill"
	case base.isMixed():
		return "the baseline's trials were not all given the same skill"
	}
	overlap := false
	for _, cell := range e.Trials.Cells {
		key := cell.Cell.Key()
		for _, own := range e.setups[key] {
			for _, other := range base.setups[key] {
				if overlap = true; own != other {
					return "it and the baseline differ in their " + own.difference(other)
				}
			}
		}
	}
	if !overlap {
		return "no cell has a trial both of it and of the baseline"
	}
	return ""
}

// compareWith pairs the cells by position, which one commission fixes.
func (e *Entry) compareWith(base *Entry) {
	if why := e.obstacle(base); why != "" {
		e.note("not compared, since " + why)
		return
	}
	var calls, tokens []float64
	isUneven := false
	for n, own := range e.Trials.Cells {
		other := base.Trials.Cells[n]
		isUneven = isUneven || own.Missing != other.Missing
		ownRuns, otherRuns := e.due(own)-float64(own.Missing), base.due(other)-float64(other.Missing)
		if ownRuns == 0 || otherRuns == 0 {
			continue
		}
		calls = append(calls, float64(own.Calls)/ownRuns-float64(other.Calls)/otherRuns)
		if own.Tokens != nil && other.Tokens != nil {
			tokens = append(tokens, float64(*own.Tokens)/ownRuns-float64(*other.Tokens)/otherRuns)
		}
	}
	e.AgainstBaseline = &Comparison{Calls: estimate(calls), Tokens: estimate(tokens)}
	hasPasses := !e.IsImported() || e.Trials.Imported.Rewards
	if hasPasses {
		e.AgainstBaseline.PassRate = e.rateOver(base, func(c verify.TrialCell) (int, int) {
			return c.Passed, c.Missing + c.Unscored
		})
	}
	if e.IsImported() {
		e.AgainstBaseline.CleanRate = e.rateOver(base, func(c verify.TrialCell) (int, int) {
			if hasPasses {
				return c.Clean, c.Missing + c.Unscored
			}
			return c.Clean, c.Missing
		})
	}
	for _, cost := range []*Difference{e.AgainstBaseline.Calls, e.AgainstBaseline.Tokens} {
		if cost != nil && isUneven { // what one side lacks may have cost any amount
			cost.Direction = Unclear
		}
	}
	if own, other := e.Trials.Missing(), base.Trials.Missing(); own+other > 0 {
		e.note(fmt.Sprintf("the baseline lacks %d of its trials, and this entry %d; "+
			"a difference is clear only if it holds however those would have gone", other, own))
	}
	if e.seed != base.seed {
		e.note("its rng_seed is not the baseline's, so their trials had different seeds")
	}
}

// due returns how many trials a cell should have.
func (e *Entry) due(c verify.TrialCell) float64 { return float64(cmp.Or(c.Total, e.Trials.PerCell)) }

// rateOver compares the share of trials that count. A missing trial may have met an outage, or may be a failure that
// was left out. So one that is unknown may have gone either way.
func (e *Entry) rateOver(base *Entry, count func(verify.TrialCell) (sure, unknown int)) *Difference {
	var least, most []float64
	for n, own := range e.Trials.Cells {
		other := base.Trials.Cells[n]
		gap := func(mine, theirs int) float64 {
			return (float64(mine)*base.due(other) - float64(theirs)*e.due(own)) / (e.due(own) * base.due(other))
		}
		mine, myUnknown := count(own)
		theirs, theirUnknown := count(other)
		least, most = append(least, gap(mine, theirs+theirUnknown)), append(most, gap(mine+myUnknown, theirs))
	}
	return estimateRate(least, most)
}
