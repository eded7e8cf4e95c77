package explore

import (
	"context"
	"slices"
	"strings"
)

// The bounds on one tool's sweep: the calls that are tried, those that are kept, and the pages of one list.
const (
	maxSweepCalls = 320
	maxSweepSteps = 160
	maxPages      = 30
)

// A sweep goes on in a rehearsal's session. It fills the store, sends the main call's tool each of its arguments with
// ordinary values, and reads the state after each write. Only calls that work are kept, since a refused guess says
// nothing of the server.
type sweep struct {
	*rehearsal
	session *trial
	// readers are the reads that show the state.
	readers []*step
	// subject is a copy of the main call's set-up, for writes to work on. It is spent once one has.
	subject copies
	isSpent bool
	// isBare is set if the main call does not work on records that have their optional fields.
	isBare bool
	// written counts how often each parameter has been given each value, and rounds the records of each tool.
	written map[[2]string]int
	rounds  map[*tool]int
	calls   int
	steps   []*step
}

// sweep returns the calls that follow the probes. The readers are those that showed the main call's effect.
func (r *rehearsal) sweep(ctx context.Context, t *trial, readers []*step) []*step {
	s := &sweep{rehearsal: r, session: t, readers: readers, written: map[[2]string]int{}, rounds: map[*tool]int{}}
	for _, made := range append(slices.Clone(r.setup), r.main) {
		s.count(made)
	}
	isUnseen := len(readers) == 0
	if isUnseen {
		likely := slices.DeleteFunc(r.likelyReaders(), func(reader *tool) bool {
			return r.best[reader].step.shows == nil || r.main.tool.effect == Unknown && len(r.setup) == 0
		})
		for _, reader := range likely[:min(len(likely), maxReadBacks)] {
			s.readers = append(s.readers, r.best[reader].step)
		}
	}
	s.fill(ctx)
	base := s.sendExamples(ctx)
	if isUnseen {
		s.sendAfterRivals(ctx)
	}
	if base.tool.effect == Reads {
		base = s.widen(ctx, base)
	}
	s.vary(ctx, base)
	return s.steps
}

// call makes a call, and keeps it if it works.
func (s *sweep) call(ctx context.Context, planned *step) (a answer, kept bool) {
	if s.calls++; s.calls > maxSweepCalls || len(s.steps) >= maxSweepSteps || planned.unsafe {
		return a, false
	}
	isRead := planned.tool.effect == Reads
	pool, made := s.session.pool, s.session.made
	a = s.runLimited(ctx, s.session, planned)
	if kept = !a.failed && (!isRead || isPlain(a) && !s.restsOnChance(planned, a)); kept {
		s.steps = append(s.steps, planned)
		s.count(planned)
	}
	// What a read shows may come in another order next time, so later calls rest on it only if the recipe's do.
	if isRead && (!kept || !slices.ContainsFunc(s.setup, func(each *step) bool { return each.tool == planned.tool })) {
		s.session.pool, s.session.made = pool, made
	}
	return a, kept
}

func (s *sweep) count(made *step) {
	for _, each := range made.slots {
		if made.tool.effect != Reads {
			s.written[[2]string{each.name, each.text}]++
		}
	}
}

// show makes a call to the main tool, and then those that show what it did: reads of the state, or the next pages.
func (s *sweep) show(ctx context.Context, planned *step) bool {
	if planned.tool.effect == Reads && s.hasAsked(planned) {
		return true
	}
	a, kept := s.call(ctx, planned)
	switch {
	case !kept:
	case planned.tool.effect == Reads:
		s.turnPages(ctx, planned, a)
	default:
		s.isSpent = true
		s.readAfter(ctx, planned)
	}
	return kept
}

// readAfter reads the state of what a write has touched.
func (s *sweep) readAfter(ctx context.Context, write *step) {
	touched := s.session.touchedBy(write, s.session.done[write])
	for _, reader := range s.readers {
		for _, v := range []variation{reader.lean(), reader.variation} {
			aimed := s.session.plan(reader.tool, v, touched...)
			if aimed.lacksReferent() || s.hasAsked(aimed) {
				break
			}
			if a, _ := s.call(ctx, aimed); s.session.shown(a) != nil {
				break
			}
		}
	}
}

// hasAsked reports whether the same read has been made since the last write.
func (s *sweep) hasAsked(read *step) bool {
	asked, _, _ := s.session.bind(read) // one that cannot be bound is like no other
	for _, earlier := range slices.Backward(s.steps) {
		if earlier.tool.effect != Reads {
			break
		}
		if earlier.tool == read.tool && string(s.session.done[earlier].arguments) == string(asked) {
			return true
		}
	}
	return len(s.steps) == 0 && string(s.session.done[s.main].arguments) == string(asked)
}

// send makes a call like the model. A write gets a new subject if it needs one that no other write has been at.
func (s *sweep) send(ctx context.Context, model *step, v variation, choose chooser) *step {
	effect := model.tool.effect
	if effect != Reads && effect != Makes && (s.subject == nil || s.isSpent && effect == Removes) {
		s.renewSubject(ctx)
	}
	planned := s.copyOf(model, v, s.subject, choose)
	if s.show(ctx, planned) {
		return planned
	}
	if effect == Reads || !s.isSpent || len(s.setup) == 0 {
		return nil
	}
	s.renewSubject(ctx)
	if planned = s.copyOf(model, v, s.subject, choose); s.show(ctx, planned) {
		return planned
	}
	return nil
}

// sendExamples makes the main call on the full store, then a call for each of the tool's other seeds, and one with
// none. It returns the call to be varied.
func (s *sweep) sendExamples(ctx context.Context) (base *step) {
	base = s.main
	if t := base.tool; t.effect != Makes && (len(s.steps) > 0 || t.effect == Reads) {
		if s.isBare = s.send(ctx, base, base.variation, nil) == nil; s.isBare {
			s.subject = nil
		}
	}
	for _, v := range s.seeds.variations(base.tool) {
		if v.example == s.main.example {
			continue
		}
		if sent := s.send(ctx, &step{tool: base.tool}, v, nil); sent != nil && v.example == noExample {
			base = sent
		}
	}
	return base
}

// sendAfterRivals makes the main call after each write that it may undo, since it changed nothing by itself.
func (s *sweep) sendAfterRivals(ctx context.Context) {
	for _, rival := range s.rivals() {
		s.renewSubject(ctx)
		if _, kept := s.call(ctx, s.copyOf(rival, rival.variation, s.subject, nil)); kept {
			s.show(ctx, s.copyOf(s.main, s.main.variation, s.subject, nil))
			s.subject = nil
		}
	}
}

// lean returns the step's variation without the optional parameters that no error or seed asked for.
func (s *step) lean() variation {
	v := s.variation
	for _, each := range s.slots {
		if option := each.place() + "?"; v.choice[option] == 0 && len(each.path) == 1 {
			v = v.with(option, -1)
		}
	}
	return v
}

// widen returns a form of a search that finds more records, so that filters and limits have something to work on.
func (s *sweep) widen(ctx context.Context, search *step) *step {
	common := func(each *slot, _ []candidate) (candidate, bool) {
		return each.holding(value{text: sharedWord}), each.class == classQuery
	}
	forms := []*step{s.copyOf(search, search.lean(), nil, nil), s.copyOf(search, search.variation, nil, common)}
	for _, wider := range forms {
		if search.shows != nil && s.show(ctx, wider) && s.session.shown(s.session.done[wider]) != nil {
			return wider
		}
	}
	return search
}

// vary sends the base call with one thing changed at a time, so that a difference in the answers has one cause.
func (s *sweep) vary(ctx context.Context, base *step) {
	full := s.session.plan(base.tool, base.full())
	numbers, seen := base.variation, 0
	for _, each := range full.slots {
		if !slices.Contains(each.words, "cursor") { // only the server can give one
			s.varySlot(ctx, base, each.place())
		}
		if each.isNumber() && !each.refers {
			numbers, seen = numbers.giving(each.place()), seen+1
		}
	}
	for _, place := range full.options {
		if !slices.ContainsFunc(full.slots, func(each *slot) bool { return isWithin(each.place(), place) }) {
			s.send(ctx, base, base.giving(place), nil)
		}
	}
	for _, f := range full.forks {
		if place, isAlternative := strings.CutSuffix(f.place, "|"); isAlternative {
			for n := 1; n <= f.left; n++ {
				s.send(ctx, base, base.giving(place).with(f.place, base.choice[f.place]+n), unpinned(place))
			}
		}
	}
	if seen > 1 && base.tool.effect == Reads { // such as a limit with an offset
		s.send(ctx, base, numbers, func(each *slot, candidates []candidate) (candidate, bool) {
			return s.ordinary(base.tool, each, candidates)[0], each.isNumber() && !each.refers
		})
	}
	short, long := s.session.plan(base.tool, base.variation), base.variation
	if long.isLong = len(s.shufflers) == 0; len(s.session.plan(base.tool, long).slots) > len(short.slots) {
		s.send(ctx, base, long, nil)
	}
}

// varySlot sends values for one parameter until enough have worked.
func (s *sweep) varySlot(ctx context.Context, base *step, place string) {
	const mostRefusals = 3
	v, tried := base.variation, map[string]bool{}
	switch present := s.copyOf(base, v, s.subject, nil).slotAt(place); {
	case present == nil && base.tool.effect == Changes: // it goes alone, so that a read shows what became of the rest
		v = base.lean()
	case present != nil && !present.isChoice():
		tried[present.text] = true
	}
	v = v.giving(place)
	for worked, refused := 0, 0; s.calls < maxSweepCalls; {
		var varied *slot
		choose := func(each *slot, candidates []candidate) (candidate, bool) {
			if each.place() != place {
				return candidate{}, false
			}
			for _, c := range s.ordinary(base.tool, each, candidates) {
				if !tried[c.text] {
					varied = each
					return c, true
				}
			}
			return candidate{}, false
		}
		planned := s.copyOf(base, v, s.subject, choose)
		if varied == nil {
			return
		}
		if !varied.isChoice() && (worked >= enoughValues(base.tool, varied) || refused >= mostRefusals) {
			return
		}
		// A new subject would not make a wrong reference right.
		if varied.refers && s.show(ctx, planned) || !varied.refers && s.send(ctx, base, v, choose) != nil {
			worked++
		} else {
			refused++
		}
		tried[varied.text] = true
	}
}

// turnPages follows the cursor in a read's answer to the end of the list.
func (s *sweep) turnPages(ctx context.Context, read *step, a answer) {
	parameters := s.session.plan(read.tool, read.full()).slots
	for range maxPages {
		place, cursor := cursorIn(a, parameters)
		if place == "" {
			return
		}
		read = s.copyOf(read, read.giving(place), nil, func(each *slot, _ []candidate) (candidate, bool) {
			return each.holding(cursor), each.place() == place
		})
		if s.hasAsked(read) {
			return
		}
		page, kept := s.call(ctx, read)
		if a = page; !kept {
			return
		}
	}
}

// cursorIn returns the value by which an answer leads on, and the place of the parameter that takes it.
func cursorIn(a answer, parameters []*slot) (place string, cursor value) {
	leadsOn := vocabulary(Words("next cursor continuation"))
	for _, seen := range a.sightings {
		if !leadsOn.hasAny(seen.words) || strings.Contains(string(a.arguments), `"`+seen.text+`"`) ||
			slices.ContainsFunc(seen.words, func(word string) bool { return strings.HasPrefix(word, "prev") }) {
			continue
		}
		for _, p := range parameters {
			if len(without(p.words, seen.words, Words("after"))) == 0 || leadsOn.hasAny(p.words) {
				return p.place(), seen.value
			}
		}
	}
	return "", value{}
}
