package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
)

// A coin lands alike in so many more runs once in 4,096 times. An id never does.
const runsForValue, runsForID = 12, 3

// Confirm makes live calls again until it has seen them vary in each place that a [Comparison] trusted. It returns
// what it saw, and the places where it saw nothing. The error is that of ctx.
func Confirm(
	ctx context.Context, open Opener, made []Call, trusted []schemas.Variation,
) (seen *schemas.SecondRun, steady []schemas.Variation, err error) {
	steady = slices.Clone(trusted)
	seen, err = learnUntil(ctx, open, made, func(run int, latest []schemas.Variation) bool {
		byPlace := map[place][]schemas.Variation{}
		for _, v := range latest {
			at := place{v.Edge, AnyItem(v.Pointer)}
			byPlace[at] = append(byPlace[at], v)
		}
		steady = slices.DeleteFunc(steady, func(v schemas.Variation) bool { return isSeen(v, byPlace) })
		if len(steady) > 0 && run == runsForID-1 {
			awaitSecondAfter(ctx, made[len(made)-1].At) // a value may be made from the time
		}
		onlyIDs := !slices.ContainsFunc(steady, func(v schemas.Variation) bool { return v.Kind != schemas.VariesAsID })
		return len(steady) == 0 || run >= runsForValue || onlyIDs && run >= runsForID
	})
	return seen, steady, err
}

// isSeen reports whether live results varied in a place, and as widely.
func isSeen(v schemas.Variation, seen map[place][]schemas.Variation) bool {
	pointer := AnyItem(v.Pointer)
	for above := pointer; above != ""; above = above[:strings.LastIndex(above, "/")] {
		if slices.ContainsFunc(seen[place{v.Edge, above}], func(live schemas.Variation) bool {
			switch {
			case live.Kind == schemas.VariesWholly || above != pointer:
				return live.Kind == schemas.VariesWholly
			case len(v.Words) != 2 || len(live.Words) != 2:
				return live.Kind == v.Kind
			case v.Kind == schemas.VariesAsText && live.Kind != v.Kind:
				return live.Words[0] <= v.Words[0] && v.Words[1] <= live.Words[1]
			}
			return live.Words[0] < v.Words[1] && v.Words[0] < live.Words[1]
		}) {
			return true
		}
	}
	return false
}

var listIndex = lazy.Regexp(`/\d+\b`)

// AnyItem puts * in the place of each index in a pointer.
func AnyItem(pointer string) string { return listIndex().ReplaceAllString(pointer, "/*") }
