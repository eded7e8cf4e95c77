package explore

import (
	"context"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
)

// The bounds on reads around a write: how many are tried, how many are kept, and how long their results may be.
const (
	maxWatched     = 8
	maxReadBacks   = 2
	maxResultBytes = 16 << 10
)

// A watch compares what the reading tools show before and after a write.
type watch struct {
	*trial
	main  *step
	reads []watchedRead
}

type watchedRead struct {
	finding
	before answer
}

// watch makes each read that could show the main call's effect, ahead of that call.
func (r *rehearsal) watch(ctx context.Context, t *trial) *watch {
	w := &watch{trial: t, main: r.main}
	if r.main.tool.effect == Reads {
		return w
	}
	readers := r.likelyReaders()
	_, touched, _ := t.bind(r.main) // if that fails, so does the main call
	for _, reader := range readers[:min(len(readers), maxWatched)] {
		read := watchedRead{finding: finding{step: t.plan(reader, r.best[reader].step.variation, touched...)}}
		if t.mayCall(read.step) && !read.step.lacksReferent() {
			read.before = t.callOutsideRecipe(ctx, read.step)
		}
		w.reads = append(w.reads, read)
	}
	return w
}

// likelyReaders lists the reading tools that work, first those likeliest to show the main call's effect.
func (r *rehearsal) likelyReaders() []*tool {
	readers := slices.DeleteFunc(r.toolsWithEffects(Reads), func(reader *tool) bool { return !r.best[reader].worked() })
	promise := func(reader *tool) int {
		read := r.best[reader].step
		if read.shows != nil {
			return relatedness(reader, r.main.tool) + commonValues(read, r.main) + 2
		}
		return relatedness(reader, r.main.tool) + commonValues(read, r.main)
	}
	slices.SortStableFunc(readers, func(a, b *tool) int { return promise(b) - promise(a) })
	return readers
}

// touchedBy lists the values that a call which has been made took, and the ids of what it made.
func (t *trial) touchedBy(s *step, a answer) []string {
	_, touched, _ := t.bind(s) // it has been bound before
	for _, seen := range a.sightings {
		if seen.ours {
			touched = append(touched, seen.text)
		}
	}
	return touched
}

// callOutsideRecipe makes a call that is not yet part of a recipe, so nothing may come to rest on its result.
func (t *trial) callOutsideRecipe(ctx context.Context, s *step) answer {
	pool, made := t.pool, t.made
	a := t.run(ctx, s)
	t.pool, t.made = pool, made
	return a
}

// asCall reads an answer as a state.
func (a answer) asCall() *effect.Call {
	arguments, _ := jsondoc.Parse(a.arguments)     // they are made from parts that parsed
	observation, _ := jsondoc.Parse(a.Observation) // one that does not parse shows nothing
	return &effect.Call{Arguments: arguments, State: effect.Read(observation), Failed: a.failed}
}

// differ reports whether two answers to one read differ in more than their times.
func differ(a, b answer) bool { return len(effect.Diff(a.asCall(), b.asCall()).Real()) > 0 }

// readBacks returns the reads that show what the main call did: those that work first, and the shortest of them.
func (w *watch) readBacks(ctx context.Context, main answer) (steps []*step) {
	touched := w.touchedBy(w.main, main)
	var showing []finding
	for _, read := range w.reads {
		// A read of the very thing that was made could not be tried beforehand.
		aimed := w.plan(read.step.tool, read.step.variation, touched...)
		isAimedAtNew := slices.ContainsFunc(aimed.slots, func(s *slot) bool {
			return s.origin == w.main && s.class != classQuery
		})
		if isAimedAtNew && w.mayCall(aimed) && !aimed.lacksReferent() {
			after := w.callOutsideRecipe(ctx, aimed)
			if !after.failed && isPlain(after) && len(Words(after.text)) > 0 && !slices.Contains(Words(after.text), "error") {
				showing = append(showing, finding{step: aimed, answer: after})
				continue
			}
		}
		if !read.before.made {
			continue
		}
		after := w.callOutsideRecipe(ctx, read.step)
		if isPlain(after) && differ(read.before, after) && !differ(after, w.callOutsideRecipe(ctx, read.step)) {
			showing = append(showing, finding{step: read.step, answer: after})
		}
	}
	slices.SortStableFunc(showing, func(a, b finding) int { return w.clarity(b, touched) - w.clarity(a, touched) })
	for _, read := range showing[:min(len(showing), maxReadBacks)] {
		read.step.purpose, steps = schemas.PurposeReadBack, append(steps, read.step)
	}
	return steps
}

// clarity scores a read by how much it shows of what was written. After a removal, what counts is the rest.
func (w *watch) clarity(read finding, touched []string) (score int) {
	if read.answer.failed {
		return 1
	}
	for _, made := range w.made {
		isTouched := slices.ContainsFunc(touched, func(text string) bool { return strings.Contains(text, made.text) })
		isTold := strings.Contains(string(read.answer.arguments), made.text)
		if strings.Contains(read.answer.text, made.text) && !isTold && isTouched != (w.main.tool.effect == Removes) {
			return 2
		}
	}
	return 0
}

// isPlain reports whether an answer is short text, which a reader of the skill can check.
func isPlain(a answer) bool {
	return isKeepable(a) && len(a.Observation) <= maxResultBytes
}

var binaryBlock = lazy.Regexp(`"(?:blob|mimeType)"\s*:`)
