package explore

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/effect"
)

// A suspect is a bug as one session showed it, amid calls that may have nothing to do with it.
type suspect struct {
	bug.Bug
	session string
	log     []entry
	// size counts the calls that it is known to need, and weight their arguments.
	size, weight int
}

// compare puts the worst first, then the smallest. It does not depend on which session ended first.
func (s suspect) compare(other suspect) int {
	return cmp.Or(s.Kind.Compare(other.Kind), s.size-other.size, s.weight-other.weight, cmp.Compare(s.Tool, other.Tool),
		cmp.Compare(s.session, other.session), slices.Compare(s.Edges, other.Edges), cmp.Compare(s.Cause, other.Cause))
}

type cause struct {
	kind       bug.Kind
	text, tool string
}

// A docket holds the smallest suspect for each cause in each tool. Sessions add to it at the same time.
type docket struct {
	mu       sync.Mutex
	suspects map[cause]suspect
	// starts counts the sessions, and restarts those that only hunting needed.
	starts, restarts int
}

// judge adds what a session has shown to the docket.
func (e *explorer) judge(session string, log []entry) {
	bugs := append(e.bugsIn(log), e.crashIn(log)...)
	e.docket.mu.Lock()
	defer e.docket.mu.Unlock()
	e.docket.starts++
	for _, found := range bugs {
		s := suspect{Bug: found, session: session, log: log}
		for _, needed := range withSupport(log, found.Edges...) {
			s.size, s.weight = s.size+1, s.weight+len(effect.Values(needed.Arguments))
		}
		key := cause{found.Kind, found.Cause, found.Tool}
		if known, isKnown := e.docket.suspects[key]; !isKnown || s.compare(known) < 0 {
			e.docket.suspects[key] = s
		}
	}
}

// distinct returns one suspect for each cause, worst first. A tool that breaks down on input that its schema allows is
// not blamed again for doing so on input that it forbids.
func (d *docket) distinct() (suspects []suspect) {
	all := slices.SortedFunc(maps.Values(d.suspects), suspect.compare)
	for _, s := range all {
		isToldBy := func(other suspect) bool { return other.Kind == s.Kind && other.Cause == s.Cause }
		isPartOf := func(other suspect) bool {
			return other.Kind == s.Kind && other.Tool == s.Tool && other.Seen == s.Seen && !other.IsOfForbiddenInput()
		}
		if !slices.ContainsFunc(suspects, isToldBy) && (!s.IsOfForbiddenInput() || !slices.ContainsFunc(all, isPartOf)) {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// reproductions shrinks each suspect, and leaves out those that no fresh session shows.
func (e *explorer) reproductions(ctx context.Context) []Reproduction {
	suspects := e.docket.distinct()
	// Teaching starts the server once more for each tool, and for each bug. Hunting may add half to its starts.
	spare := (e.docket.starts-e.docket.restarts+len(e.tools))/2 - e.docket.restarts - len(suspects)
	found := make([]Reproduction, len(suspects))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxParallel))
	for n, s := range suspects {
		share := (spare + len(suspects) - 1 - n) / len(suspects)
		group.Go(func() error {
			found[n] = (&shrinking{explorer: e, suspect: e.plainest(s), share: share}).reproduction(ctx)
			return nil
		})
	}
	_ = group.Wait() // none fails
	return slices.DeleteFunc(found, func(r Reproduction) bool { return r.Steps == nil })
}

// plainest moves a bug that one call shows to the call of its session that needs the least, and shows it too.
func (c *setting) plainest(s suspect) suspect {
	for _, e := range s.log {
		if len(s.Edges) > 1 || e.Tool != s.Tool || e.Outcome != s.log[s.Edges[0]].Outcome {
			continue
		}
		if size := len(withSupport(s.log, e.Edge)); size < s.size {
			if found, shows := s.among(c.bugsIn([]entry{e})); shows {
				s.Bug, s.size = found, size
			}
		}
	}
	return s
}

// among returns the bug that is the suspect's.
func (s suspect) among(bugs []bug.Bug) (found bug.Bug, exists bool) {
	for _, found := range bugs {
		if found.Kind == s.Kind && found.Tool == s.Tool && found.Cause == s.Cause {
			return found, true
		}
	}
	return found, false
}

// guesses returns ever larger parts of the log that may show the bug in a fresh session.
func (s suspect) guesses() (guesses [][]entry) {
	const mostShown = 4
	log, edges := s.log[:slices.Max(s.Edges)+1], slices.Clone(s.Edges)
	add := func(isWanted func(entry) bool) {
		for _, e := range log {
			if isWanted(e) {
				edges = append(edges, e.Edge)
			}
		}
		guess := withSupport(log, edges...)
		if s.Kind == bug.PagesWrong && len(guesses) == 0 { // pages need more records than the one that is named
			guess = nil
		}
		if len(guesses) == 0 || len(guess) > len(guesses[len(guesses)-1]) {
			guesses = append(guesses, guess)
		}
	}
	made := func(e entry, text string) bool {
		return !e.Reads && !e.failed && slices.ContainsFunc(e.step.inventions(), func(own string) bool {
			return indexOfPhrase(text, own) >= 0
		})
	}
	var answers strings.Builder
	for _, edge := range s.Edges {
		answers.WriteString(messageOf(log[edge].Answer))
	}
	shown := 0
	add(func(e entry) bool { return made(e, s.Message()) })
	add(func(e entry) bool {
		if shown < mostShown && made(e, answers.String()) {
			shown++
			return true
		}
		return !e.Reads && !e.failed && e.step.order > 0 && !e.step.spoils // the set-up
	})
	add(func(e entry) bool { return !e.Reads && !e.failed })
	return slices.DeleteFunc(guesses, func(guess []entry) bool { return guess == nil })
}
