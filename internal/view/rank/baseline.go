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

// compareWith pairs the cells by position, which one commission fixes.
func (e *Entry) compareWith(base *Entry) {
	if base.Trials == nil {
		e.note("not compared, since the commission has no trials, and so failures may have been left out")
		return
	}
	var passes, calls, tokens []float64
	perCell := e.Trials.PerCell
	for n, own := range e.Trials.Cells {
		other := base.Trials.Cells[n]
		passes = append(passes, float64(own.Passed-other.Passed)/float64(perCell))
		// A missing trial has failed, but was not free, so it has no part in the mean cost.
		ownRuns, otherRuns := float64(perCell-own.Missing), float64(perCell-other.Missing)
		if ownRuns == 0 || otherRuns == 0 {
			continue
		}
		calls = append(calls, float64(own.Calls)/ownRuns-float64(other.Calls)/otherRuns)
		if own.Tokens != nil && other.Tokens != nil {
			tokens = append(tokens, float64(*own.Tokens)/ownRuns-float64(*other.Tokens)/otherRuns)
		}
	}
	rate := estimate(passes)
	if rate != nil {
		rate.Low, rate.High = max(rate.Low, -1), min(rate.High, 1)
	}
	e.AgainstBaseline = &Comparison{rate, estimate(calls), estimate(tokens)}
	if missing := base.Trials.Missing(); missing > 0 {
		e.note(fmt.Sprintf("the baseline lacks %d of its trials; they count as failed, which favours this entry", missing))
	}
	if e.seed != base.seed {
		e.note("its rng_seed is not the baseline's, so their trials had different seeds")
	}
}
