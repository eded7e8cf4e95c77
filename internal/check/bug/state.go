package bug

// The kinds that show in a server's state are judged from the texts that the session itself stored. So each thing
// should be made with texts of its own, of two words or more, that no other write sends. In these files, "read, write,
// read" means the very same read on both sides, with no other write between. Any other reads may stand among them.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// A write is a call that may change the state, with the reads around it.
type write struct {
	*step
	// previous is the write before it, or nil.
	previous *write
	// pairs and after leave out logs, and reads that change by themselves.
	pairs []pair
	after []*step
}

// A pair is the same read before and after a write.
type pair struct {
	before, after *step
	changes       effect.Changes
}

// ofWrite has the judges of a write. Only the first that finds a bug is heard, so each fault has one kind.
var ofWrite = []func(*write) *Bug{
	selfTargetLoses, refusalChanged, repeatAdds, namesCollide, bystanderChanged, updateWipes, additiveDestroys,
	lineForges, textAltered, updateLost, creationLost, deleteLost, danglingAccepted,
}

// ofState finds what the differences in state show. It finds nothing if it was cut short.
func ofState(s Session) (bugs []Bug) {
	steps := stepsOf(s)
	for _, w := range writesOf(steps) {
		for _, judge := range ofWrite {
			if limits.Reached() {
				return nil
			}
			if found := judge(w); found != nil {
				bugs = append(bugs, *found)
				break
			}
		}
	}
	bugs = slices.Concat(bugs, readOnlyWrites(steps), filterLeaks(steps), pagesWrong(steps))
	if limits.Reached() {
		return nil
	}
	return bugs
}

func writesOf(steps []*step) (writes []*write) {
	calls, of := make([]*effect.Call, len(steps)), map[*effect.Call]*step{}
	for n, s := range steps {
		calls[n], of[s.Call] = s.Call, s
	}
	var previous *write
	for _, e := range effect.Of(calls) {
		w := &write{step: of[e.Write], previous: previous}
		for _, p := range e.Pairs {
			if after := of[p.After]; !p.Unsteady && !after.readsLog() {
				w.pairs = append(w.pairs, pair{of[p.Before], after, outsideLogs(p.Changes)})
				w.after = append(w.after, after)
			}
		}
		for _, read := range e.Later {
			if !of[read].readsLog() {
				w.after = append(w.after, of[read])
			}
		}
		// A read of the thing itself makes a plainer report than a list does.
		slices.SortStableFunc(w.pairs, func(a, b pair) int { return w.distance(a.after) - w.distance(b.after) })
		slices.SortStableFunc(w.after, func(a, b *step) int { return w.distance(a) - w.distance(b) })
		w.pairs, w.after = w.pairs[:min(len(w.pairs), mostReads)], w.after[:min(len(w.after), mostReads)]
		if previous = w; len(w.arguments) <= mostArguments {
			writes = append(writes, w)
		}
	}
	return writes
}

func (w *write) distance(read *step) int {
	if read.target != nil && (read.target == w.target || read.target == w.made) {
		return 0
	}
	return 1
}

// outsideLogs leaves out the changes of time, of order and in a log.
func outsideLogs(changes effect.Changes) effect.Changes {
	return slices.DeleteFunc(changes.Real(), func(c effect.Change) bool {
		return c.Kind == effect.Reordered || inLog(c.Before) || inLog(c.After)
	})
}

// lost returns the stored texts that a read showed before, and no longer does.
func (p pair) lost() (marks []*mark) {
	if len(p.changes) == 0 {
		return nil
	}
	for _, m := range p.before.shown {
		if len(marks) == mostCompared || limits.Reached() {
			break
		}
		if p.after.Failed || p.after.holder[m] == nil && p.after.count(m.value) == 0 {
			marks = append(marks, m)
		}
	}
	return marks
}

// gained reports whether a read shows a value more often than before.
func (p pair) gained(value string) bool {
	return len(p.changes) > 0 && !p.after.Failed && p.after.count(value) > p.before.count(value)
}

func (p pair) broke() bool { return p.after.Failed && !p.before.Failed }

// shifted returns a change of a number by just the amount that a write sent. One is left out, as counters go up by it.
func (p pair) shifted(w *write) (effect.Change, bool) {
	for _, c := range p.changes {
		from, errFrom := strconv.ParseFloat(c.From, 64)
		to, errTo := strconv.ParseFloat(c.To, 64)
		for _, a := range w.arguments {
			by, err := strconv.ParseFloat(a.value, 64)
			if errFrom == nil && errTo == nil && err == nil && by > 1 && !a.isID() && (to-from == by || from-to == by) {
				return c, true
			}
		}
	}
	return effect.Change{}, false
}

// accuse blames a call's tool. The other calls, which may be nil, are the rest of the proof.
func (s *step) accuse(kind Kind, expected, seen string, others ...*step) *Bug {
	edges := []int{s.Edge}
	for _, other := range others {
		if other != nil {
			edges = append(edges, other.Edge)
		}
	}
	slices.Sort(edges)
	return &Bug{Kind: kind, Tool: s.Tool, Edges: slices.Compact(edges), Expected: expected, Seen: seen, Cause: s.Tool}
}

// origin returns the write that made the call's target, or nil.
func (s *step) origin() *step {
	if s.target == nil {
		return nil
	}
	return s.target.maker
}

// quote shortens a text, and puts it in quotes.
func quote(text string) string {
	const most = 60
	if runes := []rune(text); len(runes) > most {
		text = strings.TrimSpace(string(runes[:most])) + "…"
	}
	return strconv.Quote(text)
}

// went says that a read shows another value in a field.
func (p pair) went(c effect.Change) string {
	return p.after.Tool + " shows " + c.Field + " go from " + c.From + " to " + c.To
}

// gone says that a read has stopped showing something.
func (p pair) gone() string {
	if p.after.Failed {
		return p.after.Tool + " now fails"
	}
	return p.after.Tool + " no longer shows it"
}
