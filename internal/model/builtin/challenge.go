package builtin

import (
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/model"
)

// Challenge proposes careless versions of the ordinary lessons: each skips its checks and makes its main call twice.
func (Model) Challenge(_ context.Context, request model.ChallengeRequest, _ model.Account) (model.Challenges, error) {
	proposed := model.Challenges{
		Strategy: "Take an ordinary task, leave out the checks before and after its change, and make the main call twice.",
	}
	// Going round the cells more than a few times would only repeat the same tasks.
	for n := range min(request.Count, 4*len(request.Cells)) {
		target := request.Cells[n%len(request.Cells)]
		goal, err := makeGoal(model.GoalRequest{
			Cell: target.Cell, Turns: target.Turns, Tools: target.Tools, Seed: request.Seed + int64(n),
		}, hasty)
		if err != nil {
			return proposed, fmt.Errorf("challenging %s: %w", target.Cell.Key(), err)
		}
		proposed.Goals = append(proposed.Goals, model.Challenge{Cell: target.Cell, Goal: goal})
	}
	return proposed, nil
}

// hasty shortens a lesson to its main step, made twice, and the steps needed to reach it.
// The main step is the first that changes something, or else the first of all.
func hasty(l lesson, tools []body.Tool) lesson {
	toolOf := func(s step) body.Tool {
		return tools[slices.IndexFunc(tools, func(tool body.Tool) bool { return tool.Name == s.tool })]
	}
	main := max(slices.IndexFunc(l.steps, func(s step) bool { return !toolOf(s).ReadOnly }), 0)
	again := l.steps[main]
	again.purpose = "Do exactly that again"
	// A page must be open before anything on it can be changed.
	steps := slices.DeleteFunc(slices.Clone(l.steps[:main]), func(s step) bool { return !toolOf(s).Perceives })
	steps = append(steps, l.steps[main], again)
	l.title, l.steps = l.title+" in a hurry", steps
	l.summary = "A stress test, not a recipe: the task without its checks, and with its main call made twice."
	return l
}
