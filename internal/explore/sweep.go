package explore

import (
	"context"
	"slices"
	"strings"
)

// The bounds on one tool's sweep: the calls that are tried, those that are kept, the refusals among those, and the
// pages of one list.
const (
	maxSweepCalls = 400
	maxSweepSteps = 320
	maxRefusals   = 6
	maxPages      = 30
)

// A sweep goes on in a rehearsal's session. It fills the store, sends the main call's tool each of its arguments with
// ordinary values, and reads the state around each write.
type sweep struct {
	*rehearsal
	session *trial
	end     func()
	// revivals counts the sessions that have replaced one which the server ended.
	revivals  int
	isHunting bool
	views     []*view
	// looks holds the reads that have been tried since the last write, by keyOf.
	looks map[string]*look
	// records are those that fill the store, by the tool that made them. Writes take them by turn.
	records map[*tool][]*step
	turn    int
	// refusals are the kinds of error that have been kept.
	refusals []string
	// elsewhere has other choices for a change that showed no effect, such as a move to where the record is.
	elsewhere pins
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

func (r *rehearsal) newSweep(t *trial, end func()) *sweep {
	return &sweep{
		rehearsal: r, session: t, end: end, looks: map[string]*look{}, records: map[*tool][]*step{},
		written: map[[2]string]int{}, rounds: map[*tool]int{},
	}
}

// run returns the calls that follow the probes. The read-backs are those that showed the main call's effect.
func (s *sweep) run(ctx context.Context, readBacks []*step) []*step {
	for _, made := range append(slices.Clone(s.setup), s.main) {
		s.count(made)
	}
	s.fill(ctx)
	effect := s.main.tool.effect
	if effect != Reads {
		s.findViews(ctx, readBacks)
	}
	if effect == Makes {
		for _, made := range s.records[s.main.tool] {
			s.readMade(ctx, made)
		}
	}
	base := s.sendExamples(ctx)
	if effect != Reads && effect != Makes && len(readBacks) == 0 && base == s.main {
		s.elsewhere = otherChoices(base)
		base = s.copyOf(base, base.variation, nil, s.elsewhere.choose)
	}
	if effect == Reads {
		base = s.widen(ctx, base)
		if len(s.shufflers) > 0 && !base.lacksQuery() {
			// No wide search may be kept, but in so small a store a filter alone can find one record, which has no order.
			s.vary(ctx, s.copyOf(base, base.lean(), nil, nil))
		}
		s.stir(ctx, base)
		s.show(ctx, s.copyOf(base, base.variation, nil, nil))
	}
	s.vary(ctx, base)
	if effect != Reads && effect != Makes {
		s.sendOnRelated(ctx)
		s.sendAfterRivals(ctx)
	}
	// These come last, since they are the likeliest to end the session.
	s.sendBounds(ctx, base)
	if effect != Reads {
		s.sendCrossed(ctx)
	}
	s.exceedDefault(ctx, base)
	s.sendNameInUse(ctx, readBacks)
	return s.steps
}

func (s *sweep) isFull() bool {
	return s.calls >= maxSweepCalls || len(s.steps) >= maxSweepSteps && !s.isHunting
}

// call makes a call, and keeps it if it works.
func (s *sweep) call(ctx context.Context, planned *step) (a answer, kept bool) {
	isFull := s.isFull()
	if s.calls++; isFull || planned.unsafe {
		return a, false
	}
	isRead := planned.tool.effect == Reads
	s.revive(ctx)
	pool, made := s.session.pool, s.session.made
	if a = s.runLimited(ctx, planned); !isRead {
		clear(s.looks)
	}
	if a.isFlawed && !s.isHunting { // nothing may rest on it
		delete(s.session.done, planned)
		s.session.pool, s.session.made = pool, made
		return a, false
	}
	if kept = !a.failed && (!isRead || isKeepable(a) && !s.restsOnChance(planned, a)); kept {
		s.steps = append(s.steps, planned)
		s.count(planned)
	}
	// What a read shows may come in another order next time, so later calls rest on it only if the recipe's do.
	if isRead && (!kept || !slices.ContainsFunc(s.setup, func(each *step) bool { return each.tool == planned.tool })) {
		s.session.pool, s.session.made = pool, made
	}
	return a, kept
}

// keepRefusal keeps a call that the server has refused in new words, if it does so again: a guard can be lost too.
func (s *sweep) keepRefusal(ctx context.Context, planned *step, a answer) {
	if s.bugsOnly || !a.failed || !isPlain(a) || len(s.refusals) == maxRefusals {
		return
	}
	said := a.text
	_, texts, _ := s.session.bind(planned) // it has just been sent
	for _, text := range texts {
		said = strings.ReplaceAll(said, text, "")
	}
	// Words with digits are left out, since they may be ids.
	words := slices.DeleteFunc(strings.Fields(said), func(word string) bool {
		return strings.ContainsAny(word, "0123456789")
	})
	if said = strings.Join(words, " "); slices.Contains(s.refusals, said) {
		return
	}
	if again, worked := s.call(ctx, planned); !worked && again.made && !differ(a, again) {
		s.refusals, s.steps = append(s.refusals, said), append(s.steps, planned)
	}
}

func (s *sweep) count(made *step) {
	for _, each := range made.slots {
		if made.tool.effect != Reads {
			s.written[[2]string{each.name, each.text}]++
		}
	}
}

// show makes a call to the main tool, with those that show what it did: reads of the state, or the next pages.
// It reports whether the call worked.
func (s *sweep) show(ctx context.Context, planned *step) (worked bool) {
	var a answer
	switch {
	case planned.tool.effect != Reads:
		a, worked = s.watchWrite(ctx, planned)
		s.isSpent = s.isSpent || worked
	case s.hasAsked(planned):
		return true
	default:
		if a, worked = s.call(ctx, planned); worked {
			s.turnPages(ctx, planned, a)
		}
	}
	s.keepRefusal(ctx, planned, a)
	return worked
}

// hasAsked reports whether the same read has been kept since the last write.
func (s *sweep) hasAsked(read *step) bool { return s.hasAskedBy(len(s.steps), read) }

// hasAskedBy is like hasAsked, when only so many steps had been kept.
func (s *sweep) hasAskedBy(steps int, read *step) bool {
	asked := s.keyOf(read)
	for _, earlier := range slices.Backward(s.steps[:steps]) {
		if earlier.tool.effect != Reads {
			break
		}
		if earlier.tool == read.tool && s.keyOf(earlier) == asked {
			return true
		}
	}
	return steps == 0 && s.keyOf(s.main) == asked
}

// send makes a call like the model. A write gets a new subject if it needs one that no other write has been at.
func (s *sweep) send(ctx context.Context, model *step, v variation, choose chooser) *step {
	effect := model.tool.effect
	relates := effect == Makes && len(model.named()) > 1 // a second relation of the same two may do nothing
	isDue := s.subject == nil || s.isSpent && (effect == Removes || relates)
	if isDue && effect != Reads && (effect != Makes || relates) {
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

// sendAfterRivals makes the main call after each write that it may undo, or that may forbid it.
func (s *sweep) sendAfterRivals(ctx context.Context) {
	for _, rival := range s.rivals() {
		s.renewSubject(ctx)
		if _, kept := s.call(ctx, s.copyOf(rival, rival.variation, s.subject, nil)); kept {
			s.show(ctx, s.copyOf(s.main, s.main.variation, s.subject, s.elsewhere.choose))
			s.subject = nil
		}
	}
}

// sendNameInUse makes a record that is known by the name it was given, and then another under the same name.
func (s *sweep) sendNameInUse(ctx context.Context, readBacks []*step) {
	isName := func(given *slot) bool {
		return given.invention != "" && given.class.identifies() && slices.ContainsFunc(readBacks, func(read *step) bool {
			return slices.ContainsFunc(read.references(), func(asked *slot) bool { return asked.text == given.text })
		})
	}
	at := slices.IndexFunc(s.main.slots, isName)
	hasText := slices.ContainsFunc(s.main.slots, func(each *slot) bool { return each.invention != "" && !isName(each) })
	if s.main.tool.effect != Makes || at < 0 || !hasText {
		return
	}
	first := s.copyOf(s.main, s.main.variation, nil, nil)
	if name := first.slotAt(s.main.slots[at].place()); name != nil {
		if _, kept := s.call(ctx, first); kept {
			s.show(ctx, s.copyOf(first, first.variation, nil, pins{name.place(): name.candidate}.choose))
		}
	}
}

// otherChoices pins each enum and boolean of a call to a value that it does not have.
func otherChoices(call *step) pins {
	others := pins{}
	for _, each := range call.slots {
		choices := choicesOf(each)
		if at := slices.IndexFunc(choices, func(c candidate) bool { return c.text != each.text }); at >= 0 {
			others[each.place()] = choices[at]
		}
	}
	return others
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

// vary sends the base call with one thing changed at a time, so that a difference in the answers has one cause,
// and then with several.
func (s *sweep) vary(ctx context.Context, base *step) {
	full := s.session.plan(base.tool, base.full())
	var telling []*slot
	for _, each := range full.slots {
		if slices.Contains(each.words, "cursor") { // only the server can give one
			continue
		}
		if best := s.varySlot(ctx, base, each.place()); best != nil {
			telling = append(telling, best)
		}
	}
	if !s.bugsOnly || base.tool.effect != Reads {
		s.combine(ctx, base, telling)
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
	short, long := s.session.plan(base.tool, base.variation), base.variation
	if long.isLong = len(s.shufflers) == 0; len(s.session.plan(base.tool, long).slots) > len(short.slots) {
		s.send(ctx, base, long, func(each *slot, candidates []candidate) (candidate, bool) {
			// The likeliest record may be the one that the main call has removed.
			isAdded := each.refers && base.slotAt(each.place()) == nil && base.tool.effect == Removes
			return s.ordinary(base.tool, each, candidates)[0], isAdded
		})
	}
}

// combine sends values that have worked alone all together. A read gets them in pairs too, neighbours first, such as
// a sort with its order, or a filter with a limit.
func (s *sweep) combine(ctx context.Context, base *step, values []*slot) {
	const mostPairs = 20
	send := func(some ...*slot) {
		p := pins{}
		for _, each := range some {
			p[each.place()] = each.candidate
		}
		s.send(ctx, base, p.given(base.variation), p.choose)
	}
	if base.tool.effect != Reads {
		// A write keeps its subject, and a text that it has written once may have to be unique.
		values = slices.DeleteFunc(values, func(each *slot) bool { return each.refers && base.slotAt(each.place()) != nil })
		v := base.variation
		for _, each := range values {
			v = v.giving(each.place())
		}
		if len(values) > 1 {
			s.send(ctx, base, v, func(each *slot, candidates []candidate) (candidate, bool) {
				isVaried := slices.ContainsFunc(values, func(other *slot) bool { return other.place() == each.place() })
				return s.ordinary(base.tool, each, candidates)[0], isVaried
			})
		}
		return
	}
	for gap, pairs := 1, 0; gap < len(values); gap++ {
		for n := 0; n+gap < len(values) && pairs < mostPairs; n, pairs = n+1, pairs+1 {
			send(values[n], values[n+gap])
		}
	}
	if len(values) > 2 {
		send(values...)
	}
}

// varySlot sends values for one parameter until enough have worked. It returns one of those, if there is any: for a
// read, the one that changes the answer and still shows the most.
func (s *sweep) varySlot(ctx context.Context, base *step, place string) (best *slot) {
	const mostRefusals = 3
	v, tried := base.variation, map[string]bool{}
	switch present := s.copyOf(base, v, s.subject, nil).slotAt(place); {
	case present == nil && base.tool.effect == Changes: // it goes alone, so that a read shows what became of the rest
		v = base.lean()
	case present != nil && !present.isChoice():
		tried[present.text] = true
	}
	v = v.giving(place)
	most := -1
	for worked, refused := 0, 0; !s.isFull(); {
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
			break
		}
		if !varied.isChoice() && (worked >= enoughValues(base.tool, varied) || refused >= mostRefusals) {
			break
		}
		// A new subject would not make a wrong reference right.
		if varied.refers && s.show(ctx, planned) || !varied.refers && s.send(ctx, base, v, choose) != nil {
			worked++
			if shown := s.narrowing(base, planned); shown > most {
				best, most = varied, shown
			}
		} else {
			refused++
		}
		tried[varied.text] = true
	}
	return best
}

// narrowing counts the records that a read has shown, or is 0 if it answered as the base call does.
func (s *sweep) narrowing(base, read *step) int {
	latest := func(call *step) answer {
		for _, made := range slices.Backward(s.steps) {
			if made.tool == call.tool && s.keyOf(made) == s.keyOf(call) {
				return s.session.done[made]
			}
		}
		return answer{}
	}
	if read.tool.effect != Reads || latest(base).text == latest(read).text {
		return 0
	}
	return len(s.session.recordsIn(latest(read)))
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
