package bug

// What each kind needs in order to show:
//
//	filter_ignored         make a thing with one value of a field, then list with that field's name and another value as
//	                       the only filter.
//	pages_overlap_or_skip  make three things or more, then, with no write between and the other arguments alike: the
//	                       whole list, its first page, and the next page (by offset, page number or the cursor given).

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

var (
	sizes     = vocabulary{"limit", "size", "count", "max", "per", "take"}
	positions = vocabulary{"offset", "skip", "page", "cursor", "token"}
	// loose are the words of a description by which a parameter asks for more than equal values.
	loose = vocabulary{
		"least", "minimum", "maximum", "above", "below", "higher", "lower", "exclude", "except", "include", "prefer", "boost",
		"first", "recursive", "recursively", "descendant", "output", "response", "fuzzy", "similar", "before", "after",
	}
)

// itemsOf returns the entries of a read's outermost list.
func itemsOf(read *step) (items []*effect.Record) {
	for level := read.State.Records; len(level) > 0 && len(items) == 0; {
		var next []*effect.Record
		for _, r := range level {
			if r.Listed && !inLog(r) {
				items = append(items, r)
			}
			next = append(next, r.Records...)
		}
		level = next
	}
	return items
}

func (a argument) isSize() bool { return a.kind == jsondoc.Number && sizes.meets(a.terms) }

func (a argument) isPaging() bool { return a.isSize() || positions.meets(a.terms) }

func filterLeaks(steps []*step) (bugs []Bug) {
	for _, read := range steps {
		filters := slices.DeleteFunc(slices.Clone(read.arguments), argument.isPaging)
		if !read.Reads || read.Failed || len(filters) != 1 || read.readsLog() || limits.Reached() {
			continue
		}
		a := filters[0]
		if !a.fits() || letters(a.value) == "" || a.value == "true" || a.kind == jsondoc.Number && !a.isID() ||
			read.does != lists && (a.isRequired || read.does != gets) || a.isID() && read.nouns.meets(a.terms) ||
			(vocabulary{"all", "any", "both", "none"}).has(fold(a.value)) ||
			read.isSearch(a) || loose.meets(terms(read.property(a.name).Get("description").Text())) {
			continue
		}
		for _, m := range read.shown[:min(len(read.shown), mostReads)] {
			if set, leaks := read.leaks(a, m); leaks {
				bugs = append(bugs, *read.accuse(FilterLeaks, "only those with "+read.describe(a),
					fmt.Sprintf("%s lists %s, which has another", read.Tool, quote(m.value)), m.by, set, read.origin()))
				break
			}
		}
	}
	return bugs
}

// isSearch reports whether an argument is words to search for, which need not all match.
func (s *step) isSearch(a argument) bool {
	return a.isText() && !a.isID() && !terms(s.Tool).has("list") && len(effect.Words(a.value)) > 1
}

// leaks reports whether the owner of a mark is known not to meet a filter, and returns any write that this rests on.
func (s *step) leaks(filter argument, m *mark) (*step, bool) {
	t := m.owner
	if t == nil || !m.isOwn(s) || m.by != t.maker || len(s.nouns) > 0 && len(t.maker.nouns) > 0 &&
		!t.maker.nouns.meets(s.nouns) {
		return nil, false
	}
	// A value that no thing can have, such as "open", may stand for several that it can.
	choices := effect.Values(plainSchema(t.maker.property(filter.name), t.maker.listing.Get("inputSchema")).Get("enum"))
	if len(choices) > 0 && !slices.Contains(choices, filter.value) {
		return nil, false
	}
	card := s.card(m)
	if above := card.Parent; above != nil && above.Listed {
		return nil, false
	}
	differs := func(value string) bool {
		return !strings.Contains(fold(value), fold(filter.value)) && !strings.Contains(fold(filter.value), fold(value)) &&
			!s.known.isUnder(value, filter)
	}
	if shown, holder := filter.field(card); holder != nil && filter.isChoice() {
		return nil, differs(shown) && (slices.Contains(choices, shown) || shown == "true" ||
			slices.Contains(effect.Values(filter.schema.Get("enum")), shown) && s.known.isStored(filter))
	}
	sent := slices.DeleteFunc(slices.Clone(t.maker.arguments), func(a argument) bool { return !filter.names(a.name) })
	return t.maker, len(sent) > 0 && t.isUntouched(s) &&
		(isInteger(filter.value) || len(card.Holding(filter.value)) == 0) &&
		(len(choices) > 0 || s.known.isStored(filter)) &&
		!slices.ContainsFunc(sent, func(a argument) bool { return !differs(a.value) })
}

// isStored reports whether a filter's value is one that a write sent or made.
func (k *knowledge) isStored(filter argument) bool {
	return k.senders[filter.value] != nil || k.things[filter.value] != nil
}

// isUnder reports whether a value may name something inside what a filter names, as a folder in a folder.
func (k *knowledge) isUnder(value string, filter argument) bool {
	return slices.ContainsFunc(k.things[value], func(t *thing) bool {
		return t.maker.nouns.meets(filter.terms) && (t.maker.target != nil || t.maker.sends(filter.value))
	})
}

// A page is a read, with where it starts and the things in it.
type page struct {
	*step
	size, position argument
	// items has one mark for each thing.
	items []*mark
}

func pagesWrong(steps []*step) (bugs []Bug) {
	alike := map[string][]page{}
	for _, read := range steps {
		if !read.Reads {
			alike = map[string][]page{}
		}
		if !read.Reads || read.Failed || !read.isComplete() || limits.Reached() {
			continue
		}
		p, rest := pageOf(read)
		alike[rest] = append(alike[rest], p)
		pages := alike[rest][max(0, len(alike[rest])-mostCompared/2):]
		alike[rest] = pages
		if found := comparePages(pages); found != nil {
			bugs, alike[rest] = append(bugs, *found), nil
		}
	}
	return bugs
}

// pageOf also returns what the read asks for apart from paging.
func pageOf(read *step) (p page, rest string) {
	p.step, rest = read, read.Tool
	for _, a := range read.arguments {
		switch {
		case a.isSize():
			p.size = a
		case a.isPaging():
			p.position = a
		default:
			rest += "\x00" + a.name + "\x00" + a.value
		}
	}
	things, cards := map[*thing]bool{}, map[*effect.Record]bool{}
	for _, m := range read.shown {
		if t := m.owner; t != nil && m.isOwn(read) && !things[t] && !cards[read.card(m)] && read.mayList(t) {
			things[t], cards[read.card(m)], p.items = true, true, append(p.items, m)
		}
	}
	return p, rest
}

// mayList reports whether a thing is an entry of a read, and not what entries refer to, which any page may name.
func (s *step) mayList(t *thing) bool {
	if t == s.target || t.maker.target != nil && t.maker.does != creates {
		return false
	}
	return t.isUntouched(s) || t.maker.nouns.meets(s.nouns) && t.touched.Tool != t.maker.Tool &&
		!linking.meets(t.touched.nouns)
}

// makers returns the writes that stored the first entries of a page.
func (p page) makers(entries int) (steps []*step) {
	for _, m := range p.items[:min(entries, len(p.items))] {
		steps = append(steps, m.by)
	}
	return steps
}

// isFirst reports whether a page starts where the list does, however its positions are counted.
func (p page) isFirst() bool {
	return p.position.name == "" || p.position.value == "0" || p.position.value == "1" && p.position.last() == "page"
}

// follows reports whether a page starts just where another should end.
func (p page) follows(before page) bool {
	if p.position.kind == jsondoc.String {
		cursor := p.position.value
		return cursor != "" && cursor != before.position.value && slices.ContainsFunc(slices.Collect(before.State.All()),
			func(r *effect.Record) bool {
				return slices.ContainsFunc(r.Fields, func(f effect.Field) bool {
					said := terms(f.Name + " " + f.Value)
					return (f.Value == cursor || r.IsProse && slices.Contains(tokens(f.Value), cursor)) &&
						(said.has("next") || said.has("cursor") && !said.has("prev") && !said.has("previous"))
				})
			})
	}
	at, err := strconv.Atoi(p.position.value)
	from, _ := strconv.Atoi(before.position.value)
	size, _ := strconv.Atoi(before.size.value)
	if err != nil || size < 1 || at < 1 {
		return false
	}
	if p.position.terms.has("page") { // whether the first is 0 or 1 is not known
		return p.size.value == before.size.value && at == max(from, 1)+1
	}
	least, _ := p.position.schema.Get("minimum").Float()
	return least < 1 && at == from+size
}

// comparePages judges the latest of some pages together with the others.
func comparePages(pages []page) *Bug {
	latest := pages[len(pages)-1]
	whole := slices.MaxFunc(pages, func(a, b page) int { return len(a.items) - len(b.items) })
	for _, a := range pages {
		for _, b := range pages {
			if (b.step == latest.step || a.step == latest.step || whole.step == latest.step) && b.follows(a) {
				if found := compareNeighbours(a, b, whole); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

func compareNeighbours(a, b, whole page) *Bug {
	// A server may answer a page past the end with the last one.
	if !slices.Equal(a.items, b.items) || a.isFirst() && len(whole.items) > len(a.items) {
		inA := map[*mark]bool{}
		for _, m := range a.items {
			inA[m] = true
		}
		for _, m := range b.items {
			if inA[m] {
				proof := slices.Concat(a.makers(mostCompared), b.makers(mostCompared), []*step{a.step})
				if slices.Equal(a.items, b.items) {
					proof = append(append(proof, whole.makers(len(a.items)+1)...), whole.step)
				}
				return b.accuse(PagesWrong, "each entry on one page only",
					quote(m.value)+" is on a page and on the next", proof...)
			}
		}
	}
	n := len(a.items)
	if !a.isFirst() || !whole.isFirst() || n == 0 || len(whole.items) <= n || !slices.Equal(a.items, whole.items[:n]) {
		return nil
	}
	// The next thing is passed over if the second page is empty, or has one that comes after it.
	m := whole.items[n]
	isPassed := len(b.items) > 0 && slices.Index(whole.items, b.items[0]) > n || len(b.shown) == 0 &&
		len(itemsOf(b.step)) == 0
	if isPassed && b.count(m.value) == 0 && a.count(m.value) == 0 {
		return b.accuse(PagesWrong, "each entry on some page",
			quote(m.value)+" is in the whole list, and falls between two pages",
			slices.Concat(whole.makers(n+1), b.makers(1), []*step{a.step, whole.step})...)
	}
	return nil
}
