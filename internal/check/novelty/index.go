package novelty

import (
	"cmp"
	"slices"
)

// commonFrom is the number of holders from which a piece is taken as shared with every holder. It bounds the work
// for each piece, and can only lower a novelty, so that no copy hides in a crowd.
const commonFrom = 64

// An Index finds the holder whose calls are most like a skill's, in time that does not grow with the holders.
// A holder is a number of the caller's choice, for one skill or for several. The zero Index is ready.
type Index struct {
	holders map[piece][]int
	// sizes has the fewest pieces of any skill of each holder.
	sizes map[int]int
}

// piecesOf makes skills without calls copies of each other.
func piecesOf(calls Calls) Calls {
	if len(calls) == 0 {
		return Calls{fnvOffset}
	}
	return calls
}

// Add files a skill's calls under a holder.
func (x *Index) Add(holder int, calls Calls) {
	if x.holders == nil {
		x.holders, x.sizes = map[piece][]int{}, map[int]int{}
	}
	calls = piecesOf(calls)
	x.sizes[holder] = min(cmp.Or(x.sizes[holder], len(calls)), len(calls))
	for _, p := range calls {
		if held := x.holders[p]; len(held) < commonFrom && !slices.Contains(held, holder) {
			x.holders[p] = append(held, holder)
		}
	}
}

// Nearest returns the holder, other than own, that the calls are most like, and their novelty, which is at most what
// [Calls.Against] gives for any skill of another holder. If they share nothing, that is -1 and 1.
func (x *Index) Nearest(own int, calls Calls) (nearest int, novelty float64) {
	type overlap struct{ rare, seen int }
	calls = piecesOf(calls)
	overlaps, common := map[int]overlap{}, 0
	for _, p := range calls {
		held, rare := x.holders[p], 1
		if len(held) == commonFrom {
			common, rare = common+1, 0
		}
		for _, holder := range held {
			o := overlaps[holder]
			overlaps[holder] = overlap{o.rare + rare, o.seen + 1}
		}
	}
	delete(overlaps, own)
	nearest, novelty = -1, 1
	for holder, o := range overlaps {
		n := unshared(o.rare+common, max(len(calls), x.sizes[holder]))
		if n < novelty || n == novelty && cmp.Or(overlaps[nearest].seen-o.seen, holder-nearest) < 0 {
			nearest, novelty = holder, n
		}
	}
	// A holder that came late to each common piece is in no list.
	return nearest, min(novelty, unshared(common, len(calls)))
}
