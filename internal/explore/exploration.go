package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A pass is one turn for each tool that has no good call yet.
type pass struct {
	calls     int
	mayDangle bool
}

// The first passes are quick, since most early failures only lack what a later tool makes.
var passes = []pass{{4, false}, {8, false}, {30, true}, {12, true}}

// maxCrashes is how many sessions a tool may end before it is left alone.
const maxCrashes = 2

// An exploration is the session in which tools are being tried. It is replaced when it breaks or its state is spoilt.
type exploration struct {
	*explorer
	trial *trial
	end   func()
	// spoilt is set once something has been removed.
	spoilt bool
}

// explore begins with nothing learnt.
func (e *explorer) explore(ctx context.Context) {
	e.history, e.best, e.untouched, e.crashes = nil, map[*tool]finding{}, map[*tool]finding{}, map[*tool]int{}
	x := &exploration{explorer: e, end: func() {}}
	x.restart(ctx)
	defer func() { x.end() }()
	for _, reader := range e.toolsWithEffects(Reads) {
		if x.try(ctx, reader, pass{calls: 2}); e.best[reader].worked() {
			e.untouched[reader] = e.best[reader]
		}
	}
	tried := map[*tool]int{}
	for n, p := range passes {
		for _, t := range e.toolsWithEffects(Makes, Reads, Unknown, Changes) {
			// Another try can only go better if something has been written since, or if it may go further.
			isNews := tried[t] != e.writes()+1 || p.calls > passes[max(n-1, 0)].calls && !e.best[t].worked()
			if found := e.best[t]; isNews && (!found.worked() || t.effect == Reads && found.step.shows == nil) {
				x.try(ctx, t, p)
				tried[t] = e.writes() + 1
			}
		}
	}
	// What was made last goes first, since it may be part of what was made before it.
	removers := e.toolsWithEffects(Removes)
	slices.SortStableFunc(removers, func(a, b *tool) int { return e.madeAt(b) - e.madeAt(a) })
	for _, t := range removers {
		if x.spoilt && x.try(ctx, t, pass{calls: 1}) {
			continue
		}
		if x.spoilt {
			x.restart(ctx)
		}
		_ = x.try(ctx, t, pass{8, false}) || x.try(ctx, t, pass{12, true})
	}
}

func (e *explorer) writes() (n int) {
	for _, s := range e.history {
		if s.tool.effect != Reads {
			n++
		}
	}
	return n
}

// madeAt returns where in the history the remover's subject was first made, or -1.
func (e *explorer) madeAt(remover *tool) int {
	return slices.IndexFunc(e.history, func(s *step) bool {
		return s.tool.effect == Makes && shared(s.tool.subject, remover.subject) > 0
	})
}

// restart makes a new session hold all that has been made so far.
func (x *exploration) restart(ctx context.Context) {
	x.end()
	x.sessions++
	x.trial, x.end = x.open(ctx, fmt.Sprint("expedition ", x.sessions))
	x.spoilt = false
	for _, s := range x.history {
		if !s.spoils {
			x.trial.run(ctx, s)
		}
	}
}

// try searches for a working call to a tool, and reports whether there is one now.
func (x *exploration) try(ctx context.Context, t *tool, p pass) bool {
	if x.crashes[t] >= maxCrashes || ctx.Err() != nil {
		return false
	}
	if err := x.trial.broken; err != nil { // it could not even be started
		if planned := x.trial.plan(t, variation{}); x.best[t].step == nil && x.trial.mayCall(planned) {
			x.best[t] = finding{step: planned, answer: answer{text: err.Error(), failed: true}}
		}
		return x.best[t].worked()
	}
	before := len(x.trial.done)
	found := x.trial.find(ctx, t, p.calls, p.mayDangle)
	if found.worked() && (!x.best[t].worked() || (!found.answer.isFlawed || x.best[t].answer.isFlawed) &&
		(found.step.shows != nil || len(found.step.named()) > len(x.best[t].step.named()))) ||
		!x.best[t].worked() && found.step != nil && found.depth >= x.best[t].depth {
		x.best[t] = found
	}
	if len(x.trial.done) > before {
		x.keepSources()
	}
	if found.worked() {
		x.keep(found.step)
		switch t.effect {
		case Makes:
			x.makeSecond(ctx, found.step)
		case Removes:
			found.step.spoils, x.spoilt = true, true
		case Unknown, Changes:
			if found.step.spoils = x.isEmptied(ctx); found.step.spoils {
				x.restart(ctx)
			}
		}
	}
	if x.trial.broken != nil {
		x.crashes[t]++
		x.restart(ctx)
	}
	return x.best[t].worked()
}

// isEmptied reports whether what was made has gone, or goes by other ids now.
// It asks the plainest read that showed something, and the plainest that did so for an id.
func (x *exploration) isEmptied(ctx context.Context) bool {
	asked := map[bool]bool{}
	for _, reader := range x.toolsWithEffects(Reads) {
		read := x.best[reader]
		if !read.worked() || read.step.shows == nil || x.spoilt {
			continue
		}
		byID := slices.ContainsFunc(read.step.slots, func(s *slot) bool { return s.source != nil })
		if asked[byID] {
			continue
		}
		asked[byID] = true
		if a := x.trial.callOutsideRecipe(ctx, read.step); a.made && (a.failed || x.trial.shown(a) == nil) {
			return true
		}
	}
	return false
}

func (e *explorer) keep(s *step) {
	if s.order == 0 {
		e.history = append(e.history, s)
		s.order = len(e.history)
	}
}

// keepSources puts every call that the pool has a value from into the history, so that a later call can rest on it.
func (x *exploration) keepSources() {
	for _, s := range x.trial.pool {
		x.keep(s.by)
	}
}

// makeSecond has the server make a second thing of a kind, to be related to the first, or to show that removing the
// first leaves others alone.
func (x *exploration) makeSecond(ctx context.Context, first *step) {
	v := first.variation
	if x.hasKnownState && !slices.ContainsFunc(first.slots, func(s *slot) bool { return s.invention != "" }) {
		v.example = noExample // which would only make the first again
	}
	second := x.trial.plan(first.tool, v)
	isAnother := slices.ContainsFunc(second.slots, func(s *slot) bool {
		return s.invention != "" && !strings.HasPrefix(s.text, "INSERT")
	})
	if isAnother && x.trial.mayCall(second) && !x.trial.run(ctx, second).failed {
		first.twin, second.twin = second, first
		x.keep(second)
	}
}
