package bug

// What each kind needs in order to show:
//
//	write_lost   make a thing with a field, update that field to another value, read the thing.
//	             Or make a thing, and fail to get it by its id or name.
//	             Or make a thing, list, make another in the same way, list.
//	delete_lost  make a thing, read it alone or in a list, delete it, read.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// fewItems is fewer than any server cuts a list at.
const fewItems = 5

// keeping are the words of a description that says that what is deleted can still be read.
var keeping = vocabulary{"soft", "trash", "archive", "archived", "mark", "restore", "restored", "recycle", "bin"}

func updateLost(w *write) *Bug {
	if !w.changesWhole() || w.does != updates && !terms(w.Tool).has("rename") || !w.claimsSuccess() {
		return nil
	}
	for _, a := range w.arguments {
		if a.value == w.key.value || a.isItem || !a.fits() || letters(a.value) == "" ||
			a.isText() && slices.ContainsFunc(w.after, func(read *step) bool { return read.mentions(a.value) }) {
			continue
		}
		for _, read := range w.after {
			if old, ok := w.stillShown(a, read); ok {
				return w.accuse(WriteLost, w.describe(a)+" after the update",
					fmt.Sprintf("%s still shows %s", read.Tool, old), w.earlier[a.name].by, w.target.maker,
					w.before(read), read)
			}
		}
	}
	return nil
}

// mentions reports whether an answer has a text, however tidied.
func (s *step) mentions(text string) bool { return strings.Contains(letters(s.text), letters(text)) }

// stillShown returns the old value of an argument's field, if a read of the target shows that in place of the new one.
func (w *write) stillShown(a argument, read *step) (string, bool) {
	old := w.earlier[a.name]
	if !read.asksOnlyFor(w.target) {
		return "", false
	}
	if m := w.known.marks[phrase(old.value)]; a.isText() && m != nil {
		return quote(old.value), read.holder[m] != nil && m.owner == w.target && m.isOwn(read) &&
			!strings.Contains(ascii(letters(a.value)), ascii(letters(old.value)))
	}
	m := read.markOf(w.target)
	if m == nil {
		return "", false
	}
	shown, holder := a.field(read.card(m))
	if holder == nil || same(shown, a.value) || holder != read.holder[m] && !holder.IsProse {
		return "", false
	}
	switch {
	case a.kind == jsondoc.Bool:
		return shown, shown == "true" || shown == "false"
	case a.isChoice():
		return quote(shown), slices.Contains(effect.Values(a.schema.Get("enum")), shown) && w.leftAlone(read) &&
			(shown == old.value || w.before(read) != nil)
	case a.isID():
		return "the old one", shown == old.value && w.known.thingNamed(w.step, a) != nil
	}
	return shown, a.kind == jsondoc.Number && shown == old.value && w.leftAlone(read)
}

// leftAlone reports whether a read is not known to have changed. If it has, the server made something of the write.
func (w *write) leftAlone(read *step) bool {
	return !slices.ContainsFunc(w.pairs, func(p pair) bool { return p.after == read && len(p.changes) > 0 })
}

// before returns the same read before the write, or nil.
func (w *write) before(read *step) *step {
	if n := slices.IndexFunc(w.pairs, func(p pair) bool { return p.after == read }); n >= 0 {
		return w.pairs[n].before
	}
	return nil
}

func same(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX == nil && errY == nil {
		return x == y
	}
	return fold(a) == fold(b)
}

func creationLost(w *write) *Bug {
	if w.made == nil || w.does != creates || !w.claimsSuccess() ||
		slices.ContainsFunc(w.arguments, func(a argument) bool { return !a.fits() }) ||
		slices.ContainsFunc(w.after, func(read *step) bool { return read.markOf(w.made) != nil }) {
		return nil
	}
	for _, read := range w.after {
		if !read.Failed || read.does != gets || read.target != w.made || !w.nouns.covers(read.nouns) || !read.isComplete() ||
			len(read.arguments) != 1 {
			continue
		}
		byName := read.key.isKey() && w.Arguments.Get(read.key.name).Is(read.key.value) &&
			strings.Contains(w.text, read.key.value)
		if byName || (read.key.isID() || w.nouns.covers(read.key.terms)) && read.key.value == w.made.handle {
			return w.accuse(WriteLost, "what was made to be there", read.Tool+" fails on its "+read.key.name, read)
		}
	}
	for _, p := range w.pairs {
		if len(p.changes) > 0 || p.after.does != lists || len(p.after.arguments) > 0 || len(p.after.shown) >= fewItems ||
			len(itemsOf(p.after)) >= fewItems || !w.nouns.covers(p.after.nouns) {
			continue
		}
		for _, m := range p.after.shown {
			own := w.known.marks[phrase(w.made.fields[m.name].value)]
			if own != nil && own.by == w.step && w.isLike(m.by) && !p.after.mentions(own.value) {
				return w.accuse(WriteLost, own.String()+" to be listed, as "+quote(m.value)+" is",
					p.after.Tool+" has not changed", m.by, p.before, p.after)
			}
		}
	}
	return nil
}

// isComplete reports whether a call has every required argument, each as its schema wants it.
func (s *step) isComplete() bool {
	return !slices.ContainsFunc(s.arguments, func(a argument) bool { return !a.fits() }) &&
		!slices.ContainsFunc(s.listing.Get("inputSchema", "required").Texts(), func(name string) bool {
			return !s.Arguments.Get(name).Exists()
		})
}

// isLike reports whether two calls differ only in plain words, so that what lists the one should list the other.
func (s *step) isLike(o *step) bool {
	return s.Tool == o.Tool && slices.EqualFunc(s.arguments, o.arguments, func(a, b argument) bool {
		isPlain := a.isText() && !a.isID() && !strings.ContainsAny(a.value+b.value, "/.")
		return a.name == b.name && (a.value == b.value && !a.isKey() || a.value != b.value && isPlain || a.isID() &&
			a.value == b.value)
	})
}

func deleteLost(w *write) *Bug {
	t := w.target
	if w.does != deletes || t == nil || keeping.meets(w.description) || !w.claimsSuccess() || !w.isComplete() ||
		len(t.maker.nouns) > 0 && !t.maker.nouns.covers(w.nouns) ||
		slices.ContainsFunc(w.arguments, func(a argument) bool {
			return !a.isChoice() && a.value != w.key.value && !t.maker.sends(a.value)
		}) ||
		// It is still shown but differently, as when it is marked as deleted.
		slices.ContainsFunc(w.pairs, func(p pair) bool { return len(p.changes) > 0 && p.after.markOf(t) != nil }) {
		return nil
	}
	for _, p := range w.pairs {
		m := p.after.markOf(t)
		isOfIt := t.maker.nouns.covers(p.after.nouns) || t.isUntouched(w.step) && !w.changesAny()
		if m != nil && isOfIt && !slices.ContainsFunc(p.after.arguments, argument.isChoice) {
			return w.accuse(DeleteLost, m.String()+" to be gone", p.after.Tool+" shows it as before",
				m.by, t.maker, p.before, p.after)
		}
	}
	return nil
}

func (w *write) changesAny() bool {
	return slices.ContainsFunc(w.pairs, func(p pair) bool { return len(p.changes) > 0 })
}
