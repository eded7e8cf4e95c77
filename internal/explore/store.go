package explore

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Three records of a kind show order, filters and pages. The bound on kinds keeps a skill's size apart from the
// number of the server's tools.
const (
	recordsOfAKind = 3
	maxKinds       = 4
	maxRivals      = 3
)

// copies maps calls to those that did the same for other records.
type copies map[*step]*step

// fill makes records of each kind that bears on the main call. The last of each has parents of its own.
func (s *sweep) fill(ctx context.Context) {
	makers := s.makers()
	for _, needed := range closure(makers...) {
		if _, isDone := s.session.done[needed]; !isDone && !needed.spoils {
			s.call(ctx, needed)
		}
	}
	for round := range recordsOfAKind {
		made := copies{}
		for _, maker := range makers {
			own := copies{}
			if round == recordsOfAKind-1 || !s.record(ctx, maker, own) {
				if own = made; !s.record(ctx, maker, made) {
					continue
				}
			}
			s.records[maker.tool] = append(s.records[maker.tool], own[maker])
		}
	}
}

// makers returns a working call for each kind of record that the main call makes, names or may show, parents first.
func (r *rehearsal) makers() (makers []*step) {
	own := append(slices.Clone(r.setup), r.main)
	names := func(called *tool, maker *step) bool {
		return called != maker.tool && slices.ContainsFunc(parameterNames(called.schema), func(name string) bool {
			nouns := newLabel(name, nil).nouns
			return shared(nouns, maker.tool.subject) > 0 && !r.isMadeElsewhere(maker.tool, nouns)
		})
	}
	add := func(among []*step, bears func(*step) bool) {
		for _, s := range among {
			isKnown := slices.ContainsFunc(makers, func(maker *step) bool { return maker.tool == s.tool })
			if s.tool.effect == Makes && !isKnown && len(makers) < maxKinds && bears(s) {
				makers = append(makers, s)
			}
		}
	}
	add([]*step{r.main}, func(*step) bool { return true })
	add(r.setup, func(*step) bool { return true })
	if len(makers) == 0 {
		add(r.history, func(s *step) bool { return shared(s.tool.subject, r.main.tool.subject) > 0 })
	}
	if len(makers) == 0 && r.main.tool.effect == Reads && len(r.main.references()) == 0 { // it may sum up the whole store
		add(r.history, func(s *step) bool { return len(s.needs()) == 0 && !s.spoils })
	}
	isParent := func(s *step) bool {
		return slices.ContainsFunc(slices.Concat(own, makers), func(child *step) bool { return names(child.tool, s) })
	}
	add(r.history, isParent)
	add(r.history, isParent)                                                // and the parents' parents
	if effect := r.main.tool.effect; effect == Reads || effect == Removes { // these show or take a record's children
		add(r.history, func(s *step) bool {
			return slices.ContainsFunc(s.needs(), func(parent *step) bool { return slices.Contains(r.setup, parent) })
		})
	}
	slices.SortStableFunc(makers, func(a, b *step) int { return a.order - b.order })
	isRoot := func(s *step) bool { return len(s.needs()) == 0 && isParent(s) }
	return slices.Concat(slices.DeleteFunc(slices.Clone(makers), func(s *step) bool { return !isRoot(s) }),
		slices.DeleteFunc(slices.Clone(makers), isRoot))
}

// rivals lists other tools' writes to what the main call works on, such as the closing that a reopening needs.
func (r *rehearsal) rivals() (rivals []*step) {
	if effect := r.main.tool.effect; !r.hasKnownState || effect == Makes || effect == Reads {
		return nil
	}
	for _, s := range r.history {
		isWrite := s.tool.effect != Makes && s.tool.effect != Reads && s.tool != r.main.tool
		if isWrite && shared(s.tool.subject, r.main.tool.subject) > 0 && commonValues(s, r.main) > 1 {
			rivals = append(rivals, s)
		}
	}
	promise := func(s *step) int { return relatedness(s.tool, r.main.tool) + 2*int(s.tool.effect) }
	slices.SortStableFunc(rivals, func(a, b *step) int { return promise(b) - promise(a) })
	return rivals[:min(len(rivals), maxRivals)]
}

// renewSubject makes the main call's set-up again, with new records.
func (s *sweep) renewSubject(ctx context.Context) {
	s.subject, s.isSpent = copies{}, false
	for _, model := range s.setup {
		if model.tool.effect == Makes && !s.isBare {
			s.record(ctx, model, s.subject)
		} else {
			s.repeat(ctx, model, s.subject)
		}
	}
}

// repeat makes a call again, for the records that stand in for its own.
func (s *sweep) repeat(ctx context.Context, model *step, made copies) bool {
	planned := s.copyOf(model, model.variation, made, nil)
	_, kept := s.call(ctx, planned)
	if kept {
		made[model] = planned
	}
	return kept
}

// record makes a record that differs from the others in each field, with every optional one that the server takes.
func (s *sweep) record(ctx context.Context, model *step, made copies) bool {
	const tries = 6
	round := s.rounds[model.tool]
	s.rounds[model.tool]++
	v := model.full()
	v.example, v.isLong = noExample, round == 1 && len(s.shufflers) == 0
	taken := map[[2]string]bool{} // the items of a list differ
	wantsWhole := false
	choose := func(each *slot, candidates []candidate) (candidate, bool) {
		if old := model.slotAt(each.place()); old != nil && (old.refers || old.origin != nil && old.invention == "") {
			return candidate{}, false
		}
		values := s.leastWritten(each, plausible(each, candidates))
		isFree := func(c candidate) bool { return !taken[[2]string{each.name, c.text}] }
		c := values[max(0, slices.IndexFunc(values, isFree))]
		taken[[2]string{each.name, c.text}] = true
		if round%recordsOfAKind != 1 && (!each.isNumber() || !wantsWhole) {
			c = each.spiced(c)
		}
		return c, true
	}
	for range tries {
		clear(taken)
		planned := s.copyOf(model, v, made, choose)
		dropped := planned.optionsWith(func(each *slot) bool { return each.refers && each.weight < weightMentioned })
		if len(dropped) == 0 {
			a, kept := s.call(ctx, planned)
			if kept {
				made[model] = planned
				return true
			}
			if !wantsWhole && slices.ContainsFunc(planned.slots, hasFraction) { // a schema may say number for a count
				wantsWhole = true
				continue
			}
			c := newComplaint(planned, proseOf(a.text))
			dropped = planned.optionsWith(func(each *slot) bool { return c.blames(fork{name: each.name, slot: each}) })
		}
		if len(dropped) == 0 { // the server does not say which it is
			dropped = planned.options[len(planned.options)/2:]
		}
		if len(dropped) == 0 {
			break
		}
		for _, place := range dropped {
			v = v.with(place+"?", -1)
		}
	}
	return s.repeat(ctx, model, made)
}

func hasFraction(s *slot) bool { return s.isNumber() && strings.Contains(s.text, ".") }

// optionsWith returns the places of the innermost optional parameters that hold a slot of some kind.
func (s *step) optionsWith(is func(*slot) bool) (places []string) {
	for _, each := range s.slots {
		for _, place := range slices.Backward(s.options) {
			if isWithin(each.place(), place) && is(each) {
				places = append(places, place)
				break
			}
		}
	}
	return places
}

func isWithin(place, outer string) bool { return strings.HasPrefix(place+"/", outer+"/") }

func (s *step) slotAt(place string) *slot {
	if at := slices.IndexFunc(s.slots, func(each *slot) bool { return each.place() == place }); at >= 0 {
		return s.slots[at]
	}
	return nil
}

// unpinned gives the parameters at a place their likeliest values, whatever the model had there.
func unpinned(place string) chooser {
	return func(each *slot, candidates []candidate) (candidate, bool) {
		return candidates[0], isWithin(each.place(), place)
	}
}

// copyOf plans a call with the model's values, but for those that are chosen and those that must be new.
// Where the model names what a call made, the copy names what that call's copy made.
func (s *sweep) copyOf(model *step, v variation, made copies, choose chooser) *step {
	return s.session.planBy(model.tool, v, nil, func(each *slot, candidates []candidate) (candidate, bool) {
		if each.confirms() {
			return candidate{}, false
		}
		if choose != nil {
			if c, isChosen := choose(each, candidates); isChosen {
				return c, true
			}
		}
		old := model.slotAt(each.place())
		if each.quotes(model.tool) && candidates[0].weight >= weightRepeated && (old == nil || !old.isSeed) {
			return candidates[0], true // the copy's record has its own text
		}
		if old == nil || old.invention != "" && model.tool.effect != Reads || old.isSeed && v.example != model.example {
			return candidate{}, false
		}
		c := old.candidate
		if twin := made[old.origin]; twin != nil {
			if counterpart, exists := s.session.counterpart(old.value, twin); exists {
				c = each.holding(counterpart)
			}
		}
		// A removal says what it takes away in the words in which that was made, such as a relation's type.
		for _, maker := range s.setup {
			if twin := made[maker]; twin != nil && old.origin == nil && model.tool.effect == Removes {
				if given := maker.slotAt(each.place()); given != nil && given.text == old.text {
					c = cmp.Or(twin.slotAt(each.place()), old).candidate
				}
			}
		}
		_, isDone := s.session.done[c.origin]
		return c, isDone || c.source == nil
	})
}

// counterpart returns what stands in a copy of a call where a value stood in the call that it came from.
func (t *trial) counterpart(v value, twin *step) (value, bool) {
	if v.source == nil {
		for _, given := range v.origin.slots {
			if other := twin.slotAt(given.place()); given.text == v.text && other != nil {
				v.text, v.origin = other.text, twin
				return v, true
			}
		}
		return v, false
	}
	before := t.done[v.origin].sightings
	for _, seen := range slices.Backward(t.done[twin].sightings) {
		isOld := slices.ContainsFunc(before, func(old sighting) bool { return old.text == seen.text })
		if twin.tool.effect == Reads && seen.source.Name == v.source.Name && !isOld ||
			twin.tool.effect != Reads && *seen.source == *v.source {
			return seen.value, true
		}
	}
	return v, false
}

// holding returns a value as a candidate of the parameter's type.
func (p parameter) holding(v value) candidate {
	c := candidate{value: v, json: jsondoc.Quote(v.text), weight: weightJustMade}
	if parsed, err := jsondoc.Parse([]byte(v.text)); err == nil && p.isNumber() {
		c.json = parsed.Raw()
	}
	return c
}
