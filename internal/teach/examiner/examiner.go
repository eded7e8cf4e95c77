// Package examiner makes a scenario's set-up and check calls around a lead's work, and holds its solution.
// It records the calls, and leaves the verdict to gate.goal_met.
package examiner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// A Sitting is one run of a scenario in one session.
type Sitting struct {
	run      *scenario.Run
	body     *body.Description
	recorder *body.Recorder
}

// Begin makes the set-up calls, and returns the goal as the lead is to hear it.
func Begin(
	ctx context.Context, s *scenario.Scenario, d *body.Description, recorder *body.Recorder,
) (sitting *Sitting, goal string, err error) {
	sitting = &Sitting{s.Begin(), d, recorder}
	for _, call := range s.Setup {
		outcome, err := sitting.perform(ctx, call, recorder.CallAsExaminer)
		if err == nil && !outcome.Passed() {
			err = unmade{errors.New(outcome.String())}
		}
		if errors.As(err, new(unmade)) {
			return nil, "", &SetupError{call.String(), err.Error()}
		} else if err != nil {
			return nil, "", fmt.Errorf("the set-up failed at %w", err)
		}
	}
	if goal, err = sitting.run.Goal(); err != nil {
		return nil, "", &SetupError{"the goal", err.Error()}
	}
	return sitting, goal, nil
}

// A SetupError is a set-up that did not go as its scenario says, in a session that is still sound.
type SetupError struct {
	// Step quotes only the charter. Cause begins with it, and may quote results.
	Step, Cause string
}

func (e *SetupError) Error() string { return "the set-up failed at " + e.Cause }

// An unmade call is one whose arguments could not be filled in, or that was refused. The session is still sound.
type unmade struct{ error }

type caller = func(context.Context, body.Call) (body.Result, error)

// perform makes one entry's call, if it has one, and judges it. An error names the entry.
func (s *Sitting) perform(ctx context.Context, entry *scenario.Call, call caller) (scenario.Outcome, error) {
	if entry.Tool == "" {
		return s.run.Judge(entry, jsondoc.Value{}, ""), nil
	}
	arguments, err := s.run.Arguments(entry)
	if err != nil {
		return scenario.Outcome{}, unmade{err}
	}
	tool, _ := s.body.Tool(entry.Tool) // the recorder refuses one that does not exist
	if err := body.CheckArguments(tool, arguments); err != nil {
		return scenario.Outcome{}, unmade{fmt.Errorf("%s: %w", entry, err)}
	}
	result, err := call(ctx, body.Call{Tool: entry.Tool, Arguments: arguments, Purpose: entry.Purpose})
	if _, isRefusal := errors.AsType[*body.Refusal](err); isRefusal {
		return scenario.Outcome{}, unmade{fmt.Errorf("%s was refused: %w", entry, err)}
	} else if err != nil {
		return scenario.Outcome{}, fmt.Errorf("%s: %w", entry, err)
	}
	observation, _ := jsondoc.Parse(result.Observation) // the recorder has parsed it
	return s.run.Judge(entry, observation, result.Outcome), nil
}

// Check makes the check calls, and describes those that do not hold. A check that cannot be made is the last, since
// the trace can then no longer pass. An error means that the body broke.
func (s *Sitting) Check(ctx context.Context) (faults []string, err error) {
	edges, err := s.recorder.Edges()
	if err != nil {
		return nil, err
	}
	for _, e := range slices.Backward(edges) {
		if e.Kind == trace.AssistantMessage {
			message, _ := jsondoc.Parse(e.Observation) // the recorder wrote it
			s.run.Hear(message.Get("content").Text())
			break
		}
	}
	for _, check := range s.run.Checks {
		outcome, err := s.perform(ctx, check, s.recorder.CallAsExaminer)
		if _, isUnmade := errors.AsType[unmade](err); isUnmade {
			return append(faults, err.Error()), nil
		} else if err != nil {
			return nil, err
		}
		if !outcome.Passed() {
			faults = append(faults, outcome.String())
		}
	}
	return faults, nil
}

// Solve plays the scenario's solution as the lead's own work: each step, whether or not it succeeds, and then the
// author's answer, word for word.
func (s *Sitting) Solve(ctx context.Context, goal string) error {
	s.recorder.Hear(goal)
	for _, step := range s.run.Steps {
		if _, err := s.perform(ctx, step, s.recorder.Call); err != nil {
			return err
		}
	}
	answer, err := s.run.Answer()
	if answer != "" {
		s.recorder.Say(answer, "")
	}
	return err
}
