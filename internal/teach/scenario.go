package teach

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/teach/examiner"
	"github.com/supervisor/supervisor/schemas"
)

// checkScenarios refuses scenarios that make a call which their cell's body could never take.
func (t *Teacher) checkScenarios(ctx context.Context) error {
	c := t.Charter
	if !c.HasScenarios() {
		return nil
	}
	bodies := map[*scenario.Scenario][]schemas.Body{}
	for number := range c.Grid.Cells() {
		cell := c.Grid.Cell(number)
		if s, kind := c.Scenario(cell), t.bodyOf(cell); !slices.Contains(bodies[s], kind) {
			bodies[s] = append(bodies[s], kind)
		}
	}
	findings := c.Origin.Findings()
	for n, s := range c.Scripts {
		for _, kind := range bodies[s] {
			// The router reports a body that is not here.
			if description, err := t.describe(context.WithoutCancel(ctx), kind); err == nil {
				examiner.Vet(c, n, description, slices.ContainsFunc(t.leads, builtin.Is), findings)
			}
		}
	}
	return findings.Err()
}

// follows reports whether a lead would play the solution of the cell's scenario.
func (t *Teacher) follows(lead model.Model, cell schemas.Cell) bool {
	s := t.Charter.Scenario(cell)
	return s != nil && s.HasSolution && builtin.Is(lead)
}

// wouldRepeat reports whether another attempt at a scenario would only do the same again.
func (t *Teacher) wouldRepeat(cell schemas.Cell) bool {
	first := t.leads[0]
	return t.follows(first, cell) || t.Charter.HasScenarios() && len(t.leads) == 1 && builtin.Is(first)
}

// hasEverySolution reports whether the built-in lead can do every cell without exploring.
func (t *Teacher) hasEverySolution() bool {
	return t.Charter.HasScenarios() &&
		!slices.ContainsFunc(t.Charter.Scripts, func(s *scenario.Scenario) bool { return !s.HasSolution })
}

func (t *Teacher) writtenScenario(cell schemas.Cell) schemas.Scenario {
	return t.Charter.Scenarios[slices.Index(t.Charter.Scripts, t.Charter.Scenario(cell))]
}

var replyName = lazy.Regexp(`\breply\b`)

// checksReply reports whether a check of the cell's scenario may read the lead's reply.
func (t *Teacher) checksReply(cell schemas.Cell) bool {
	if t.Charter.Scenario(cell) == nil {
		return false
	}
	return slices.ContainsFunc(t.writtenScenario(cell).Checks, func(check schemas.ScenarioCall) bool {
		arguments, _ := jsondoc.Parse(check.Arguments) // a check may have none
		return replyName().MatchString(check.Expect) || arguments.AnyText(false, replyName().Match)
	})
}

// leadScenario takes the lead through a scenario: the examiner's set-up, the lead's work on the goal, and the checks.
// It gives the attempt the goal that the lead heard.
func (t *Teacher) leadScenario(ctx context.Context, a *Attempt, description *body.Description) ([]schemas.Edge, error) {
	s := t.Charter.Scenario(a.Cell)
	if a.Try == 0 && a.leadIndex() == 0 && t.passesWithoutWork(ctx, a.Cell, description) {
		t.warn(fmt.Sprintf(
			"the scenario %s passes with no work done; add a check that holds only once its goal is met", s.ID))
	}
	return t.record(ctx, a.Cell, description, nil, func(recorder *body.Recorder) error {
		sitting, goal, err := examiner.Begin(ctx, s, description, recorder)
		if failed, ok := errors.AsType[*examiner.SetupError](err); ok {
			a.Breakdown = &schemas.Breakdown{Manifestation: a.Cell, Setup: t.setupCause(failed, a.Cell, description)}
		}
		if err != nil {
			return err
		}
		a.Goal = &model.Goal{Title: s.ID, Text: goal}
		lead, err := t.firstConfidentLead(ctx, a, body.Allowed(t.Charter, description))
		if err != nil {
			return err
		}
		if t.follows(lead, a.Cell) {
			err = sitting.Solve(ctx, goal)
		} else {
			err = t.work(ctx, lead, a, description, recorder, goal)
		}
		if err != nil && !errors.Is(err, model.ErrOutOfSteps) {
			return err
		}
		_, err = sitting.Check(ctx)
		return err
	})
}

// setupCause is what the curriculum says of a failed set-up. It quotes no result that may be the user's own data, or
// that the cell's profile would remove more than secrets from.
func (t *Teacher) setupCause(failed *examiner.SetupError, cell schemas.Cell, d *body.Description) string {
	profile := t.profileOf(cell)
	if profile == schemas.ProfilePII || profile == schemas.ProfileFull || !d.Disposable && d.KnownState == nil {
		return scrub.Message(failed.Step)
	}
	return scrub.Message(failed.Cause)
}

// passesWithoutWork reports whether a scenario's checks hold straight after its set-up. It finds out in a session of
// its own, so it is false wherever one could do harm.
func (t *Teacher) passesWithoutWork(ctx context.Context, cell schemas.Cell, description *body.Description) bool {
	if !description.Disposable && description.KnownState == nil {
		return false
	}
	var faults []string
	_, err := t.record(ctx, cell, description, nil, func(recorder *body.Recorder) error {
		sitting, _, err := examiner.Begin(ctx, t.Charter.Scenario(cell), description, recorder)
		if err == nil {
			faults, err = sitting.Check(ctx)
		}
		return err
	})
	return err == nil && len(faults) == 0 // the attempt itself reports an error
}

// showsSolution reports whether the attempt's skill was made by following its scenario's solution.
func (t *Teacher) showsSolution(a *Attempt) bool {
	s := t.Charter.Scenario(a.Cell)
	return s != nil && s.HasSolution && a.parsed.Document.Get("evidence", "model").Is(builtin.Name)
}
