package coverage

import (
	"errors"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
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
	// Reward is nil unless the skill states one, under a charter that goes by rewards.
	Reward *float64
}

// fullReward is the least reward that passes. It allows for rounding, as tau-bench does.
const fullReward = 1 - 1e-6

// IsRewarded reports whether an imported trial's file says that it did its task.
func (t Trial) IsRewarded() bool { return t.Reward != nil && *t.Reward >= fullReward }

// TakeReward objects to an imported trial that did not do its task, or does not say.
func (p *Placement) TakeReward(c *charter.Charter, reward *float64) {
	if !c.GoesByRewards() {
		return
	}
	if p.Trial.Reward = reward; reward == nil {
		p.objectf("it has no reward, so nothing says whether it did its task")
	} else if !p.Trial.IsRewarded() {
		p.objectf("its reward is %v", *reward)
	}
}

func (p *Placement) checkReward(c *charter.Charter, document jsondoc.Value) {
	if reward, isStated := document.Get("evidence", "reward").Float(); isStated {
		p.TakeReward(c, &reward)
	} else {
		p.TakeReward(c, nil)
	}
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
		if e.IsCall() || e.Kind.Is(trace.Authorize) && e.Decision.Is(trace.Deny) {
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
	Listed, Calls int
	// Covering counts the trials whose skill covers the cell. Those are the ones that passed, except that an imported
	// trial passes by its reward, whatever rule it broke.
	Passed, Covering int
	// Unscored counts the imported trials that have no reward.
	Unscored int
	// Identical counts the trials that have the trace of an earlier one.
	Identical int
	// Tokens is nil unless each listed trial records them.
	Tokens *int64
}

// Due returns how many trials a cell should have.
func (t *Tally) Due(count TrialCount) int {
	if t.Charter.Imported != nil && t.Charter.Imported.UnevenTrials {
		return max(count.Listed, 1)
	}
	return t.Charter.Trials
}

// Score returns the one bound that is shown, ranked by and held to a policy. Under trials it is that of the share
// of trials that cover, since one lucky trial covers a cell, and otherwise it is [Tally.Bound].
func (t *Tally) Score() float64 {
	if t.Charter.Trials == 0 {
		return t.Bound()
	}
	// Each cell weighs the same, so more trials of an easy one gain nothing. The weight is exact for equal cells.
	weight, covering := t.Charter.Trials*limits.Trials, 0
	for _, count := range t.Trials() {
		covering += count.Covering * weight / t.Due(count)
	}
	return wilson.ClusteredLower(covering, weight*t.Charter.Grid.Total(), t.Charter.Grid.Total())
}

// PassK returns pass^1 to pass^N: the mean over cells of the chance that k of a cell's trials, drawn without
// replacement, all passed. A missing trial failed, and one with no reward is left out. N is the fewest trials that a
// cell then has. It is nil if no trial says whether it passed.
func (t *Tally) PassK() []float64 {
	sums, cells, counts := make([]float64, t.Charter.Trials), 0, t.Trials()
	for cell := range t.Charter.Grid.Cells() {
		count := counts[cell]
		scored, chance := t.Due(count)-count.Unscored, 1.0
		if scored == 0 {
			continue
		}
		cells, sums = cells+1, sums[:min(len(sums), scored)]
		for k := range min(len(sums), count.Passed) {
			chance = float64(chance*float64(count.Passed-k)) / float64(scored-k)
			sums[k] += chance
		}
	}
	if cells == 0 || t.Charter.Imported != nil && !t.Charter.GoesByRewards() {
		return nil
	}
	for k := range sums {
		sums[k] /= float64(cells)
	}
	return sums
}

// Trials sums the trials of each cell that has any. Of two skills that name the same trial, only the first counts.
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
			count.Covering++
		}
		switch {
		case t.Charter.Imported == nil:
			count.Passed = count.Covering
		case p.Trial.Reward == nil:
			count.Unscored++
		case p.Trial.IsRewarded() && p.Skill.Verdict == schemas.Pass:
			count.Passed++
		}
		counts[p.Cell] = count
	}
	return counts
}
