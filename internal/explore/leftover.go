package explore

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
)

// A Leftover is something that one session made, and the next still had.
type Leftover struct {
	// ShownBy is the tool that showed it, and Tag is the text by which the user can find it.
	ShownBy, Tag string
}

// FindLeftover makes a few things with care, and looks for them in a new session. It returns nil if none is there.
// A server that ignores its scratch directory must not be taken for an empty one.
func FindLeftover(
	ctx context.Context, open func(context.Context) (body.Session, error), r Request,
) (*Leftover, error) {
	// What an earlier try left behind must not keep this one from making anything.
	r.Seed = rand.Int64()
	e := &explorer{setting: newSetting(r), openSession: open}
	if len(e.toolsWithEffects(Makes)) == 0 || len(e.toolsWithEffects(Reads)) == 0 {
		return nil, nil
	}
	first, reads, err := e.makeAndRead(ctx)
	if len(reads) == 0 {
		return nil, err
	}
	second, end := e.open(ctx, "leftover")
	defer end()
	if second.broken != nil {
		return nil, second.broken
	}
	second.made = slices.DeleteFunc(first.made, func(v value) bool { return !first.isTagged(v.text) })
	for _, read := range reads {
		a := second.run(ctx, &step{tool: read.step.tool, arguments: read.answer.arguments})
		if !a.failed && second.shown(a) != nil {
			return &Leftover{read.step.tool.Name, first.tag}, nil
		}
	}
	return nil, context.Cause(ctx)
}

// makeAndRead makes things in a session, and returns the reads that show them. If a tool ends the session, it
// starts again without that tool.
func (e *explorer) makeAndRead(ctx context.Context) (t *trial, reads []finding, err error) {
	const enough, calls = 3, 6
	t, end := e.open(ctx, "leftover")
	if t.broken != nil {
		return nil, nil, t.broken
	}
	var last *tool
	find := func(called *tool, calls int) (found finding) {
		if t.broken == nil {
			last, found = called, t.find(ctx, called, calls, false)
		}
		return found
	}
	for _, reader := range e.toolsWithEffects(Reads) {
		if reader.schema.Get("required").Len() == 0 {
			find(reader, 1)
		}
	}
	for _, maker := range e.toolsWithEffects(Makes) {
		if len(t.inventions) < enough {
			find(maker, calls)
		}
	}
	for _, reader := range e.toolsWithEffects(Reads) {
		if len(reads) < enough && len(t.made) > 0 {
			if found := find(reader, 2); found.worked() && found.step.shows != nil {
				reads = append(reads, found)
			}
		}
	}
	if end(); len(reads) == 0 && t.broken != nil && ctx.Err() == nil {
		e.tools = slices.DeleteFunc(e.tools, func(each *tool) bool { return each == last })
		e.seed++
		return e.makeAndRead(ctx)
	}
	return t, reads, context.Cause(ctx)
}
