package compare

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Stale returns a value that the nth call would send as it was recorded, although the server had chosen it and has
// not chosen it again in this session. Where the server holds other data, it may now name something else.
// Made holds the earlier calls as they went this time.
func (c *Comparer) Stale(n int, made []Call) (value string, found bool) {
	carried, _ := jsondoc.Parse(c.Carry(c.calls[n].Arguments)) // carrying writes JSON
	sent := treeOf(carried).names()
	for _, name := range treeOf(c.calls[n].Arguments).names() {
		if slices.Contains(sent, name) && !c.wasGivenAgain(name, made[:n]) {
			return name, true
		}
	}
	return "", false
}

// wasGivenAgain looks at the call that first brought a name into the record. It is true if the caller chose the name,
// or the live result has it in the same place. A place among several items does not count: they may be other things.
func (c *Comparer) wasGivenAgain(name string, made []Call) bool {
	for n, live := range made {
		recorded := c.calls[n]
		switch {
		case slices.Contains(treeOf(recorded.Arguments).names(), name) && !isSmallNumber(name):
			return true
		case slices.Contains(treeOf(recorded.Result).names(), name):
			return holdsAlike(resultTree(recorded.Result), resultTree(live.Result), name)
		}
	}
	return true
}

func holdsAlike(recorded, live *node, name string) bool {
	if recorded.source.Equal(live.source) {
		return true
	}
	if recorded.kind != live.kind || recorded.kind == jsondoc.Array && len(live.items) != 1 {
		return false
	}
	for n, item := range recorded.items {
		at := n
		if recorded.kind == jsondoc.Object {
			at = slices.Index(live.keys, recorded.keys[n])
		}
		isGone := at < 0 || at >= len(live.items)
		if slices.Contains(item.names(), name) && (isGone || !holdsAlike(item, live.items[at], name)) {
			return false
		}
	}
	return len(recorded.items) > 0
}

// names lists what could name a thing: each string and number, and each word that has a digit.
func (n *node) names() (names []string) {
	for _, item := range n.items {
		names = append(names, item.names()...)
	}
	if n.kind == jsondoc.String || n.kind == jsondoc.Number {
		names = append(names, n.text)
		for _, w := range split(n.text) {
			if w.text != n.text && (hasDigit(w.text) || looksMade(w.text)) {
				names = append(names, w.text)
			}
		}
	}
	return names
}
