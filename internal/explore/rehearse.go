package explore

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A rehearsal works out one tool's recipe in fresh sessions.
type rehearsal struct {
	*explorer
	main *step
	// mustShow is set while a read has to show something that the set-up made.
	mustShow bool
	sessions int
	// bugsOnly is set if this tool needs no recipe, whatever the others need.
	bugsOnly bool

	// These are the outcome.
	worked           bool
	failure          answer
	setup, afterward []*step
	swept            []*step
	wasHunted        bool
	// log is that of the session in which the sweep ended.
	log []entry
}

// maxParallel is how many sessions may run at once.
const maxParallel = 8

// rehearseAll goes in waves, so that the later ones can use the set-up that the earlier ones found.
func (e *explorer) rehearseAll(ctx context.Context, survey *Survey) []*rehearsal {
	const firstWaves = 3 // any others only try again
	waves := make([][]*rehearsal, firstWaves)
	for _, t := range e.tools {
		switch found := e.best[t]; {
		case found.step == nil:
			survey.Recipes[t.Name] = Recipe{Obstacle: e.obstacle(t, found)}
		case !found.worked():
			waves[2] = append(waves[2], &rehearsal{explorer: e, main: found.step, failure: found.answer})
		case t.effect == Makes:
			waves[0] = append(waves[0], &rehearsal{explorer: e, main: found.step})
		default:
			waves[1] = append(waves[1],
				&rehearsal{explorer: e, main: found.step, mustShow: t.effect == Reads && found.step.shows != nil})
		}
	}
	for n := 0; n < len(waves); n++ {
		wave := waves[n]
		var group errgroup.Group
		if group.SetLimit(1); e.hasKnownState { // otherwise the sessions share one state
			group.SetLimit(min(runtime.GOMAXPROCS(0), maxParallel))
		}
		for _, r := range wave {
			r.bugsOnly = e.bugsOnly || r.effort() != ForRecipe
			group.Go(func() error { r.rehearse(ctx); return nil })
		}
		_ = group.Wait() // none fails
		known := len(e.history)
		for _, r := range wave {
			if r.worked {
				r.main.setup, r.main.spoils = r.setup, r.main.spoils || r.main.tool.effect == Removes
				e.keep(r.main)
			}
		}
		// A call that has only now worked may be what another one lacked.
		if len(e.history) > known {
			waves = append(waves, slices.DeleteFunc(slices.Clone(wave), func(r *rehearsal) bool { return r.worked }))
		}
	}
	return slices.Concat(waves[:firstWaves]...)
}

func (r *rehearsal) effort() Effort { return r.efforts[r.main.tool.Name] }

func (r *rehearsal) open(ctx context.Context) (*trial, func()) {
	r.sessions++
	return r.explorer.open(ctx, fmt.Sprint(r.main.tool.Name, " ", r.sessions))
}

// closure returns the steps with all that they rest on, in the order in which they first worked.
func closure(steps ...*step) (all []*step) {
	var add func(s *step)
	add = func(s *step) {
		if s == nil || slices.Contains(all, s) {
			return
		}
		all = append(all, s)
		for _, needed := range s.needs() {
			add(needed)
		}
	}
	for _, s := range steps {
		add(s)
	}
	slices.SortStableFunc(all, func(a, b *step) int { return a.order - b.order })
	return all
}

// needs lists the calls that a step's values came from, and the set-up that it is known to need.
func (s *step) needs() []*step {
	needed := slices.Clone(s.setup)
	for _, each := range s.slots {
		if each.origin != nil {
			needed = append(needed, each.origin)
		}
	}
	return needed
}

func (r *rehearsal) rehearse(ctx context.Context) {
	least := r.likelySetup()
	if r.setup = least; r.crashes[r.main.tool] >= maxCrashes && r.failure.failed {
		return
	}
	if r.effort() == ForOthers && r.main.tool.effect != Makes && r.best[r.main.tool].worked() {
		r.worked = true // only the set-up of makers, and calls that have yet to work, are news to other tools
		return
	}
	t, end := r.open(ctx)
	if r.perform(ctx, t, end, least) {
		return
	}
	// A call that failed has most likely changed nothing, so the same session can go on.
	var added []*step
	helped := false
	for _, helper := range r.helpers(least) {
		added = append(added, helper)
		if t.prepare(ctx, closure(helper)) && t.prepare(ctx, least) && r.isGood(t, t.run(ctx, r.main)) {
			helped = true
			break
		}
	}
	if !helped && !r.mustShow && r.hasKnownState && !r.wasHunted && r.effort() != ForOthers {
		// A tool need not work to have bugs.
		s := r.newSweep(t, end)
		s.hunt(ctx)
		r.wasHunted, end = true, s.end
	}
	end()
	if !helped {
		if r.mustShow { // a read that shows nothing is still a call that works
			r.mustShow = false
			r.performAfresh(ctx, closure(r.main.needs()...))
		}
		for _, rival := range r.rivals() { // each needs a session, since it may take the record away
			if rival.spoils && r.performAfresh(ctx, closure(append(slices.Clone(least), rival)...)) {
				break
			}
		}
		return
	}
	last := added[len(added)-1]
	if r.performAfresh(ctx, closure(append(slices.Clone(least), last)...)) || len(added) == 1 {
		return
	}
	r.shrink(ctx, least, added)
}

// shrink finds the helpers that are needed besides the last, by trying each with it, and then all.
func (r *rehearsal) shrink(ctx context.Context, least, helpers []*step) {
	const mostPairs = 3
	last := helpers[len(helpers)-1]
	for _, other := range helpers[:min(len(helpers)-1, mostPairs)] {
		if r.performAfresh(ctx, closure(append(slices.Clone(least), other, last)...)) {
			return
		}
	}
	if len(helpers) > 2 {
		r.performAfresh(ctx, closure(slices.Concat(least, helpers)...))
	}
}

// likelySetup is what the main call's values came from, what it should show or undo, and a bystander.
func (r *rehearsal) likelySetup() []*step {
	main := r.main
	steps := append(main.needs(), main.shows)
	if main.tool.effect != Removes {
		return closure(steps...)
	}
	// A lenient tool "removes" what is not there, so its success does not show that the set-up is enough.
	var maker *step
	most := 0
	for _, s := range r.history {
		common := commonValues(s, main)
		if s.tool.effect == Makes && shared(s.tool.subject, main.tool.subject) > 0 && common > most {
			maker, most = s, common
		}
	}
	if !slices.ContainsFunc(main.slots, func(s *slot) bool { return s.ours && shared(s.kindOf, main.tool.subject) > 0 }) {
		steps = append(steps, maker)
	}
	setup := closure(steps...)
	for _, s := range slices.Backward(setup) {
		if s.tool.effect == Makes {
			return closure(append(setup, s.twin)...)
		}
	}
	return setup
}

// commonValues counts the values of one call that another took or returned too, and 1 for having come before it.
func commonValues(earlier, later *step) int {
	common := 1
	for _, each := range later.slots {
		isSame := func(other *slot) bool { return other.text == each.text }
		if each.origin == earlier || slices.ContainsFunc(earlier.slots, isSame) {
			common++
		}
	}
	return common
}

// helpers lists the writes that the main call may need although it takes no value from them, the likeliest first.
func (r *rehearsal) helpers(setup []*step) []*step {
	const most = 40
	helpers := slices.DeleteFunc(slices.Clone(r.history), func(s *step) bool {
		// A doubted write enters the history late, but its first tries may be why the main call worked.
		cameLater := r.main.order > 0 && s.order >= r.main.order && (!s.wasDoubted || slices.Contains(closure(s), r.main))
		return s.tool.effect == Reads || s.spoils || s.tool == r.main.tool || cameLater || slices.Contains(setup, s) ||
			s.twin != nil && s.twin.order < s.order
	})
	promise := func(s *step) int {
		return relatedness(s.tool, r.main.tool) + commonValues(s, r.main) + 4*len(s.invented)
	}
	slices.SortStableFunc(helpers, func(a, b *step) int { return promise(b) - promise(a) })
	return helpers[:min(len(helpers), most)]
}

// prepare makes the calls that have not worked in this session yet, and every read, and reports whether all work.
func (t *trial) prepare(ctx context.Context, steps []*step) bool {
	for _, s := range steps {
		if _, isDone := t.done[s]; (!isDone || s.tool.effect == Reads) && t.run(ctx, s).failed {
			return false
		}
	}
	return true
}

func (r *rehearsal) isGood(t *trial, a answer) bool {
	return !a.failed && (!r.mustShow || t.shown(a) != nil)
}

func (r *rehearsal) performAfresh(ctx context.Context, setup []*step) bool {
	t, end := r.open(ctx)
	if r.perform(ctx, t, end, setup) {
		return true
	}
	end()
	return false
}

// perform goes through a whole recipe. If the main call is good, it ends the session and keeps the outcome.
func (r *rehearsal) perform(ctx context.Context, t *trial, end func(), setup []*step) bool {
	if !t.prepare(ctx, setup) {
		return false
	}
	watch := r.watch(ctx, t)
	a := t.run(ctx, r.main)
	if !r.isGood(t, a) {
		if !r.failure.failed {
			r.failure = a
		}
		return false
	}
	r.worked, r.setup, r.afterward = true, setup, watch.readBacks(ctx, a)
	if r.hasKnownState && r.effort() != ForOthers {
		r.probe(ctx, t, end)
	} else {
		end()
	}
	return true
}
