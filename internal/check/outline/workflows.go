package outline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// Workflow is all the [Skill.Steps] of a skill.
const Workflow Kind = "workflow"

const mostSteps = 30

// Steps returns the calls that did a skill's work: those that worked, up to its main call if it has one.
func (s *Skill) Steps() (steps []*effect.Call) {
	for _, c := range s.Calls {
		if c.Purpose == schemas.PurposeProbe && c.Reads || c.Failed || c.Tool == "" || c.Purpose.IsExaminers() {
			continue
		}
		if steps = append(steps, c); s.Origin == Taught && c.Purpose == schemas.PurposeMain {
			break
		}
	}
	return steps
}

func workflow(_ *Evidence, skill *Skill, s Statement) (Line, error) {
	steps, err := skill.toolCalls(s.Edges, 1, mostSteps)
	if err != nil {
		return Line{}, err
	}
	isProbe := func(c *effect.Call) bool { return c.Purpose == schemas.PurposeProbe }
	if skill.Origin > Taught || s.Name != "" || !slices.Equal(steps, skill.Steps()) ||
		slices.ContainsFunc(steps, isProbe) {
		return Line{}, errors.New("its edges are not the calls that did the skill's work")
	}
	var requests []string
	for e := range trace.Of(skill.Document) {
		if e.Kind.Is(trace.UserMessage) && e.Position < steps[len(steps)-1].Edge {
			requests = append(requests, e.Observation.Get("content").Text())
		}
	}
	last := steps[len(steps)-1].Tool
	text := "Calls that led up to " + Code(last) + ":"
	switch {
	case skill.Origin == Taught:
	case len(requests) != 1 || requests[0] == "":
		text = "Calls from a recorded session:"
	case skill.Origin == Scenario:
		text = "These calls passed the task " + skill.said(oneLine(requests[0]), 240) + ":"
	default:
		text = "Recorded calls for the request " + skill.said(oneLine(requests[0]), 240) + ":"
	}
	numbers := map[*effect.Call]string{}
	for n, step := range steps {
		text += fmt.Sprintf("\n%d. %s", n+1, skill.call(step, numbers))
		numbers[step] = fmt.Sprintf("step %d", n+1)
	}
	if skill.hasOtherCalls {
		text += "\n\nThe task also took calls that are not shown."
	}
	return Line{Workflows, last, text}, nil
}
