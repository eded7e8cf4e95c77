package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// explainList replaces the differences that were found in a list, from the given one on, by one that counts its items
// and shows the first that is missing, new or out of place. Those of items that have changed where they stand are kept.
// It changes no verdict.
func (c *Comparer) explainList(at spot, was, now *node, from int) {
	if c.trials > 0 || !slices.ContainsFunc(c.found.Differences[from:], Difference.Breaking) {
		return
	}
	found, bound := c.found, len(c.ids.all)
	defer func(gaveUp bool) { c.found, c.gaveUp = found, gaveUp; c.ids.truncate(bound) }(c.gaveUp)
	places, isPaired := c.pairs(at, was, now, true), make([]bool, len(now.items))
	sameLength, missing, moved := len(was.items) == len(now.items), 0, -1
	for n, place := range places {
		if place < 0 {
			missing++
			continue
		}
		isPaired[place] = true
		if sameLength && moved < 0 && place != n && !c.fits(at.item(n), was.items[n], now.items[n]) {
			moved = n
		}
	}
	if sameLength && moved < 0 {
		return
	}
	d := Difference{Kind: Changed, Pointer: at.pointer, Summary: counts(len(was.items), len(now.items), "item")}
	switch added := len(now.items) - len(was.items) + missing; {
	case c.gaveUp:
		d.Recorded, d.Live = was.json(), now.json()
	case missing+added == 0:
		d.Kind, d.Recorded, d.Live = Reordered, was.shown(at, moved), now.shown(at, moved)
		d.Summary = fmt.Sprintf("the same %d items in another order; item %d is shown", len(places), moved+1)
	default:
		d.Recorded, d.Live = was.shown(at, slices.Index(places, -1)), now.shown(at, slices.Index(isPaired, false))
		d.Summary += fmt.Sprintf(": %d missing (-), %d new (+)", missing, added)
		if max(missing, added) > 1 {
			d.Summary += "; the first is shown"
		}
	}
	if recorded := split(d.Recorded); d.Live != "" {
		d.Recorded = prose{c, at, recorded, split(d.Live), make([]schemas.VariationKind, len(recorded))}.expected().text
	}
	found.Differences = append(found.Differences[:from], d)
}

// shown returns an item of a list as JSON text, or nothing for -1. Of a block of content it gives the text.
func (n *node) shown(at spot, item int) string {
	if item < 0 {
		return ""
	}
	if text := slices.Index(n.items[item].keys, "text"); at.pointer == "/content" && text >= 0 {
		return n.items[item].items[text].json()
	}
	return n.items[item].json()
}

func counts(was, now int, noun string) string {
	if was != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s, now %d", was, noun, now)
}

// lineCount is 0 for all but a text.
func (n *node) lineCount() int {
	if n == nil || n.kind != jsondoc.String || n.text == "" {
		return 0
	}
	return 1 + strings.Count(strings.TrimSpace(n.text), "\n")
}
