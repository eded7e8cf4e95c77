package explore

import (
	"context"
	"slices"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// A doubt is a write that was answered as a plainly bad one is, with what the session would know if it had worked.
type doubt struct {
	finding
	pool []sighting
	made []value
}

// runControlled makes a call. A write that no read shows, and that is answered just like one about something which
// does not exist, counts as failed, in whatever language the server says so.
func (t *trial) runControlled(ctx context.Context, s *step) (answer, *doubt) {
	control := controlOf(s)
	if control == nil || !t.hasKnownState {
		return t.run(ctx, s), nil
	}
	reads := t.readAround(ctx, s)
	pool, made := slices.Clone(t.pool), slices.Clone(t.made)
	a := t.run(ctx, s)
	shows := func(read watchedRead) bool { return differ(read.before, t.callOutsideRecipe(ctx, read.step)) }
	// Without a read, nothing could tell a refusal from a tool that accepts anything.
	if a.failed || len(reads) == 0 || slices.ContainsFunc(reads, shows) {
		return a, nil
	}
	if bad := t.callOutsideRecipe(ctx, control); !bad.made || !effect.Alike(a.asCall(), bad.asCall()) {
		return a, nil
	}
	d := &doubt{finding{step: s, answer: a}, t.pool, t.made}
	t.pool, t.made, a.failed, s.wasDoubted = pool, made, true, true
	return a, d
}

// controlOf returns a write with an unknown name for the first thing that it refers to, or nil.
func controlOf(s *step) *step {
	at := slices.IndexFunc(s.slots, func(each *slot) bool { return each.refers && !each.shape.get("enum").Exists() })
	if at < 0 || s.tool.effect == Reads {
		return nil
	}
	unknown := jsondoc.Quote(unknownLike(s.slots[at]))
	if s.slots[at].isNumber() {
		unknown = []byte("987654")
	}
	return altered(s, schemas.ProbeUnknown, s.slots[at], unknown)
}

// readAround makes the reads that are likeliest to show a write's effect, and returns those that work.
func (t *trial) readAround(ctx context.Context, write *step) (reads []watchedRead) {
	readers := t.toolsWithEffects(Reads)
	slices.SortStableFunc(readers, func(a, b *tool) int { return relatedness(b, write.tool) - relatedness(a, write.tool) })
	_, touched, _ := t.bind(write) // if that fails, so does the write
	for _, reader := range readers[:min(len(readers), maxWatched)] {
		if read := t.plan(reader, variation{}, touched...); t.mayCall(read) && !read.lacksReferent() {
			if before := t.callOutsideRecipe(ctx, read); !before.failed {
				reads = append(reads, watchedRead{finding{step: read}, before})
			}
		}
	}
	return reads
}
