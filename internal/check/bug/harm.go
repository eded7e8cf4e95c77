package bug

// What each kind needs in order to show:
//
//	same_source_and_target  make a thing, read, move or rename or copy it onto itself, read.
//	refusal_changed_state   read, a write that is refused though it has a new text or names a thing, read.
//	bystander_changed       make two things with one tool, read both in a list or the second alone, write to the first,
//	                        read.
//	update_wipes_fields     make a thing with its optional texts, read, update one field only, read.
//	names_collide           make two things with one tool under different names, then read the first by its name or id.
//	                        A list before and after the second does as well.

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

var destinations = vocabulary{"target", "destination", "dest", "dst", "to", "new", "into"}

// isOntoItself reports whether every destination that a call names is also its source.
func (s *step) isOntoItself() (is bool) {
	for _, to := range s.arguments {
		if destinations.meets(to.terms) && !to.isChoice() {
			if is = slices.ContainsFunc(s.arguments, func(from argument) bool {
				return from.value == to.value && !destinations.meets(from.terms) && !s.renamesOther(from, to) &&
					(!isInteger(to.value) || from.last() == to.last() || len(to.terms) == 1)
			}); !is {
				return false
			}
		}
	}
	return is
}

// renamesOther reports whether a new name is for something else than an argument: for a sheet, say, and not its file.
func (s *step) renamesOther(from, to argument) bool {
	isThing := func(a argument) bool { return s.nouns.meets(a.terms) && !destinations.meets(a.terms) && !a.isID() }
	return to.last() == "name" && from.last() != "name" && !isThing(from) && slices.ContainsFunc(s.arguments, isThing)
}

func selfTargetLoses(w *write) *Bug {
	if w.does != moves || !w.isOntoItself() {
		return nil
	}
	const why = ", as source and target are the same"
	for _, p := range w.pairs {
		// What is moved may enter a list of the latest, and push another out.
		isWindow := slices.ContainsFunc(p.changes, func(c effect.Change) bool { return c.Kind != effect.Removed })
		for _, m := range p.lost() {
			if !isWindow || w.target != nil && (p.after.target == w.target || m.owner == w.target) {
				return w.accuse(SelfTargetLoses, m.String()+" to stay"+why, p.gone(), m.by, w.origin(), p.before, p.after)
			}
		}
		if p.broke() {
			return w.accuse(SelfTargetLoses, "nothing to be lost"+why, p.gone(), p.before, p.after)
		}
		if c, ok := p.shifted(w); ok {
			return w.accuse(SelfTargetLoses, c.Field+" to stay "+c.From+why, p.after.Tool+" shows "+c.To, p.before, p.after)
		}
	}
	return nil
}

// refusalChanged wants a change that has to do with the session's own data, since a server may count its refusals.
func refusalChanged(w *write) *Bug {
	if !w.Failed {
		return nil
	}
	for _, p := range w.pairs {
		if seen, by := w.trace(p); seen != "" {
			return w.accuse(RefusalChanged, "a refused call to change nothing", seen, by, p.before, p.after)
		}
	}
	return nil
}

// trace says what a write left in a read, and returns any earlier write that this rests on.
func (w *write) trace(p pair) (seen string, by *step) {
	if lost := p.lost(); len(lost) > 0 {
		return fmt.Sprintf("%s no longer shows %s", p.after.Tool, lost[0]), lost[0].by
	}
	if p.broke() && p.after.target != nil {
		return p.gone(), p.after.target.maker
	}
	for _, a := range w.arguments {
		isSet := slices.ContainsFunc(p.changes, func(c effect.Change) bool { return c.To == a.value && a.names(c.Field) })
		if isSet || a.isText() && !w.wasTold(a.value) && p.gained(a.value) {
			return fmt.Sprintf("%s now shows %s", p.after.Tool, w.describe(a)), nil
		}
	}
	if c, ok := p.shifted(w); ok {
		return p.went(c), nil
	}
	return "", nil
}

// describe names an argument with its value, unless the server chose that, as it may differ in the next run.
func (s *step) describe(a argument) string {
	switch {
	case a.isID() || s.known.things[a.value] != nil && s.known.told[a.value] != nil && hasDigit(a.value) && a.isText():
		return "the given " + a.name
	case a.kind == jsondoc.String:
		return a.name + " " + quote(a.value)
	}
	return a.name + " " + a.value
}

func bystanderChanged(w *write) *Bug {
	if w.Failed || w.target == nil || w.does == creates {
		return nil
	}
	var tied map[*thing]bool
	isBystander := func(p pair, m *mark) bool {
		b := m.owner
		if b == nil || b == w.target || b.maker.Tool != w.target.maker.Tool || !m.isOwn(w.step) {
			return false
		}
		// A read of the bystander must not rest on the target, and a list must be one that showed both.
		if showsTarget := p.before.markOf(w.target) != nil; !p.before.asksOnlyFor(b) ||
			showsTarget != (len(p.before.arguments) == 0) {
			return false
		}
		if tied == nil {
			tied = w.tied()
		}
		return !tied[b] && !tied[nil] && !w.isAbove(b)
	}
	for _, p := range w.pairs {
		isWindow := slices.ContainsFunc(p.after.shown,
			func(m *mark) bool { return p.before.holder[m] == nil && m.by != w.step })
		for _, m := range p.lost() {
			if !isWindow && isBystander(p, m) {
				return w.accuse(BystanderChanged, fmt.Sprintf("%s to stay, as the call names something else", m), p.gone(),
					m.by, m.owner.maker, w.target.maker, p.before, p.after)
			}
		}
		for _, m := range p.after.shown[:min(len(p.after.shown), mostCompared)] {
			if a, ok := w.spilled(p, m); ok && isBystander(p, m) {
				return w.accuse(BystanderChanged, fmt.Sprintf("no change to the one with %s, as the call names another", m),
					fmt.Sprintf("%s shows it with %s", p.after.Tool, w.describe(a)),
					m.by, m.owner.maker, w.target.maker, p.before, p.after)
			}
		}
	}
	return nil
}

// spilled returns an argument that has become the value of its field beside a mark.
func (w *write) spilled(p pair, m *mark) (argument, bool) {
	for _, c := range p.changes[:min(len(p.changes), mostCompared)] {
		for _, a := range w.arguments {
			if c.To == a.value && c.After == p.after.holder[m] && c.Before == p.before.holder[m] && a.names(c.Field) &&
				!a.isID() {
				return a, true
			}
		}
	}
	return argument{}, false
}

// tied returns the things that a write names, and those that earlier writes named together with one of them, since a
// change may rightly carry over to these. It has nil if they are too many to follow.
func (w *write) tied() map[*thing]bool {
	tied := map[*thing]bool{}
	var queue []*thing
	add := func(s *step) {
		for _, a := range s.arguments {
			named := []*thing{s.known.thingNamed(s, a)}
			if named[0] == nil && a.isID() { // a number that may be of any sort
				named = s.known.things[a.value]
			}
			for _, t := range append(slices.Clip(named[:min(len(named), mostCompared)]), s.made) {
				isParent := s.made != nil && t != s.made && s.made.maker.does == creates && s.made == w.target
				if t != nil && !tied[t] && !isParent && (t.maker.Edge < w.Edge) {
					tied[t], queue = true, append(queue, t)
				}
			}
		}
	}
	tied[w.target], queue = true, []*thing{w.target}
	for _, a := range w.arguments { // what holds the target, such as its list, does not tie its other members
		if t := w.known.thingNamed(w.step, a); t != nil && !w.target.maker.sends(a.value) && !tied[t] {
			tied[t], queue = true, append(queue, t)
		}
	}
	for steps := 0; len(queue) > 0; queue = queue[1:] {
		for _, value := range queue[0].keys() {
			for _, s := range w.known.senders[value] {
				if steps++; steps > mostCompared*mostCompared {
					return map[*thing]bool{nil: true}
				}
				if s.Edge < w.Edge && s != queue[0].maker && slices.ContainsFunc(s.arguments, func(a argument) bool {
					return a.value == value && (!isInteger(value) || a.isID() || s.known.thingNamed(s, a) != nil)
				}) {
					add(s)
				}
			}
		}
	}
	return tied
}

// keys lists the values by which a thing may be named.
func (t *thing) keys() []string {
	keys := []string{t.handle}
	for _, a := range t.maker.arguments {
		if named := t.maker.known.things[a.value]; len(named) > 0 && named[0] == t && (a.isKey() || a.isRequired) {
			keys = append(keys, a.value)
		}
	}
	return keys
}

// isAbove reports whether a thing was made under the write's key, as a file is under its folder.
func (w *write) isAbove(t *thing) bool {
	return slices.ContainsFunc(t.maker.arguments, func(a argument) bool {
		return strings.HasPrefix(a.value, strings.TrimSuffix(w.key.value, "/")+"/")
	})
}

var (
	replacing = vocabulary{"replace", "replacing", "replaced", "overwrite", "overwritten", "cleared", "reset", "removed",
		"put"}
	sparing = vocabulary{"only", "partial", "unchanged", "kept", "keep"}
)

func updateWipes(w *write) *Bug {
	if w.Failed || !w.changesWhole() || w.does != updates || w.mayReplace() {
		return nil
	}
	for _, p := range w.pairs {
		if p.after.Failed || p.after.markOf(w.target) == nil && (p.after.target != w.target || p.after.does == lists) {
			continue
		}
		for _, m := range p.lost() {
			if m.owner == w.target && w.earlier[m.name].by == m.by && w.omits(m.argument) && !w.overwrote(p, m) &&
				!p.cutShort(m) {
				return w.accuse(UpdateWipes, fmt.Sprintf("%s to stay, as the update leaves it out", m), p.gone(),
					m.by, w.target.maker, p.before, p.after)
			}
		}
		if old, ok := w.emptied(p); ok {
			return w.accuse(UpdateWipes, w.describe(old.argument)+" to stay, as the update leaves it out", p.gone(),
				old.by, w.target.maker, p.before, p.after)
		}
	}
	return nil
}

// cutShort reports whether a mark may only have been pushed out of a preview.
func (p pair) cutShort(m *mark) bool {
	opening := strings.Join(m.words[:min(len(m.words), 2)], " ")
	return len(m.words) > 3 && p.after.count(opening) >= p.before.count(opening) ||
		slices.ContainsFunc(p.before.holder[m].Fields, func(f effect.Field) bool {
			return (vocabulary{"preview", "snippet", "excerpt"}).meets(terms(f.Name)) && strings.Contains(f.Value, m.words[0])
		})
}

// mayReplace reports whether the tool or the call says that it replaces the whole.
func (w *write) mayReplace() bool {
	return replacing.meets(w.description) && !sparing.meets(w.description) ||
		slices.ContainsFunc(w.arguments, func(a argument) bool {
			return a.isChoice() && (a.terms.has("merge") || replacing.meets(a.terms) || replacing.meets(terms(a.value)))
		})
}

// omits reports whether a write could have set a field and does not, not even by a default or under a longer name.
func (w *write) omits(field argument) bool {
	schema := w.property(field.name)
	fallback, described := schema.Get("default"), terms(schema.Get("description").Text())
	saysItClears := vocabulary{"omit", "omitted"}.meets(described) && replacing.meets(described)
	return schema.Exists() && !w.Arguments.Get(field.name).Exists() && !saysItClears &&
		(!fallback.Exists() || fallback.Kind() == jsondoc.Null || fallback.Is("")) &&
		!slices.ContainsFunc(w.arguments, func(a argument) bool { return !a.isID() && a.terms.covers(field.terms) })
}

// overwrote reports whether a mark gave way to something that the write sent, or was edited by it.
func (w *write) overwrote(p pair, m *mark) bool {
	return slices.ContainsFunc(w.arguments, func(a argument) bool {
		return a.isText() && a.value != w.key.value && (strings.Contains(m.value, a.value) ||
			slices.ContainsFunc(p.changes, func(c effect.Change) bool {
				return m.names(c.Field) && strings.Contains(letters(c.To), letters(a.value))
			}))
	})
}

// emptied returns a number, choice or reference that the target had, and that now has no value. A new choice, such as
// a status, may rightly clear another field.
func (w *write) emptied(p pair) (setting, bool) {
	m := p.after.markOf(w.target)
	if m == nil || slices.ContainsFunc(w.arguments, argument.isChoice) {
		return setting{}, false
	}
	card := p.after.card(m)
	for _, c := range p.changes {
		if c.Kind != effect.Changed || c.To != "" && c.To != "null" || c.After != card && c.After != p.after.holder[m] {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(w.earlier)) {
			if old := w.earlier[name]; old.value == c.From && old.names(c.Field) && w.omits(old.argument) {
				return old, true
			}
		}
	}
	return setting{}, false
}

func namesCollide(w *write) *Bug {
	if w.made == nil || w.does != creates {
		return nil
	}
	accuse := func(first *thing, seen string, reads ...*step) *Bug {
		a, b, ok := w.differsInName(first)
		if !ok {
			return nil
		}
		return w.accuse(NamesCollide, fmt.Sprintf("%s and %s to be kept apart", quote(a), quote(b)), seen,
			append(reads, first.maker)...)
	}
	for _, read := range w.after {
		first, m := read.target, read.markOf(w.made)
		if first == nil || m == nil || read.does == lists || !read.asksOnlyFor(first) {
			continue
		}
		if own := first.fields[m.name]; own.isText() && !strings.Contains(letters(read.text), letters(own.value)) {
			if found := accuse(first, fmt.Sprintf("%s of the first shows the second's %s", read.Tool, m), read); found != nil {
				return found
			}
		}
	}
	for _, p := range w.pairs {
		if p.after.does != lists || len(p.after.arguments) > 0 || len(itemsOf(p.before)) >= fewItems {
			continue
		}
		for _, m := range p.lost() {
			if m.owner != nil && p.after.markOf(w.made) != nil {
				if found := accuse(m.owner, fmt.Sprintf("%s no longer shows %s", p.after.Tool, m), p.before,
					p.after); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// differsInName returns the names of an untouched thing and of the one that the write made with the same tool, if
// they differ in more than a server commonly tidies. So must all else that may be a key, but for the id of a parent.
func (w *write) differsInName(first *thing) (a, b string, ok bool) {
	if first == w.made || first.maker.Tool != w.Tool || !first.isUntouched(w.step) {
		return "", "", false
	}
	tidied := func(name string) string { return fold(strings.TrimSuffix(name, path.Ext(name))) }
	isKey := false
	for _, second := range w.arguments {
		old := first.fields[second.name]
		if second.isChoice() || !second.isKey() && !second.isRequired || second.isID() &&
			w.known.thingNamed(w.step, second) != nil {
			continue
		}
		if tidied(old.value) == tidied(second.value) || fold(old.value) == fold(second.value) {
			return "", "", false
		}
		if old.by != nil && second.kind == jsondoc.String && !isKey && (!ok || second.isKey()) {
			a, b, ok, isKey = old.value, second.value, true, second.isKey()
		}
	}
	return a, b, ok && (isKey || w.listing.Get("inputSchema", "required").Len() > 1)
}
