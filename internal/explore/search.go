package explore

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A guess is a variation that may be worth a call. The cheapest is tried first.
type guess struct {
	variation
	cost int
	// changed is the place in which it differs from the call before, which that call's error may have blamed.
	changed   string
	wasBlamed bool
	// wasTrusted is set if the value that it replaces came from the server.
	wasTrusted bool
	// depth counts the different errors that it has got past.
	depth int
}

// A finding is the best call that a search made.
type finding struct {
	step   *step
	answer answer
	depth  int
}

func (f finding) worked() bool { return f.step != nil && !f.answer.failed }

// The costs of changing a call, by how likely the change is to help.
const (
	costOfBlamed   = 2
	costOfUnblamed = 5
	costOfTrusted  = 12
	gainOfProgress = 5
)

// A search looks for arguments with which one tool works, by reading its errors.
type search struct {
	*trial
	tool *tool
	// mayDangle lets a call refer to things that nothing is known to have made.
	mayDangle bool
	guesses   []guess
	errors    map[string]bool
}

// find makes up to that many calls. A read that shows nothing is kept, while a better one is looked for.
func (t *trial) find(ctx context.Context, called *tool, calls int, mayDangle bool) (best finding) {
	s := &search{trial: t, tool: called, mayDangle: mayDangle, guesses: []guess{{}}, errors: map[string]bool{}}
	if t.hasKnownState { // an example that fails must not hide a call that works
		for _, v := range t.seeds.variations(called) {
			s.guesses = append(s.guesses, guess{variation: v})
		}
	}
	tried := map[string]bool{}
	var doubted *doubt
	for plans := 6 * calls; calls > 0 && plans > 0 && len(s.guesses) > 0 && t.broken == nil; plans-- {
		next := s.cheapest()
		planned := t.plan(called, next.variation)
		if tried[string(planned.arguments)] {
			continue
		}
		tried[string(planned.arguments)] = true
		if !t.mayCall(planned) || planned.lacksReferent() && !mayDangle {
			s.follow(next, planned, "")
			continue
		}
		a, d := t.runControlled(ctx, planned)
		if a.made {
			calls--
		}
		doubted = cmp.Or(doubted, d)
		if a.failed {
			depth := s.follow(next, planned, a.text)
			if best.step == nil || !best.worked() && a.made && (depth > best.depth || !best.answer.made) {
				best = finding{planned, a, depth}
			}
			continue
		}
		if planned.usesMadeUpID() {
			continue
		}
		if called.effect == Reads {
			planned.shows = t.shown(a)
		}
		if a.isFlawed { // it is a bug, and the tool's call only if no other works
			if calls = min(calls, 4); !best.worked() {
				best = finding{step: planned, answer: a}
			}
			s.follow(next, planned, "")
			continue
		}
		if planned.lacksMembers(a.text) { // a tool that takes a batch may list what it has skipped
			calls, best = min(calls, 4), finding{step: planned, answer: a}
			s.follow(next, planned, a.text)
			continue
		}
		isEmpty := called.effect == Reads && planned.shows == nil && !t.showsKnown(a)
		if !best.worked() || !isEmpty || best.answer.isFlawed {
			best = finding{step: planned, answer: a}
		}
		if !isEmpty || !slices.ContainsFunc(planned.slots, func(s *slot) bool { return s.refers || s.class == classQuery }) {
			break
		}
		calls = min(calls, 4)
		s.follow(next, planned, "")
	}
	if !best.worked() && doubted != nil && mayDangle { // the tool may only be lenient, with an effect that no read shows
		t.pool, t.made = doubted.pool, doubted.made
		return doubted.finding
	}
	return best
}

// showsKnown reports whether an answer names something that another tool has shown, and that it was not told.
func (t *trial) showsKnown(a answer) bool {
	return slices.ContainsFunc(t.pool, func(s sighting) bool {
		isShown := len(s.text) > 3 && strings.Contains(a.text, s.text) && !strings.Contains(string(a.arguments), s.text)
		isOwn := len(a.sightings) > 0 && s.origin != nil && s.origin.tool == a.sightings[0].by.tool
		return s.origin != nil && s.class != classText && isShown && !isOwn
	})
}

func (s *search) cheapest() guess {
	at := 0
	for n, each := range s.guesses {
		if each.cost < s.guesses[at].cost {
			at = n
		}
	}
	next := s.guesses[at]
	s.guesses = slices.Delete(s.guesses, at, at+1)
	return next
}

// follow adds the guesses that an error suggests, and returns how far the failed call got.
func (s *search) follow(from guess, failed *step, message string) (depth int) {
	message = proseOf(message)
	message = message[:min(len(message), 2000)]
	c := newComplaint(failed, message)
	// A new error means progress, unless it is about the very thing that was changed.
	isAboutChange := from.changed != "" && slices.ContainsFunc(failed.forks, func(f fork) bool {
		return strings.HasPrefix(f.place, strings.TrimSuffix(from.changed, "?")) && !f.optional && c.blames(f)
	})
	switch {
	case message == "" || s.errors[c.gist]:
	case !from.wasBlamed && (from.wasTrusted || isAboutChange):
		from.cost += costOfUnblamed
	case !isAboutChange && !from.wasTrusted:
		from.cost, from.depth = from.cost-gainOfProgress, from.depth+1
	}
	s.errors[c.gist] = true
	for _, f := range failed.forks {
		next := guess{
			cost: from.cost + c.cost(f), changed: f.place, depth: from.depth,
			wasBlamed: c.blames(f), wasTrusted: f.slot != nil && f.slot.origin != nil,
		}
		if f.mayBeEmpty && c.names(f) && !slices.ContainsFunc(failed.forks, func(item fork) bool {
			return strings.HasPrefix(item.place, strings.TrimSuffix(f.place, "?")) && item.slot != nil && item.slot.origin != nil
		}) {
			s.guesses = append(s.guesses, guess{variation: from.with(f.place, -1), cost: next.cost - 1, depth: from.depth})
		}
		if f.isOpen {
			if asked, isNew := from.withMembersFor(f, failed, message); isNew {
				s.guesses = append(s.guesses, guess{variation: asked, cost: from.cost + 1, depth: from.depth})
			}
		}
		if _, isHinted := from.hint[f.place]; f.slot != nil && !isHinted && c.cost(f) < costOfTrusted {
			for n, hint := range hintsFor(f.slot, failed, message) {
				hinted := next
				hinted.variation, hinted.cost = from.withHint(f.place, hint), next.cost+n+1
				s.guesses = append(s.guesses, hinted)
			}
		}
		if next.variation = from.with(f.place, from.choice[f.place]+1); f.left > 0 {
			s.guesses = append(s.guesses, next)
		}
	}
	return from.depth
}
