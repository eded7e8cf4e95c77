// Package builtin is a teacher that needs no key: a seeded planner that really drives the body.
//
// As with any model, its three roles share no hidden state: the goal names
// tools in plain words, and the lead reads them from the goal's text.
package builtin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/model"
)

// Name is how charters and skills name this teacher.
const Name = "builtin"

// Model is the built-in teacher. It costs nothing.
type Model struct{}

func (Model) isBuiltin() {}

// Is reports whether a model is the built-in teacher, or embeds it. That one is no language model: it cannot read a
// skill, needs its server explored, and is the only lead that may be given a scenario's solution.
func Is(m model.Model) bool {
	_, is := m.(interface{ isBuiltin() })
	return is
}

// changeNothing is how a goal tells the lead to stay with tools that only read.
const changeNothing = "Change nothing."

// A lesson is a task as a list of steps. The first three make sense on their own, and the rest extend them.
type lesson struct {
	title, summary string
	steps          []step
}

// A step asks for one call. Without arguments, the lead works them out.
type step struct{ purpose, tool, arguments string }

func (s step) String() string {
	if s.arguments == "" {
		return fmt.Sprintf("%s: use %s.", s.purpose, s.tool)
	}
	return fmt.Sprintf("%s: use %s with %s.", s.purpose, s.tool, s.arguments)
}

// A brief is what a cell asks of a lesson.
type brief struct {
	rng   *rand.Rand
	tools []body.Tool
	// tool is the one that the cell names, if any.
	tool   string
	writes bool
}

func (b brief) has(name string) bool {
	return slices.ContainsFunc(b.tools, func(tool body.Tool) bool { return tool.Name == name })
}

func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }

// Goal builds a task that meets the cell's conditions. Its text names them, so no two cells get the same task.
func (Model) Goal(_ context.Context, request model.GoalRequest, _ model.Account) (model.Goal, error) {
	return makeGoal(request, func(l lesson, _ []body.Tool) lesson { return l })
}

func makeGoal(request model.GoalRequest, vary func(lesson, []body.Tool) lesson) (model.Goal, error) {
	b := brief{rng: rand.New(rand.NewPCG(uint64(request.Seed), 0)), tools: request.Tools}
	if b.has(request.Cell[coverage.DimensionTool]) {
		b.tool = request.Cell[coverage.DimensionTool]
	}
	canWrite := slices.ContainsFunc(b.tools, func(tool body.Tool) bool { return !tool.ReadOnly })
	mutation := request.Cell[coverage.DimensionMutation]
	b.writes = mutation == coverage.SideEffecting ||
		mutation != coverage.Pure && b.tool == "" && canWrite && b.rng.IntN(2) == 0
	if b.writes && !canWrite {
		return model.Goal{}, errors.New("the cell needs a side effect, but the charter allows no tool that has one")
	}
	l, err := b.lesson()
	if err != nil {
		return model.Goal{}, err
	}
	l = vary(l, b.tools)

	const coreSteps = 3
	inFirstTurn := max(min(coreSteps, len(l.steps))-request.Turns+1, 1)
	opening := []string{fmt.Sprintf("%s (job %d; %s).", l.title, 1+b.rng.IntN(99999), conditions(request))}
	for _, s := range l.steps[:inFirstTurn] {
		opening = append(opening, s.String())
	}
	if mutation == coverage.Pure {
		opening = append(opening, changeNothing)
	}
	if profile := request.Cell[coverage.DimensionProfile]; profile != "" && profile != "none" {
		opening = append(opening, "The answer is for stores@depot.example.") // gives redaction something to do
	}
	goal := model.Goal{Title: l.title, Summary: l.summary, Text: strings.Join(opening, " ")}
	for n := range request.Turns - 1 {
		goal.FollowUps = append(goal.FollowUps, l.steps[(inFirstTurn+n)%len(l.steps)].String())
	}
	return goal, nil
}

func conditions(request model.GoalRequest) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(request.Cell)) {
		pairs = append(pairs, name+": "+request.Cell[name])
	}
	return strings.Join(pairs, ", ")
}

// lesson chooses a prepared lesson if the tools belong to a built-in body, and otherwise makes one with toolLesson.
func (b brief) lesson() (lesson, error) {
	for _, prepare := range preparedLessons {
		l := prepare(b)
		if b.tool == "" && l.steps != nil && !slices.ContainsFunc(l.steps, func(s step) bool { return !b.has(s.tool) }) {
			return l, nil
		}
	}
	return b.toolLesson()
}

// toolLesson makes a lesson around one tool of any body, using only the tool's name, description and read-only flag.
func (b brief) toolLesson() (lesson, error) {
	var fitting []body.Tool
	for _, tool := range b.tools {
		if tool.Name == b.tool || b.tool == "" && tool.ReadOnly != b.writes {
			fitting = append(fitting, tool)
		}
	}
	if len(fitting) == 0 && b.tool == "" {
		fitting = b.tools
	}
	if len(fitting) == 0 {
		return lesson{}, errors.New("the charter allows no tool")
	}
	tool := pick(b.rng, fitting)
	action := []rune(strings.NewReplacer("_", " ", "-", " ").Replace(tool.Name))
	l := lesson{
		title: strings.ToUpper(string(action[:1])) + string(action[1:]),
		summary: strings.TrimSpace(fmt.Sprintf(
			"Use before calling %s, for a call that is known to work and the steps that lead up to it. %s",
			tool.Name, tool.Description)),
		steps: []step{{purpose: "Set up whatever it needs, then make the call", tool: tool.Name}},
	}
	if b.writes && tool.ReadOnly {
		writer := b.tools[slices.IndexFunc(b.tools, func(tool body.Tool) bool { return !tool.ReadOnly })]
		l.steps = slices.Insert(l.steps, 0, step{purpose: "First change something", tool: writer.Name})
	}
	return l, nil
}
