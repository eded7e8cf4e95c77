package rank

import (
	"fmt"
	"slices"
)

// A Comparison is how an entry differs from the baseline, for each trial.
// Calls and Tokens rest on the cells in which both state them, and are nil if there is none.
type Comparison struct {
	PassRate *Difference `json:"pass_rate"`
	Calls    *Difference `json:"calls,omitempty"`
	Tokens   *Difference `json:"tokens,omitempty"`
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
	var least, most, calls, tokens []float64
	perCell, isUneven := float64(e.Trials.PerCell), false
	for n, own := range e.Trials.Cells {
		other := base.Trials.Cells[n]
		// A missing trial may have met an outage, or may be a failure that was left out. So it may have gone either way.
		least = append(least, float64(own.Passed-other.Passed-other.Missing)/perCell)
		most = append(most, float64(own.Passed+own.Missing-other.Passed)/perCell)
		isUneven = isUneven || own.Missing != other.Missing
		ownRuns, otherRuns := perCell-float64(own.Missing), perCell-float64(other.Missing)
		if ownRuns == 0 || otherRuns == 0 {
			continue
		}
		calls = append(calls, float64(own.Calls)/ownRuns-float64(other.Calls)/otherRuns)
		if own.Tokens != nil && other.Tokens != nil {
			tokens = append(tokens, float64(*own.Tokens)/ownRuns-float64(*other.Tokens)/otherRuns)
		}
	}
	e.AgainstBaseline = &Comparison{estimateRate(least, most), estimate(calls), estimate(tokens)}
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
