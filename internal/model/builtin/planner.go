package builtin

import (
	"context"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/trace"
)

// The planner's bounds: guesses at one tool's arguments, and calls of each kind made only to prepare for another.
const (
	maxGuesses = 3
	maxHelpers = 3
)

// A planner turns a wish into calls, knowing of a tool only what the tool says of itself.
type planner struct {
	model.LeadRequest
	conversation model.Conversation
	readOnly     bool

	examples examples
	memory   memory
	// prepared holds the tools that have been called for another's sake.
	prepared map[string]bool
	// worked holds the arguments with which each tool last succeeded.
	worked map[string][]byte
}

func newPlanner(request model.LeadRequest, conversation model.Conversation) *planner {
	return &planner{
		LeadRequest: request, conversation: conversation, examples: parseExamples(request.Examples),
		memory: memory{seed: request.Seed}, prepared: map[string]bool{}, worked: map[string][]byte{},
	}
}

// fulfil makes the wished-for call. Unless the wish gives the arguments, it first makes
// what the tool seems to need, and after a failure looks for what else might be missing.
func (p *planner) fulfil(ctx context.Context, w wish) (body.Result, error) {
	if w.arguments == nil && w.tool.ReadOnly {
		w.arguments = p.worked[w.tool.Name]
	}
	if w.arguments != nil {
		return p.call(ctx, w.tool, w.arguments)
	}
	p.prepared[w.tool.Name] = true
	if !p.examples.byTool[w.tool.Name].Exists() {
		if err := p.prepare(ctx, p.prerequisites(w.tool)); err != nil {
			return body.Result{}, err
		}
	}
	result, err := p.guess(ctx, w.tool)
	for _, helps := range []func(body.Tool) bool{func(tool body.Tool) bool { return needs(w.tool, tool) }, isLister, isMaker} {
		if err != nil || result.Outcome == trace.OK {
			break
		}
		helpers := p.unprepared(helps)
		if len(helpers) == 0 {
			continue
		}
		if err = p.prepare(ctx, helpers); err == nil {
			result, err = p.guess(ctx, w.tool)
		}
	}
	return result, err
}

func (p *planner) unprepared(fits func(body.Tool) bool) []body.Tool {
	tools := slices.DeleteFunc(slices.Clone(p.Tools), func(tool body.Tool) bool {
		return p.prepared[tool.Name] || p.readOnly && !tool.ReadOnly || !fits(tool)
	})
	return tools[:min(len(tools), maxHelpers)]
}

func (p *planner) prerequisites(tool body.Tool) []body.Tool {
	return p.unprepared(func(maker body.Tool) bool { return needs(tool, maker) })
}

// prepare calls each tool after its own prerequisites. One that fails is no reason to stop.
func (p *planner) prepare(ctx context.Context, tools []body.Tool) error {
	for _, tool := range tools {
		if p.prepared[tool.Name] {
			continue
		}
		p.prepared[tool.Name] = true
		if err := p.prepare(ctx, p.prerequisites(tool)); err != nil {
			return err
		}
		if _, err := p.call(ctx, tool, p.arguments(tool, 0)); err != nil {
			return err
		}
	}
	return nil
}

// guess tries the likeliest arguments first.
func (p *planner) guess(ctx context.Context, tool body.Tool) (result body.Result, err error) {
	tried := map[string]bool{}
	for n := 0; n < maxGuesses && err == nil && result.Outcome != trace.OK; n++ {
		if arguments := p.arguments(tool, n); !tried[string(arguments)] {
			tried[string(arguments)] = true
			result, err = p.call(ctx, tool, arguments)
		}
	}
	return result, err
}

func (p *planner) call(ctx context.Context, tool body.Tool, arguments []byte) (body.Result, error) {
	result, err := p.conversation.Call(ctx, tool.Name, arguments)
	if err == nil && result.Outcome == trace.OK {
		p.worked[tool.Name] = arguments
		given, _ := jsondoc.Parse(arguments) // the recorder has parsed both
		answer, _ := jsondoc.Parse(result.Observation)
		p.memory.learn(tool, given, answer)
	}
	return result, err
}
