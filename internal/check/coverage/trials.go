package coverage

import (
	"errors"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/wilson"
)

// A Trial is what a skill says of itself as one of a charter's trials, and what it took.
type Trial struct {
	// Number counts from 1. It is 0 if the skill is no trial: either Fault says why, or it is a copy of another.
	Number int
	Fault  error
	// Calls counts the lead's calls, refused ones included.
	Calls int
	// Tokens is nil if the skill does not record them.
	Tokens *int64
}

// maxTokens keeps a sum of stated token counts from overflowing.
const maxTokens = 1 << 40

// readTrial reads a skill from which the examiner's calls have been removed.
func readTrial(perCell int, lead jsondoc.Value) (t Trial) {
	stated := lead.Get("evidence", "trial")
	if !stated.Exists() {
		t.Fault = errors.New("it has no evidence.trial")
	} else if jsondoc.Decode(stated, &t.Number) != nil || t.Number < 1 || t.Number > perCell {
		t.Number, t.Fault = 0, fmt.Errorf("its evidence.trial is not a whole number from 1 to %d", perCell)
	}
	for e := range trace.Of(lead) {
		if e.ToolCall.Exists() && !e.Kind.Is(trace.Observe) && !e.Kind.Is(trace.Authorize) ||
			e.Kind.Is(trace.Authorize) && e.Decision.Is(trace.Deny) {
			t.Calls++
		}
	}
	var tokens int64
	if spent := lead.Get("evidence", "usage", "tokens"); spent.Kind() == jsondoc.Number &&
		jsondoc.Decode(spent, &tokens) == nil && tokens >= 0 && tokens <= maxTokens {
		t.Tokens = &tokens
	}
	return t
}

// A TrialCount sums the trials of one cell.
type TrialCount struct {
	Listed, Passed, Calls int
	// Identical counts the trials that have the trace of an earlier one.
	Identical int
	// Tokens is nil unless each listed trial records them.
	Tokens *int64
}

// Score returns the one bound that is shown, ranked by and held to a policy. Under trials it is that of the pass
// rate, since one lucky trial covers a cell, and otherwise it is [Tally.Bound].
func (t *Tally) Score() float64 {
	if t.Charter.Trials == 0 {
		return t.Bound()
	}
	passed := 0
	for _, count := range t.Trials() {
		passed += count.Passed
	}
	return wilson.ClusteredLower(passed, t.Charter.TotalTrials(), t.Charter.Grid.Total())
}

// Trials sums the trials of each cell that has any. A trial passes if its skill covers the cell, and of two skills
// that name the same trial only the first counts.
func (t *Tally) Trials() map[int]TrialCount {
	counts, seen := map[int]TrialCount{}, map[[2]int]bool{}
	type cellTrace struct {
		cell  int
		trace jsondoc.Digest
	}
	traces := map[cellTrace]bool{}
	for _, p := range t.Placements {
		key := [2]int{p.Cell, p.Trial.Number}
		if p.Trial.Number == 0 || seen[key] {
			continue
		}
		seen[key] = true
		count := counts[p.Cell]
		switch {
		case count.Listed == 0 || p.Trial.Tokens == nil:
			count.Tokens = p.Trial.Tokens
		case count.Tokens != nil:
			count.Tokens = new(*count.Tokens + *p.Trial.Tokens)
		}
		count.Listed++
		count.Calls += p.Trial.Calls
		if traces[cellTrace{p.Cell, p.Skill.TraceHash}] {
			count.Identical++
		}
		traces[cellTrace{p.Cell, p.Skill.TraceHash}] = true
		if p.Covers() {
			count.Passed++
		}
		counts[p.Cell] = count
	}
	return counts
}
