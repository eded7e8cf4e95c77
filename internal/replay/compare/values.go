package compare

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/schemas"
)

func (c *Comparer) mask(at spot, by, what string) {
	if m := (Mask{at.pointer, by, what}); len(c.found.Masks) == 0 || c.found.Masks[len(c.found.Masks)-1] != m {
		c.found.Masks = append(c.found.Masks, m)
	}
}

// trust masks a place on the word of the second run.
func (c *Comparer) trust(at spot, kind schemas.VariationKind, what string, liveWords ...int) {
	c.mask(at, BySecondRun, what)
	c.found.Trusted = append(c.found.Trusted,
		schemas.Variation{Edge: c.calls[c.at].Edge, Pointer: at.pointer, Kind: kind, Words: liveWords})
}

func (c *Comparer) differ(kind Kind, at spot, was, now *node) {
	switch {
	case c.isIgnored(at):
		c.mask(at, ByIgnore, "the value")
	case c.variesAs(at, schemas.VariesWholly):
		c.trust(at, schemas.VariesWholly, WholeValue)
	case c.learning && kind == Reordered:
		c.learn(at, schemas.VariesInOrder)
	case c.learning:
		c.learn(at, schemas.VariesWholly)
	default:
		d := Difference{Kind: kind, Pointer: at.pointer, Recorded: was.json(), Live: now.json()}
		if before, after := was.lineCount(), now.lineCount(); kind == Changed && before != after && before*after > 0 {
			d.Summary = counts(before, after, "line")
		}
		c.found.Differences = append(c.found.Differences, d)
	}
}

func (c *Comparer) variations(at spot) []schemas.Variation {
	return c.varies[place{c.calls[c.at].Edge, at.pointer}]
}

func (c *Comparer) variesAs(at spot, kind schemas.VariationKind) bool {
	return at.pointer != "" &&
		slices.ContainsFunc(c.variations(at), func(v schemas.Variation) bool { return v.Kind == kind })
}

// fits compares two nodes, and keeps the ids and masks that it finds only if nothing breaking differs.
func (c *Comparer) fits(at spot, was, now *node) bool {
	found, bound, learning := c.found, len(c.ids.all), c.learning
	c.learning, c.trials = false, c.trials+1
	c.compare(at, was, now)
	c.learning, c.trials = learning, c.trials-1
	if !slices.ContainsFunc(c.found.Differences[len(found.Differences):], Difference.Breaking) &&
		(!learning || len(c.found.Differences) == len(found.Differences)) {
		return true
	}
	c.found = found
	c.ids.truncate(bound)
	return false
}

func (c *Comparer) compare(at spot, was, now *node) {
	switch {
	case limits.Reached():
	case was.kind == now.kind && was.opened == now.opened && was.isScalar() && was.text == now.text:
	case was.kind != now.kind, was.opened != now.opened:
		c.differ(Changed, at, was, now)
	case c.isIgnored(at) || c.variesAs(at, schemas.VariesWholly):
		if was.json() != now.json() {
			c.differ(Changed, at, was, now)
		}
		if was.isScalar() {
			c.bind(was.text, now.text, at.label, false)
		}
	case was.kind == jsondoc.Object:
		c.compareObjects(at, was, now)
	case was.kind == jsondoc.Array:
		c.compareArrays(at, was, now)
	case c.followsFromTime(at.label, was.text):
		c.mask(at, ByTime, "what follows from the present time")
	default:
		c.compareTexts(at, was, now)
	}
}

func (c *Comparer) compareObjects(at spot, was, now *node) {
	unmatched := make(map[string]*node, len(now.keys))
	for n, key := range now.keys {
		unmatched[key] = now.items[n]
	}
	for n, key := range was.keys {
		liveKey := key
		if unmatched[key] == nil {
			liveKey = c.renamed(at, key, was, now, unmatched)
		}
		if live := unmatched[liveKey]; live != nil {
			delete(unmatched, liveKey)
			c.compare(at.member(key), was.items[n], live)
		} else {
			c.differ(Removed, at.member(key), was.items[n], nil)
		}
	}
	for _, key := range now.keys {
		member := at.member(key)
		switch live := unmatched[key]; {
		case live == nil:
		case c.record.members[c.calls[c.at].Tool+member.pointer], c.ids.taken[key] > 0,
			!c.record.isNewName(key) && (!alarm().MatchString(key) || !isEmpty(live)):
			c.differ(Changed, member, nil, live)
		default:
			c.differ(Added, member, nil, live)
		}
	}
}

func isEmpty(n *node) bool {
	return len(n.items) == 0 && slices.Contains([]string{"", "0", "null", "false"}, n.text)
}

// renamed finds the live name of a member that is named after an id or a time.
func (c *Comparer) renamed(at spot, key string, was, now *node, unmatched map[string]*node) string {
	if carried := c.ids.carryText(key, "id"); carried != key {
		return carried
	}
	for _, live := range now.keys {
		if unmatched[live] == nil || limits.Reached() || slices.Contains(was.keys, live) {
			continue
		}
		if c.clock.explainsDates(key, live) || c.clock.explainsParts(key, live, false) {
			c.mask(at.member(key), ByTime, "a time")
			return live
		}
		// A name such as addressLine1 looks made up too, but new ids are mostly as long as the old.
		isName := memberName().MatchString(key) && len(key) != len(live) && !c.record.isWanted(key, c.at)
		if hasDigit(key) && looksMade(key) && looksMade(live) && !isName && c.mayBind(key, live) {
			c.bind(key, live, at.label, true)
			c.mask(at.member(key), ByID, "an id")
			return live
		}
	}
	return key
}

func (c *Comparer) compareArrays(at spot, was, now *node) {
	sameLength := len(was.items) == len(now.items)
	if c.rules.IDsOnly && (!sameLength || at.pointer != "/content") {
		// The list may hold the user's own things now, so an id is taken only from an item that is otherwise the same.
		if !c.pairUp(at, was, now) {
			c.differ(Changed, at, was, now)
		}
		return
	}
	defer c.explainList(at, was, now, len(c.found.Differences))
	if !sameLength {
		c.differ(Changed, at, was, now)
		return
	}
	found, bound := c.found, len(c.ids.all)
	undo := func() { c.found = found; c.ids.truncate(bound) }
	if len(was.items) > 1 {
		if c.fitInOrder(at, was, now) {
			return
		}
		undo()
		if c.pairUp(at, was, now) {
			if c.variesAs(at, schemas.VariesInOrder) {
				c.trust(at, schemas.VariesInOrder, "the order")
			} else {
				c.differ(Reordered, at, was, now)
			}
			return
		}
		if undo(); c.gaveUp {
			return
		}
	}
	for n, item := range was.items {
		c.compare(at.item(n), item, now.items[n])
	}
}

func (c *Comparer) fitInOrder(at spot, was, now *node) bool {
	for n, item := range was.items {
		if !c.fits(at.item(n), item, now.items[n]) {
			return false
		}
	}
	return true
}

// maxPairings bounds the work of matching two long lists in any order.
const maxPairings = 100_000

// pairUp reports whether each recorded item has a live one of its own that fits it.
func (c *Comparer) pairUp(at spot, was, now *node) bool {
	return !slices.Contains(c.pairs(at, was, now, c.rules.IDsOnly), -1) && !c.gaveUp
}

// pairs gives the place of the live item that fits each recorded one, or -1. Unless it goes on, it stops at a -1.
func (c *Comparer) pairs(at spot, was, now *node, goesOn bool) []int {
	rest := slices.Clone(now.items)
	if c.rules.IDsOnly {
		slices.Reverse(rest) // of several that fit, the newest is most likely this session's
	}
	same, alike := map[string][]int{}, map[string][]int{}
	every := make([]int, len(rest))
	for n, live := range rest {
		if every[n] = n; !c.rules.IDsOnly {
			written, outline := live.json(), live.outline()
			same[written], alike[outline] = append(same[written], n), append(alike[outline], n)
		}
	}
	misses, places := 0, slices.Repeat([]int{-1}, len(was.items))
	// take uses up the first candidate that fits, and returns those that are left to try.
	take := func(n int, candidates []int) (left []int, found bool) {
		for len(candidates) > 0 && rest[candidates[0]] == nil {
			candidates = candidates[1:]
		}
		for _, place := range candidates {
			if rest[place] == nil || misses >= maxPairings {
				continue
			}
			if c.fits(at.item(n), was.items[n], rest[place]) {
				rest[place], places[n] = nil, place
				return candidates, true
			}
			misses++
		}
		return candidates, false
	}
	for n, item := range was.items {
		written, outline, found := item.json(), item.outline(), false
		if same[written], found = take(n, same[written]); !found {
			if alike[outline], found = take(n, alike[outline]); !found {
				every, found = take(n, every)
			}
		}
		if c.gaveUp = c.gaveUp || !found && misses >= maxPairings || limits.Reached(); c.gaveUp || !found && !goesOn {
			break
		}
	}
	return places
}

func (c *Comparer) compareTexts(at spot, was, now *node) {
	recorded, live := split(was.text), split(now.text)
	text := prose{c, at, recorded, live, c.marks(at, recorded)}
	sameEnd := trailingSpace(was.text) == trailingSpace(now.text)
	expected := func() *node { return &node{kind: jsondoc.String, text: text.expected().text + trailingSpace(was.text)} }
	switch {
	case sameEnd && text.matches():
	case c.rules.IDsOnly:
		text.findIDs()
		c.differ(Changed, at, was, now)
	case c.isIgnoredText(at, was.text, now.text):
		c.mask(at, ByIgnore, "the matching text")
	case !c.gaveUp && c.learning && text.learn(), c.gaveUp:
	case text.isReordered() && c.variesAs(at, schemas.VariesInOrder):
		c.trust(at, schemas.VariesInOrder, "the order")
	case c.failed && was.kind == jsondoc.String && text.keepsNumbers():
		c.differ(Reworded, at, expected(), now)
	case text.isReordered():
		c.differ(Reordered, at, expected(), now)
	case text.onlyGainsFields():
		c.differ(Added, at, expected(), now)
	case was.kind == jsondoc.String && len(recorded) > 1:
		c.differ(Changed, at, expected(), now)
	default:
		c.differ(Changed, at, was, now)
	}
}

func trailingSpace(text string) string { return text[len(strings.TrimRight(text, " \t\r\n\f")):] }
