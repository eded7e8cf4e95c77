package bug

// What each kind needs in order to show:
//
//	read_only_writes          read, read, the suspect, read. The first two are equal, which proves the read steady; they
//	                          may also be the last two. The suspect is another call, alone between its neighbours.
//	idempotent_adds_again     write, read, the same write, read.
//	non_destructive_destroys  store a text, read it, the suspect on the same thing with other texts, read.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

func readOnlyWrites(steps []*step) (bugs []Bug) {
	type suspicion struct{ before, suspect, after *step }
	var suspicions []suspicion
	steady, unsteady := map[string][2]*step{}, map[string]bool{}
	differ := func(a, b *step) bool { return len(outsideLogs(effect.Diff(a.Call, b.Call))) > 0 }
	for n, s := range steps {
		if !s.Reads || n == 0 || s.readsLog() || limits.Reached() {
			continue
		}
		switch request, last := s.Request(), steps[n-1]; {
		case last.Request() == request && differ(last, s):
			unsteady[request] = true
		case last.Request() == request:
			steady[request] = [2]*step{last, s}
		case n > 1 && last.listing.ReadOnly() && steps[n-2].Request() == request && differ(steps[n-2], s):
			suspicions = append(suspicions, suspicion{steps[n-2], last, s})
		}
	}
	for _, s := range suspicions {
		if control, ok := steady[s.after.Request()]; ok && !unsteady[s.after.Request()] {
			bugs = append(bugs, *s.suspect.accuse(ReadOnlyWrites, "no change, as the tool is hinted read-only",
				s.after.Tool+" answers differently after it", s.before, s.after, control[0], control[1]))
		}
	}
	return bugs
}

func repeatAdds(w *write) *Bug {
	first := w.previous
	if w.Failed || !w.listing.Get("annotations", "idempotentHint").IsTrue() || first == nil || first.Failed ||
		first.Request() != w.Request() {
		return nil
	}
	const expected = "a repeat to add nothing, as the tool is hinted idempotent"
	for _, p := range w.pairs {
		for _, a := range w.arguments {
			if m := w.known.marks[phrase(a.value)]; m != nil && p.before.count(a.value) > 0 && p.gained(a.value) {
				return w.accuse(RepeatAdds, expected, fmt.Sprintf("%s shows %s once more", p.after.Tool, quote(a.value)),
					first.step, w.known.senders[a.value][0], p.before, p.after)
			}
		}
		if c, ok := p.shifted(w); ok {
			return w.accuse(RepeatAdds, expected, p.went(c), first.step, p.before, p.after)
		}
	}
	return nil
}

// additiveDestroys spares an update, which is asked to replace a value, and a list, which may only have filtered.
func additiveDestroys(w *write) *Bug {
	hint := w.listing.Get("annotations", "destructiveHint")
	if w.Failed || hint.Kind() != jsondoc.Bool || hint.IsTrue() || w.target == nil || w.does == updates ||
		w.does == moves || w.does == deletes && keeping.meets(w.description) {
		return nil
	}
	for _, p := range w.pairs {
		if p.after.target != w.target || p.after.does == lists || !w.target.maker.nouns.covers(p.after.nouns) {
			continue
		}
		for _, m := range p.lost() {
			// A tool such as "tag" adds one to several, while one such as "assign" replaces the only one.
			holder := p.before.holder[m]
			wasOneOfSeveral := m.by.Tool == w.Tool && !m.isItem && (holder.Listed && !holder.IsProse ||
				slices.ContainsFunc(holder.Fields, func(f effect.Field) bool { return strings.EqualFold(f.Name, m.name+"s") }))
			if w.does != other || wasOneOfSeveral {
				return w.accuse(AdditiveDestroys, fmt.Sprintf("%s to stay, as the tool is hinted not to destroy", m),
					p.gone(), m.by, w.target.maker, p.before, p.after)
			}
		}
	}
	return nil
}
