package discover

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// separators stand between the items of a list in a description.
const separators = ",;|\n"

// hasLists reports whether a tool has an enum, or a description that may hold a list.
func (l *Listing) hasLists() bool {
	for _, tool := range l.Tools {
		if hasList(tool.Value) {
			return true
		}
	}
	return false
}

func hasList(v jsondoc.Value) bool {
	found := v.Get("enum").Len() > 1 || strings.ContainsAny(v.Get("description").Text(), separators)
	for _, member := range v.Members() {
		found = found || hasList(member)
	}
	for _, item := range v.Items() {
		found = found || hasList(item)
	}
	return found
}

// HasToolsOf reports whether two listings of one server have the same tools, by [SameButForOrder].
func (l *Listing) HasToolsOf(other *Listing) bool {
	return l.Fingerprint == other.Fingerprint || maps.EqualFunc(l.Tools, other.Tools, SameButForOrder)
}

// SameButForOrder reports whether two tools differ at most in the order of an enum, a "required" list, or a list in a
// description. Some servers write these from a set, whose order differs at each start.
func SameButForOrder(a, b contract.Tool) bool { return sameUnder("", a.Value, b.Value) }

func sameUnder(key string, a, b jsondoc.Value) bool {
	switch {
	case !b.Exists() || a.Kind() != b.Kind() || a.Len() != b.Len():
		return false
	case a.Kind() == jsondoc.Array && (key == "enum" || key == "required"):
		return slices.Equal(sortedItems(a), sortedItems(b))
	case a.Kind() == jsondoc.String && key == "description":
		return sameWords(a.Text(), b.Text())
	case a.Kind() != jsondoc.Object && a.Kind() != jsondoc.Array:
		return a.Equal(b)
	}
	for name, member := range a.Members() {
		if !sameUnder(name.Text(), member, b.Get(name.Text())) {
			return false
		}
	}
	for n, item := range a.Items() {
		if !sameUnder("", item, b.Item(n)) {
			return false
		}
	}
	return true
}

func sortedItems(list jsondoc.Value) (items []string) {
	for _, item := range list.Items() {
		items = append(items, string(item.Compact()))
	}
	slices.Sort(items)
	return items
}

// sameWords reports whether two texts have the same words, and differ only over a stretch that holds a list.
func sameWords(a, b string) bool {
	words := func(text string) []string {
		return slices.Sorted(strings.FieldsFuncSeq(text, func(c rune) bool {
			return unicode.IsSpace(c) || strings.ContainsRune(separators+`.:'"()[]{}`, c)
		}))
	}
	if a == b || len(a) != len(b) {
		return a == b
	}
	from, to := 0, len(a)
	for a[from] == b[from] {
		from++
	}
	for a[to-1] == b[to-1] {
		to--
	}
	return strings.ContainsAny(a[from:to], separators) && slices.Equal(words(a), words(b))
}
