package verify

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/schemas"
)

const examinerNote = "it is the run of a scenario; only its curriculum shows whether the goal was met"

// A ScenarioStatus is how a scenario fared in a curriculum.
type ScenarioStatus string

// The statuses of a scenario.
const (
	// ScenarioPassed means that all of its cells are covered, and that each of its skills passes gate.goal_met.
	ScenarioPassed ScenarioStatus = "passed"
	// ScenarioFailed means that a skill does not pass gate.goal_met, or that a cell was tried and is not covered.
	ScenarioFailed ScenarioStatus = "failed"
	// ScenarioNotRun means that nothing failed, but one of its cells has no skill.
	ScenarioNotRun ScenarioStatus = "not_run"
)

// A ScenarioResult is one of a charter's scenarios, read as a test case.
type ScenarioResult struct {
	ID     string         `json:"id"`
	Status ScenarioStatus `json:"status"`
	// Reasons says why it did not pass.
	Reasons []string `json:"reasons,omitempty"`
}

// A FailedCheck is one reason why a skill does not pass gate.goal_met.
type FailedCheck struct {
	// Verdict is fail or inconclusive.
	Verdict schemas.Verdict `json:"verdict"`
	// Step names the set-up call or check, and Pointer is its place in the curriculum. Both are empty for a fault
	// that is no single step's, such as another goal.
	Step    string `json:"step,omitempty"`
	Pointer string `json:"pointer,omitempty"`
	// Expression is the step's expect, if the step got that far.
	Expression string `json:"expression,omitempty"`
	// Message says all of it in one line.
	Message string `json:"message"`
	// Saw maps what the expression looked at, such as result.status, to its JSON text, which may be shortened.
	Saw map[string]string `json:"saw,omitempty"`
	// Edge is the position in the trace of the edge that the step judged, if there is one.
	Edge *int `json:"edge,omitempty"`
}

func failedChecks(p *coverage.Placement) (failed []FailedCheck) {
	for _, check := range p.FailedChecks {
		failed = append(failed, FailedCheck(check))
	}
	return failed
}

// scenarioResults has an entry for each of the charter's scenarios, in its order.
func scenarioResults(t *coverage.Tally) []ScenarioResult {
	c := t.Charter
	if !c.HasScenarios() {
		return nil
	}
	results, byID := make([]ScenarioResult, len(c.Scenarios)), map[string]*ScenarioResult{}
	for n, s := range c.Scenarios {
		results[n], byID[s.ID] = ScenarioResult{ID: s.ID, Status: ScenarioPassed}, &results[n]
	}
	axis := slices.IndexFunc(c.ManifestationSpace, func(d schemas.Dimension) bool {
		return d.Dimension == scenario.Dimension
	})
	var byPosition []*ScenarioResult // an id may be too long to look up for each cell
	for _, id := range c.Grid.Axes[axis].Values {
		byPosition = append(byPosition, byID[id])
	}
	lower := func(cell int, status ScenarioStatus, reasons ...string) {
		const maxReasons = 20
		r := byPosition[c.Grid.Position(cell, axis)]
		if r.Status != ScenarioFailed {
			r.Status = status
		}
		for _, reason := range reasons {
			if len(r.Reasons) < maxReasons && !slices.Contains(r.Reasons, reason) {
				r.Reasons = append(r.Reasons, reason)
			}
		}
	}
	judged := map[int]bool{}
	for _, p := range t.Placements {
		if judged[p.Cell] = true; !p.Passes(scenario.Gate) || !t.IsCovered(p.Cell) {
			lower(p.Cell, ScenarioFailed, p.Reasons...)
		}
	}
	for cell := range t.Frontier() {
		if !t.IsVisited(cell) {
			lower(cell, ScenarioNotRun, "no skill is listed for one of its cells")
		} else if !judged[cell] {
			lower(cell, ScenarioFailed, "its skill is missing or unverifiable")
		}
	}
	if c.Trials > 0 {
		for cell, count := range t.Trials() {
			if count.Listed < c.Trials {
				lower(cell, ScenarioFailed, "a trial is missing, and counts as failed")
			}
		}
	}
	return results
}

// requireScenarios adds a finding for each scenario that did not pass, unless its skill's gate already says so.
func requireScenarios(t *coverage.Tally, findings *finding.List) {
	reported := map[string]bool{}
	for _, p := range t.Placements {
		if len(p.FailedChecks) > 0 {
			reported[t.Charter.Grid.Cell(p.Cell)[scenario.Dimension]] = true
		}
	}
	for n, r := range scenarioResults(t) {
		at := fmt.Sprintf("/charter/scenarios/%d", n)
		if r.Status == ScenarioNotRun {
			findings.Addf(finding.PolicyAllPass, at, "the scenario %q never ran: %s", r.ID, r.Reasons[0])
		} else if r.Status == ScenarioFailed && !reported[r.ID] {
			findings.Addf(finding.PolicyAllPass, at, "the scenario %q failed: %s", r.ID, r.Reasons[0])
		}
	}
}
