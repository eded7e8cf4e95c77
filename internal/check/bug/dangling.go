package bug

// What the kind needs in order to show:
//
//	dangling_reference  a write that refers to an id or name which nothing has, and AFTER it, before any other write, a
//	                    read that proves that there is still no such thing: a get of it that fails or finds nothing, or
//	                    a list of its sort, with no arguments. For a link between two things, one end should be real.

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

var (
	linking = vocabulary{"relation", "relationship", "relate", "link", "edge", "connect", "connection", "dependency"}
	ends    = vocabulary{"from", "to", "source", "target"}
	// forward are the words of a description that allows a reference to what is not there.
	forward = vocabulary{"yet", "external", "dangling", "unresolved", "forward", "url"}
)

var saysNothing = lazy.Regexp(`(?i)^\s*(null|none)?\s*$|^.{0,80}(not found|not exist|no such)`)

func danglingAccepted(w *write) *Bug {
	if w.does == deletes || len(w.after) == 0 || !w.claimsSuccess() {
		return nil
	}
	for _, a := range w.arguments {
		sort, refers := w.refersTo(a)
		if !refers || !a.fits() || a.isChoice() || letters(a.value) == "" || a.value == "0" || a.value == "-1" ||
			forward.meets(slices.Concat(w.description, terms(a.schema.Get("description").Text()))) {
			continue
		}
		isKept := w.does == creates || w.does == updates || linking.meets(w.nouns) || w.changesAny() || w.givesID()
		for _, read := range w.after {
			if isKept && w.provesAbsent(a, sort, read) {
				found := w.accuse(DanglingAccepted, "a refusal, as "+quote(a.name)+" names nothing",
					"the call was accepted, and "+read.Tool+" shows no such thing", read)
				found.Argument = a.name
				return found
			}
		}
	}
	return nil
}

// givesID reports whether a write answered with what it calls an id, and was not sent.
func (w *write) givesID() bool {
	return w.made != nil && w.made.handle != "" && !w.sends(w.made.handle) &&
		slices.ContainsFunc(w.State.Holding(w.made.handle), func(r *effect.Record) bool {
			return !r.IsProse || strings.Contains(announcesID().FindString(r.Text), w.made.handle)
		})
}

// refersTo returns the sort of thing that an argument must name. It is nil for an end of a link, which may be of any.
func (w *write) refersTo(a argument) (sort vocabulary, refers bool) {
	name := a.terms
	if a.isID() || a.last() == "name" {
		name = name[:len(name)-1]
	}
	if len(name) == 0 {
		return nil, false
	}
	switch noun := name[len(name)-1]; {
	case ends.has(noun):
		return nil, linking.meets(w.nouns)
	case noun == "parent":
		return w.nouns, a.isID()
	default: // a maker may let its caller choose the new thing's own id
		isOwn := w.does == creates && len(name) == 1 && len(w.nouns) > 0 && w.nouns[len(w.nouns)-1] == noun
		return vocabulary{noun}, (len(name) < len(a.terms) || w.isBareID(a)) && w.known.isCreated[noun] && !isOwn
	}
}

// isBareID reports whether an argument that has only a noun for its name is an id: it is described as one, or is a
// number whose name is in the singular.
func (w *write) isBareID(a argument) bool {
	return len(a.terms) == 1 && (idWords.meets(terms(a.schema.Get("description").Text())) ||
		a.kind == jsondoc.Number && strings.EqualFold(a.name, a.last()))
}

func (w *write) provesAbsent(a argument, sort vocabulary, read *step) bool {
	t := w.known.thingNamed(w.step, a)
	isNew := (t == nil || t.maker.Edge >= w.Edge) && !w.wasTold(a.value)
	isAsked := len(read.arguments) == 1 && read.sends(a.value) && read.isComplete()
	isOfSort := sort == nil || len(read.nouns) > 0 && sort.meets(read.nouns[len(read.nouns)-1:])
	switch {
	case !isOfSort || !isAsked && len(read.arguments) > 0:
		return false
	case read.Failed || isAsked && sort != nil &&
		saysNothing().MatchString(read.text): // a get by name says nothing of an id
		return isAsked && read.does == gets && (sort != nil && read.arguments[0].isID() == a.isID() ||
			read.arguments[0].name == a.name || isNew)
	case !isNew || len(itemsOf(read)) >= 2*fewItems:
		return false
	case sort != nil: // a list with more in its name, such as "overdue", has only some of them
		return !isAsked && slices.Concat(sort, w.nouns).covers(read.nouns) &&
			(read.does == lists || read.does == gets) && w.isOnlyIn(read, a) && w.showsKeys(read, a)
	}
	// A read of everything must show the real end apart from the link, or it might list nothing but links.
	return w.isOnlyIn(read, a) && !linking.meets(read.nouns) && (isAsked && read.does == gets || w.showsOtherEnd(read, a))
}

// isOnlyIn reports whether a read has a value nowhere but in what the write stored.
func (w *write) isOnlyIn(read *step, a argument) bool {
	if a.isText() && read.count(a.value) == 0 && read.mentions(a.value) { // names may match in any case
		return false
	}
	return !slices.ContainsFunc(read.State.Holding(a.value), func(r *effect.Record) bool { return !w.stored(r, a) })
}

// stored reports whether a record has one of the write's other texts.
func (w *write) stored(r *effect.Record, beside argument) bool {
	return slices.ContainsFunc(w.arguments, func(a argument) bool {
		return a.value != beside.value && a.isText() && len(r.Holding(a.value)) > 0 && (a.isKey() || ends.meets(a.terms))
	})
}

// showsKeys reports whether a list would have shown a thing: it is empty, or has the id of each thing in it.
func (w *write) showsKeys(read *step, a argument) bool {
	return !a.isID() || !slices.ContainsFunc(read.shown, func(m *mark) bool {
		return m.owner != nil && m.owner.handle != "" && read.count(m.owner.handle) == 0
	})
}

func (w *write) showsOtherEnd(read *step, a argument) bool {
	return len(read.arguments) == 0 && read.count(a.value) > 0 &&
		slices.ContainsFunc(w.arguments, func(end argument) bool {
			return ends.meets(end.terms) && end.value != a.value && !w.isOnlyIn(read, end)
		})
}
