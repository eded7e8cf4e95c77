package explore

import (
	"context"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// maxShrinks is how many sessions one bug may take. A report of more than readableCalls gets them even if there are
// none to spare, since nobody would read it.
const maxShrinks, readableCalls = 16, 7

// A shrinking looks for the fewest calls that show a suspect's bug in a fresh session.
type shrinking struct {
	*explorer
	suspect
	// calls are the fewest so far. The suspect's Edges are among them.
	calls []entry
	// share is this bug's part of the spare sessions. Those that find the first calls to show it are not refused.
	share, starts int
}

func (s *shrinking) mayStart() bool {
	return s.starts < maxShrinks && (s.starts < s.share || len(s.calls) > readableCalls)
}

// A cut leaves out one call, or else an optional argument of every call to a tool, so that equal calls stay equal.
type cut struct {
	edge         int
	tool, member string
}

// reproduction has no steps if the bug does not show again.
func (s *shrinking) reproduction(ctx context.Context) Reproduction {
	guesses := s.guesses()
	if s.Kind == bug.Crash && s.Seen == bug.Hung { // each try would take a whole time-out
		return Reproduction{Kind: s.Kind, Tool: s.Tool, Steps: s.export(guesses[0])}
	}
	for n, guess := range guesses {
		if len(guess) == 1 && guess[0].Edge == 0 { // it was a fresh session's first call
			s.calls = guess
			break
		}
		// The boldest try comes first, since it mostly works and then is the only one.
		cuts := s.idleArguments(guess)
		for _, e := range guess {
			for _, each := range e.ties { // which keeps the call, unless another gives the same name
				cuts = append(cuts, cut{edge: each.on})
			}
		}
		bare := s.without(guess, cuts)
		if n == 0 && s.mayStart() && sizeOf(bare) < sizeOf(guess) && s.shows(ctx, bare) || s.shows(ctx, guess) {
			break
		}
	}
	s.narrow(ctx)
	return Reproduction{Kind: s.Kind, Tool: s.Tool, Steps: s.export(s.calls)}
}

// narrow tries cuts in batches, and halves a batch that loses the bug.
func (s *shrinking) narrow(ctx context.Context) {
	var others, named []cut
	for _, e := range slices.Backward(s.calls) {
		if !slices.Contains(s.Edges, e.Edge) {
			others = append(others, cut{edge: e.Edge})
		}
	}
	idle := s.idleArguments(s.calls)
	for _, c := range s.optionalArguments(s.calls) {
		if !slices.Contains(idle, c) {
			named = append(named, c)
		}
	}
	for queue := [][]cut{others, idle, named}; len(queue) > 0 && s.mayStart(); queue = queue[1:] {
		batch := queue[0]
		fewer := s.without(s.calls, batch)
		if sizeOf(fewer) < sizeOf(s.calls) && !s.shows(ctx, fewer) && len(batch) > 1 {
			queue = append(queue, batch[:len(batch)/2], batch[len(batch)/2:])
		}
	}
}

func sizeOf(calls []entry) (n int) {
	for _, e := range calls {
		n += 1 + e.Arguments.Len()
	}
	return n
}

func (s *shrinking) optionalArguments(calls []entry) (cuts []cut) {
	for _, e := range calls {
		schema := e.step.tool.schema
		_, optional := flatten(schema, shape{schema}, func(int) int { return 0 }).members()
		// An update keeps something to change, since no user sends one that has not.
		if e.Tool == s.Tool && e.step.tool.effect == Changes {
			if at := slices.IndexFunc(optional, func(name string) bool { return e.Arguments.Get(name).Exists() }); at >= 0 {
				optional = optional[at+1:]
			}
		}
		for _, name := range optional {
			if c := (cut{-1, e.Tool, name}); e.Arguments.Get(name).Exists() && !slices.Contains(cuts, c) {
				cuts = append(cuts, c)
			}
		}
	}
	return cuts
}

// idleArguments returns the optional arguments that seem to have no part in the bug: the judge speaks neither of
// them nor of their values, and the blamed call has none of that name, unless it makes a record.
func (s *shrinking) idleArguments(calls []entry) []cut {
	said := s.Message()
	return slices.DeleteFunc(s.optionalArguments(calls), func(c cut) bool {
		return strings.Contains(said, c.member) || slices.ContainsFunc(calls, func(e entry) bool {
			given := e.Arguments.Get(c.member)
			isBlamed := e.Tool == s.Tool && slices.Contains(s.Edges, e.Edge) && e.step.tool.effect != Makes
			return isBlamed && given.Exists() || e.Tool == c.tool && slices.ContainsFunc(effect.Values(given),
				func(text string) bool { return len(text) > 3 && strings.Contains(said, text) })
		})
	})
}

// without applies cuts. A call stays while another takes a value from it, and goes with the last argument that did.
func (s *shrinking) without(calls []entry, cuts []cut) []entry {
	calls = slices.Clone(calls)
	isSupport := map[int]bool{}
	for n, e := range calls {
		dropped := jsondoc.Changes{}
		for _, c := range cuts {
			if c.tool == e.Tool {
				dropped[c.member] = nil
			}
		}
		calls[n].Arguments, _ = jsondoc.Parse(dropped.ApplyTo(e.Arguments)) // it is made from parts that parsed
		calls[n].ties = slices.DeleteFunc(slices.Clone(e.ties), func(each tie) bool {
			_, isDropped := dropped[each.path[0]]
			isSupport[each.on] = isSupport[each.on] || isDropped
			return isDropped || slices.Contains(cuts, cut{edge: each.on}) && s.isMadeTwice(e, each)
		})
	}
	var wanted []int
	for _, e := range calls {
		if slices.Contains(s.Edges, e.Edge) || !isSupport[e.Edge] && !slices.Contains(cuts, cut{edge: e.Edge}) {
			wanted = append(wanted, e.Edge)
		}
	}
	return withSupport(calls, wanted...)
}

// isMadeTwice reports whether a name that a call takes is also given by a call that the bug needs anyway.
func (s *shrinking) isMadeTwice(e entry, name tie) bool {
	text := textOf(e.Arguments.At(jsondoc.Pointer(name.path...)))
	return name.source == nil && slices.ContainsFunc(s.Edges, func(edge int) bool {
		other := s.log[edge]
		return edge <= e.Edge && other.Tool == s.log[name.on].Tool && slices.Contains(effect.Values(other.Arguments), text)
	})
}

// shows makes the calls in a fresh session, and keeps them if the judge sees the same bug there.
func (s *shrinking) shows(ctx context.Context, calls []entry) bool {
	if len(calls) == 0 {
		return false
	}
	s.starts++
	t, end := s.start(ctx, "")
	defer end()
	_ = t.play(ctx, s.export(calls)) // the log has as much as could be made
	found, shows := s.among(s.bugsIn(t.log))
	if shows {
		s.Bug, s.calls = found, calls[:len(t.log)]
		s.Edges = slices.Clone(found.Edges)
		for n, edge := range found.Edges {
			s.Edges[n] = calls[edge].Edge
		}
	}
	return shows
}

func (s *shrinking) export(calls []entry) (steps []Step) {
	for _, e := range calls {
		out := Step{Tool: e.Tool, Arguments: e.Arguments.Raw(), Purpose: schemas.PurposeSetup}
		switch isNamed := slices.Contains(s.Edges, e.Edge); {
		case isNamed && e.Tool == s.Tool:
			out.Purpose = schemas.PurposeMain
		case isNamed && e.Reads:
			out.Purpose = schemas.PurposeReadBack
		}
		out.Invented = e.step.inventions()
		for _, each := range e.ties {
			if each.source != nil {
				on := slices.IndexFunc(calls, func(earlier entry) bool { return earlier.Edge == each.on })
				out.Links = append(out.Links, Link{each.path, on, *each.source})
			}
		}
		steps = append(steps, out)
	}
	return steps
}
