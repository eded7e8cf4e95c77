package explore

import (
	"context"
	"maps"
	"slices"
)

const (
	// maxViews is how many reading tools watch a sweep's writes.
	maxViews = 10
	// maxChanged is how many reads are kept around one write just for having changed.
	maxChanged = 3
	// maxSweepBytes is the longest result that a sweep keeps.
	maxSweepBytes = 32 << 10
)

// pins are the values that the parameters at some places must have.
type pins map[string]candidate

func (p pins) choose(each *slot, _ []candidate) (candidate, bool) {
	c, isPinned := p[each.place()]
	return c, isPinned
}

// given returns a variation in which each pinned parameter is given.
func (p pins) given(v variation) variation {
	for place := range p {
		v = v.giving(place)
	}
	return v
}

// A view is a way to read the state, which can be aimed at any record.
type view struct {
	tool *tool
	variation
	pins pins
	// changes counts the writes whose effect it has been kept for.
	changes int
}

// A look is a read that is not part of the recipe unless it proves to show something.
type look struct {
	finding
	view *view
}

// isKeepable reports whether an answer fits its schema, and is text of a length that a suite can hold many of.
func isKeepable(a answer) bool {
	return a.Observation != nil && !a.isFlawed && len(a.Observation) <= maxSweepBytes &&
		!binaryBlock().Match(a.Observation)
}

// look aims a view at the records that some values name. It is nil if the read could not be kept.
func (s *sweep) look(ctx context.Context, v *view, at ...string) *look {
	read := s.session.planBy(v.tool, v.pins.given(v.variation), at, v.pins.choose)
	if read.unsafe || read.lacksReferent() {
		return nil
	}
	return s.lookAgain(ctx, &look{finding{step: read}, v})
}

// lookAgain makes an earlier look's read, unless it has been made since the last write.
func (s *sweep) lookAgain(ctx context.Context, earlier *look) *look {
	key := s.keyOf(earlier.step)
	if known, isKnown := s.looks[key]; isKnown {
		return known
	}
	read := *earlier.step
	read.isLook = true
	a := s.runLimited(ctx, &read)
	if s.looks[key] = nil; isKeepable(a) && !s.restsOnChance(&read, a) || s.isHunting && a.Observation != nil {
		s.looks[key] = &look{finding{step: &read, answer: a}, earlier.view}
	}
	return s.looks[key]
}

func (s *sweep) keyOf(call *step) string {
	arguments, _, _ := s.session.bind(call) // one that cannot be bound is never made
	return call.tool.Name + string(arguments)
}

// findViews takes the reads that showed the main call's effect, and others whose answers depend on the state.
func (s *sweep) findViews(ctx context.Context, readBacks []*step) {
	if s.main.tool.effect == Unknown && len(s.setup)+len(readBacks) == 0 { // it only computes
		return
	}
	readers := slices.Clone(readBacks)
	for _, reader := range s.likelyReaders() {
		readers = append(readers, s.best[reader].step)
	}
	for n, reader := range readers[:min(len(readers), 2*maxViews)] {
		if len(s.views) == maxViews || slices.ContainsFunc(s.views, func(v *view) bool { return v.tool == reader.tool }) {
			continue
		}
		v := &view{tool: reader.tool, variation: reader.lean()}
		seen := s.look(ctx, v)
		if seen == nil || seen.answer.failed || reader.shows != nil && s.session.shown(seen.answer) == nil {
			v.variation = reader.variation
			seen = s.look(ctx, v)
		}
		isMoved := seen != nil && differ(seen.answer, s.best[reader.tool].answer)
		if n < len(readBacks) || reader.shows != nil || isMoved {
			s.views = append(s.views, v)
			s.deepen(ctx, v, seen)
		}
	}
	clear(s.looks) // some are of forms that were only tried
}

// deepen pins the choices with which a view says the most, such as a level of detail, or archived records too.
func (s *sweep) deepen(ctx context.Context, v *view, fullest *look) {
	if fullest == nil || fullest.answer.failed {
		return
	}
	records := len(s.session.recordsIn(fullest.answer))
	for _, each := range s.session.plan(v.tool, v.full()).slots {
		for _, c := range choicesOf(each) {
			other := &view{tool: v.tool, variation: v.variation, pins: pins{}}
			maps.Copy(other.pins, v.pins)
			other.pins[each.place()] = c
			seen := s.look(ctx, other)
			if seen == nil || seen.answer.failed || len(s.session.recordsIn(seen.answer)) < records { // it is a filter
				break
			}
			// An answer that is only a little longer may just repeat the argument.
			if len(seen.answer.text) > len(fullest.answer.text)+2*len(each.name+c.text) {
				v.pins, fullest = other.pins, seen
			}
		}
	}
}

// choicesOf lists the values of an enum or a boolean.
func choicesOf(p *slot) []candidate {
	l := &shortlist{slot: p}
	for _, choice := range p.shape.get("enum").Items() {
		l.addJSON(weightStated, choice)
	}
	if len(l.all) == 0 && p.isChoice() {
		l.addTexts(weightStated, "true", "false")
	}
	return l.all
}

// lookAround aims every view at what a call names, and then at each further record that it refers to.
func (s *sweep) lookAround(ctx context.Context, call *step) (looks []*look) {
	aims := [][]string{s.session.touchedBy(call, s.session.done[call])}
	references := call.references()
	for _, each := range references[min(len(references), 1):min(len(references), 3)] {
		aims = append(aims, []string{each.text})
	}
	for _, at := range aims {
		for _, v := range s.views {
			if seen := s.look(ctx, v, at...); seen != nil && !seen.answer.failed && !slices.Contains(looks, seen) {
				looks = append(looks, seen)
			}
		}
	}
	return looks
}

// fullestOf returns the longest of the looks that were told one of some values, or nil.
func fullestOf(looks []*look, told []string) (fullest *look) {
	for _, seen := range looks {
		isAimed := slices.ContainsFunc(seen.step.slots, func(each *slot) bool {
			return each.refers && slices.Contains(told, each.text)
		})
		if isAimed && (fullest == nil || len(seen.answer.text) > len(fullest.answer.text)) {
			fullest = seen
		}
	}
	return fullest
}

// witnesses returns the looks that stand around a write even if it leaves them alone: the fullest of its record,
// the same of a bystander, and the one that shows the most records. Any may be nil.
func (s *sweep) witnesses(ctx context.Context, write *step, looks []*look) []*look {
	var widest, bystander *look
	most := 1
	for _, seen := range looks {
		if n := len(s.session.recordsIn(seen.answer)); n > most {
			widest, most = seen, n
		}
	}
	own := fullestOf(looks, s.session.touchedBy(write, answer{}))
	if named := write.named(); own != nil && len(named) > 0 && len(s.records[named[0].tool]) > 0 {
		other := s.records[named[0].tool][0]
		bystander = s.look(ctx, own.view, s.session.touchedBy(other, s.session.done[other])...)
	}
	return []*look{own, bystander, widest}
}

// watchWrite makes a write between reads, each the same before and after, so that their difference is its effect.
func (s *sweep) watchWrite(ctx context.Context, write *step) (a answer, worked bool) {
	if s.isFull() {
		return a, false
	}
	looks := s.lookAround(ctx, write)
	witnesses := slices.DeleteFunc(s.witnesses(ctx, write, looks), func(seen *look) bool { return seen == nil })
	at := len(s.steps)
	if a, worked = s.call(ctx, write); !worked {
		return a, false
	}
	keep := func(before, after *look) {
		if !s.hasAskedBy(at, before.step) {
			s.steps = slices.Insert(s.steps, at, before.step)
			at++
		}
		s.keepLook(after)
	}
	for _, before := range witnesses {
		if after := s.lookAgain(ctx, before); after != nil {
			keep(before, after)
		}
	}
	slices.SortStableFunc(looks, func(a, b *look) int { return a.view.changes - b.view.changes })
	changed := 0
	for _, before := range looks {
		if changed == maxChanged || slices.Contains(witnesses, before) {
			continue
		}
		if after := s.lookAgain(ctx, before); after != nil && differ(before.answer, after.answer) {
			keep(before, after)
			changed++
			before.view.changes++
		}
	}
	if write.tool.effect == Makes {
		s.readMade(ctx, write)
	}
	return a, true
}

// readMade reads a new record, which could not be read before it was made.
func (s *sweep) readMade(ctx context.Context, write *step) {
	var made []string
	for _, each := range s.session.made {
		if each.origin == write {
			made = append(made, each.text)
		}
	}
	looks := s.lookAround(ctx, write)
	own := fullestOf(looks, made)
	if own != nil {
		s.keepLook(own)
		return
	}
	if at := slices.IndexFunc(looks, func(seen *look) bool {
		return slices.ContainsFunc(made, func(text string) bool { return indexOfPhrase(seen.answer.text, text) >= 0 })
	}); at >= 0 {
		s.keepLook(looks[at])
	}
}

func (s *sweep) keepLook(seen *look) {
	if !s.hasAsked(seen.step) {
		s.steps = append(s.steps, seen.step)
	}
}
