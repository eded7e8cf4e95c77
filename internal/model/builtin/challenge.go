package builtin

import (
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
)

const strategy = "Take an ordinary task, and do it amid awkward calls, in another order, or on unusual values."

// Challenge goes round the cells, and asks for each in another manner each time. It leaves out a manner
// that would only make the ordinary calls again.
func (Model) Challenge(_ context.Context, request model.ChallengeRequest, _ model.Account) (model.Challenges, error) {
	proposed := model.Challenges{Strategy: strategy}
	tried := make([]int, len(request.Cells))
	for range explore.Manners {
		for n, target := range request.Cells {
			for isHarder := false; !isHarder && tried[n] < len(explore.Manners); tried[n]++ {
				if len(proposed.Goals) == request.Count {
					return proposed, nil
				}
				manner := explore.Manners[(n+tried[n])%len(explore.Manners)]
				goal, err := makeGoal(model.GoalRequest{
					Cell: target.Cell, Turns: target.Turns, Tools: target.Tools,
					Seed: request.Seed + int64(len(proposed.Goals)),
				}, func(l lesson, tools []body.Tool) lesson {
					l, isHarder = harder(l, tools, manner, request.Survey)
					return l
				})
				if err != nil {
					return proposed, fmt.Errorf("challenging %s: %w", target.Cell.Key(), err)
				}
				if isHarder {
					proposed.Goals = append(proposed.Goals, model.Challenge{Cell: target.Cell, Goal: goal})
				}
			}
		}
	}
	return proposed, nil
}

// harder rewrites a lesson in a manner, and reports whether that changes its calls.
func harder(l lesson, tools []body.Tool, manner explore.Manner, survey *explore.Survey) (lesson, bool) {
	l.title += " the hard way"
	l.summary = "A stress test, not a recipe: the task's main call, " + string(manner) + "."
	if last := &l.steps[len(l.steps)-1]; last.arguments == "" { // the lead works the calls out
		changes := survey.Changes(last.tool, manner)
		last.tool += " " + string(manner)
		return l, changes
	}
	toolOf := func(s step) body.Tool {
		return tools[slices.IndexFunc(tools, func(tool body.Tool) bool { return tool.Name == s.tool })]
	}
	// The main step is the first that changes something. It is made without the checks that came before it,
	// except that a page must be open before anything on it can be changed.
	at := max(slices.IndexFunc(l.steps, func(s step) bool { return !toolOf(s).ReadOnly }), 0)
	main, rest := l.steps[at], slices.Delete(slices.Clone(l.steps), at, at+1)
	steps := slices.DeleteFunc(slices.Clone(l.steps[:at]), func(s step) bool { return !toolOf(s).Perceives })
	switch manner {
	case explore.AfterProbes:
		steps = append(steps, main, main.with("Try it on nothing", ""), main.with("Try it on what is not there", "missing"))
	case explore.OtherValues:
		steps = append(steps, main, main.with("Try it on unusual text", explore.OddText))
	case explore.OutOfOrder:
		steps = append(steps, main)
		slices.Reverse(rest)
	}
	l.steps = slices.Concat(steps, rest)
	return l, true
}

// with returns the step with another text as its last argument.
func (s step) with(purpose, text string) step {
	arguments, _ := jsondoc.Parse([]byte(s.arguments)) // a prepared lesson's are well formed
	var last string
	for name := range arguments.Members() {
		last = name.Text()
	}
	s.purpose, s.arguments = purpose, string(jsondoc.Changes{last: jsondoc.Quote(text)}.ApplyTo(arguments))
	return s
}
