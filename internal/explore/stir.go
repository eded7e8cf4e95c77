package explore

import (
	"context"
	"slices"
)

// The bounds on the other tools' writes that records are put through, and on the records that are made for them.
const (
	maxStirrers       = 14
	maxStirredRecords = 10
	maxStates         = 5
)

// references returns the slots that name what an earlier call made or showed.
func (s *step) references() []*slot {
	return slices.DeleteFunc(slices.Clone(s.slots), func(each *slot) bool { return !each.refers || each.origin == nil })
}

// named returns the calls that made the records which a call names.
func (s *step) named() (makers []*step) {
	for _, each := range s.references() {
		maker := each.origin
		if maker.tool.effect == Reads {
			maker = maker.shows
		}
		if maker != nil && maker.tool.effect == Makes && !slices.Contains(makers, maker) {
			makers = append(makers, maker)
		}
	}
	return makers
}

// stirrers lists other tools' writes to the kinds of record in the store, first those likeliest to matter.
func (s *sweep) stirrers() (writes []*step) {
	for _, t := range s.toolsWithEffects(Changes, Unknown, Makes, Removes) {
		write := s.best[t].step
		if !s.best[t].worked() || t == s.main.tool {
			continue
		}
		if slices.ContainsFunc(write.named(), func(maker *step) bool { return len(s.records[maker.tool]) > 0 }) {
			writes = append(writes, write)
		}
	}
	promise := func(write *step) int {
		score := relatedness(write.tool, s.main.tool) + 2*len(write.named())
		if write.tool.effect != Makes && slices.ContainsFunc(write.slots, (*slot).isChoice) {
			score += 3
		}
		return score
	}
	slices.SortStableFunc(writes, func(a, b *step) int { return promise(b) - promise(a) })
	return writes[:min(len(writes), maxStirrers)]
}

// cast gives each part in a write that made has not filled to one of the store's records, in turn.
func (s *sweep) cast(ctx context.Context, write *step, made copies) copies {
	for _, needed := range closure(append(write.needs(), write.named()...)...) {
		records := slices.DeleteFunc(slices.Clone(s.records[needed.tool]), func(record *step) bool {
			for _, taken := range made {
				if taken == record {
					return true
				}
			}
			return false
		})
		switch {
		case made[needed] != nil:
		case len(records) > 0 && slices.Contains(write.named(), needed):
			made[needed] = records[s.turn%len(records)]
			s.turn++
		case !needed.spoils && !s.repeatOnce(ctx, needed, made):
			return made
		}
	}
	return made
}

// repeatOnce is like repeat, but lets what the session has made already stand.
func (s *sweep) repeatOnce(ctx context.Context, model *step, made copies) bool {
	_, isDone := s.session.done[model]
	return isDone && model.tool.effect == Makes || s.repeat(ctx, model, made)
}

// stir puts records through the other writes, so that a read meets them closed, linked, moved and removed.
// It keeps the read after each write that changes its answer.
func (s *sweep) stir(ctx context.Context, read *step) {
	v, last, fresh := &view{tool: read.tool, variation: read.variation}, map[string]answer{}, 0
	v.pins = pins{}
	for _, each := range read.slots {
		if !each.refers {
			v.pins[each.place()] = each.candidate
		}
	}
	for _, write := range s.stirrers() {
		for _, state := range s.statesOf(write) {
			made, named := copies{}, write.named()
			// A change gets a record of its own, since it may undo another.
			if effect := write.tool.effect; effect == Removes || effect != Makes && fresh < maxStirredRecords {
				own := named[len(named)-1]
				if fresh++; !s.record(ctx, own, s.cast(ctx, own, made)) {
					continue
				}
			}
			planned := s.copyOf(write, state.given(write.variation), s.cast(ctx, write, made), state.choose)
			if _, worked := s.call(ctx, planned); !worked {
				continue
			}
			seen := s.look(ctx, v, s.session.touchedBy(planned, answer{})...)
			if seen == nil {
				continue
			}
			if was := last[s.keyOf(seen.step)]; !was.made || differ(was, seen.answer) {
				last[s.keyOf(seen.step)] = seen.answer
				s.keepLook(seen)
			}
		}
	}
}

// lacksQuery reports whether a read asks for no text.
func (s *step) lacksQuery() bool {
	return !slices.ContainsFunc(s.slots, func(each *slot) bool { return each.class == classQuery })
}

// statesOf returns a form of a change for each value of its first enum, such as a status. It is never empty.
func (s *sweep) statesOf(write *step) (states []pins) {
	slots := slices.Concat(write.slots, s.session.plan(write.tool, write.full()).slots)
	at := slices.IndexFunc(slots, func(each *slot) bool { return each.shape.get("enum").Len() > 1 })
	if at < 0 || !write.tool.risky && write.tool.effect == Makes {
		return []pins{nil}
	}
	for _, c := range choicesOf(slots[at]) {
		states = append(states, pins{slots[at].place(): c})
	}
	return states[max(len(states)-maxStates, 0):] // the first is often what a new record has
}

// sendOnRelated makes the main call on a record that has children, and relations in both directions.
func (s *sweep) sendOnRelated(ctx context.Context) {
	const mostTies = 8
	type tie struct{ write, part, subject *step }
	var ties []tie
	for _, write := range s.stirrers() {
		for _, part := range write.named() {
			at := slices.IndexFunc(s.main.named(), func(own *step) bool { return own.tool == part.tool })
			if write.tool.effect == Makes && at >= 0 && len(ties) < mostTies {
				ties = append(ties, tie{write, part, s.main.named()[at]})
			}
		}
	}
	if len(ties) == 0 {
		return
	}
	s.renewSubject(ctx)
	for _, t := range ties {
		if record := s.subject[t.subject]; record != nil {
			s.repeat(ctx, t.write, s.cast(ctx, t.write, copies{t.part: record}))
		}
	}
	s.show(ctx, s.copyOf(s.main, s.main.variation, s.subject, s.elsewhere.choose))
	s.subject = nil
}

// sendCrossed makes a call that relates two records of a kind the other way round, and then with one at both ends.
func (s *sweep) sendCrossed(ctx context.Context) {
	named := s.main.named()
	if len(named) != 2 || named[0].tool != named[1].tool {
		return
	}
	s.renewSubject(ctx)
	first, second := s.subject[named[0]], s.subject[named[1]]
	ends := [][2]*step{{first, second}, {second, first}, {first, first}}
	if s.main.tool.effect == Removes { // it would leave nothing for the others
		ends = ends[1:]
	}
	for _, pair := range ends {
		s.subject[named[0]], s.subject[named[1]] = pair[0], pair[1]
		s.show(ctx, s.copyOf(s.main, s.main.variation, s.subject, nil))
	}
	s.subject = nil
}
