package effect

import (
	"slices"
	"strings"
	"unicode"
)

// A Kind is a way in which two states differ.
type Kind string

// The kinds of change. Broke and Mended are of a whole read, which now fails or no longer does.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Changed   Kind = "changed"
	Reordered Kind = "reordered"
	Broke     Kind = "broke"
	Mended    Kind = "mended"
)

// A Change is one difference. What is inside an added or removed record is not listed again.
type Change struct {
	Kind Kind
	// Before is nil if the record was added, and After if it was removed. For Reordered they hold the list.
	Before, After *Record
	// Field went From one value To another, if the kind is Changed. A field that is absent is empty.
	Field, From, To string
	// IsTime is set if the values differ only in what has the form of a time.
	IsTime bool
}

// Changes are the differences between two states.
type Changes []Change

// Real leaves out the changes of time.
func (c Changes) Real() Changes {
	return slices.DeleteFunc(slices.Clone(c), func(each Change) bool { return each.IsTime })
}

// Diff compares two calls of the same read. Two failures do not differ.
func Diff(before, after *Call) (c Changes) {
	switch {
	case before.Failed && after.Failed:
	case after.Failed:
		c = Changes{{Kind: Broke, Before: before.State, After: after.State}}
	case before.Failed:
		c = Changes{{Kind: Mended, Before: before.State, After: after.State}}
	default:
		c.compare(before.State, after.State)
	}
	return c
}

func (r *Record) values() map[string]string {
	values := make(map[string]string, len(r.Fields))
	for _, f := range r.Fields {
		values[f.Name] = f.Value
	}
	return values
}

func (c *Changes) compare(a, b *Record) {
	was, is := a.values(), b.values()
	for _, f := range slices.Concat(a.Fields, b.Fields) {
		if from, to := was[f.Name], is[f.Name]; from != to {
			*c = append(*c, Change{Changed, a, b, f.Name, from, to, timeless(from) == timeless(to)})
			was[f.Name] = to
		}
	}
	twins := match(a.Records, b.Records)
	position, latest, isReordered := map[*Record]int{}, map[string]int{}, false
	for n, inner := range b.Records {
		position[inner] = n
	}
	for _, inner := range a.Records {
		twin := twins[inner]
		if twin == nil {
			*c = append(*c, Change{Kind: Removed, Before: inner})
			continue
		}
		c.compare(inner, twin)
		isReordered = isReordered || position[twin] < latest[inner.Place]
		latest[inner.Place] = position[twin]
	}
	for _, inner := range b.Records {
		if twins[inner] == nil {
			*c = append(*c, Change{Kind: Added, After: inner})
		}
	}
	if isReordered {
		*c = append(*c, Change{Kind: Reordered, Before: a, After: b})
	}
}

// A clue is something about a record by which it may be known again among those in the same place.
type clue struct{ place, name, value string }

// A matching maps each record to its twin on the other side.
type matching map[*Record]*Record

// match pairs records that are equal, then those that open with the same unique value, then those that agree in most
// fields, and last those that are alone in their form.
func match(before, after []*Record) matching {
	m, equal := matching{}, map[clue][]*Record{}
	whole := func(r *Record) clue { return clue{place: r.Place, value: string(r.digest[:])} }
	for _, r := range after {
		equal[whole(r)] = append(equal[whole(r)], r)
	}
	for _, r := range before {
		if waiting := equal[whole(r)]; len(waiting) > 0 {
			m[r], m[waiting[0]], equal[whole(r)] = waiting[0], r, waiting[1:]
		}
	}
	m.pair(before, after, firstValue, false)
	isPaired := func(r *Record) bool { return m[r] != nil }
	m.pair(slices.DeleteFunc(slices.Clone(before), isPaired), slices.DeleteFunc(slices.Clone(after), isPaired),
		everyValue, true)
	m.pair(before, after, form, false)
	return m
}

// pair gives each record the free one with which it shares the most clues that no other has.
func (m matching) pair(before, after []*Record, clues func(*Record) []clue, needsMajority bool) {
	inBefore, inAfter := holders(before, clues), holders(after, clues)
	for _, r := range before {
		var best *Record
		votes := map[*Record]int{}
		for _, c := range clues(r) {
			if other := inAfter[c]; m[r] == nil && inBefore[c] == r && other != nil && m[other] == nil {
				if votes[other]++; votes[other] > votes[best] {
					best = other
				}
			}
		}
		if best != nil && (!needsMajority || mostlyAgree(r, best)) {
			m[r], m[best] = best, r
		}
	}
}

// holders maps each clue to the record that has it, or to nil if several do.
func holders(records []*Record, clues func(*Record) []clue) map[clue]*Record {
	held := map[clue]*Record{}
	for _, r := range records {
		for _, c := range clues(r) {
			if _, isTaken := held[c]; isTaken {
				held[c] = nil
			} else {
				held[c] = r
			}
		}
	}
	return held
}

func everyValue(r *Record) (clues []clue) {
	for _, f := range r.Fields {
		if f.Value != "" && timeless(f.Value) != "\x00" {
			clues = append(clues, clue{r.Place, f.Name, f.Value})
		}
	}
	return clues
}

func firstValue(r *Record) []clue {
	clues := everyValue(r)
	return clues[:min(len(clues), 1)]
}

// mostlyAgree reports whether at least half of a record's values are kept, in one that is not far larger.
func mostlyAgree(a, b *Record) bool {
	if len(b.Fields) > 4*len(a.Fields) {
		return false
	}
	clues, values, kept := everyValue(a), b.values(), 0
	for _, c := range clues {
		if values[c.name] == c.value {
			kept++
		}
	}
	return 2*kept >= len(clues)
}

// form is the place of a nested object, the label of a line, or an unlisted line without its numbers.
func form(r *Record) []clue {
	switch {
	case !r.Listed && (r.Place != "" || len(r.Fields) == 0):
		return []clue{{place: r.Place}}
	case r.Place != "" || len(r.Fields) == 0:
		return nil
	case r.Fields[0].Name != "#1" && (!r.Listed || len(r.Fields) == 1):
		return []clue{{name: r.Fields[0].Name}}
	case !r.Listed:
		return []clue{{name: "#1", value: strings.Join(strings.FieldsFunc(r.Fields[0].Value, unicode.IsDigit), "")}}
	}
	return nil
}

// LongestValue returns the longest value of a record, other than a time or a key's, or "". It is the one that is
// least likely to be in another record by chance.
func (r *Record) LongestValue(key Field) (longest string) {
	for _, c := range everyValue(r) {
		if c.value != key.Value && len(c.value) > len(longest) {
			longest = c.value
		}
	}
	return longest
}
