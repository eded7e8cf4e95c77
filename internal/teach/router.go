package teach

import (
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/coverage"
	"github.com/supervisor/supervisor/internal/grid"
	"github.com/supervisor/supervisor/schemas"
)

// A router says which cell comes next. Its order depends only on which attempts covered their cells.
type router struct {
	picker *grid.Picker
	shard  Shard
	// tiers are the groups of cells that the first round has not reached.
	tiers [][]int
	// unavailable marks the cells whose body is not here.
	unavailable []bool
	// picks counts the first round's, which are dealt out among the shards.
	picks    int
	retrying bool
	tried    []int
	tries    map[int]int
}

// newRouter finds out which bodies are here, and warns of those that are not.
func (t *Teacher) newRouter(ctx context.Context, order string, warn func(string)) *router {
	c := t.Charter
	r := &router{picker: c.Grid.NewPicker(), shard: t.env.Shard, unavailable: make([]bool, c.Grid.Size()), tries: map[int]int{}}
	kinds, axis := []string{string(t.defaultBody())}, -1
	for a, dimension := range c.ManifestationSpace {
		if dimension.Dimension == coverage.DimensionBody {
			kinds, axis = dimension.Values, a
		}
	}
	byKind := make([][]int, len(kinds))
	for cell := range c.Grid.Cells() {
		kind := 0
		if axis >= 0 {
			kind = c.Grid.Position(cell, axis)
		}
		byKind[kind] = append(byKind[kind], cell)
	}
	for kind, cells := range byKind {
		if len(cells) == 0 {
			continue
		}
		if _, err := t.describe(ctx, schemas.Body(kinds[kind])); err != nil {
			warn(fmt.Sprintf("%d cell(s) stay on the frontier, because the body %s is unavailable: %v", len(cells), kinds[kind], err))
			for _, cell := range cells {
				r.unavailable[cell] = true
			}
		}
	}
	// Shards must all deal the same picks, whatever each of their machines lacks.
	r.tiers = t.past.Tiers(order, slices.DeleteFunc(slices.Concat(byKind...), func(cell int) bool { return r.unavailable[cell] && !r.shard.isPart() }))
	return r
}

// next goes back to the cells that are still open only once every cell has had its turn, and only if mayRetry is set.
func (r *router) next(mayRetry bool, isCovered func(cell int) bool) (cell int, ok bool) {
	for cell, ok = r.pick(); ok && !r.retrying; cell, ok = r.pick() {
		if r.picks++; r.shard.owns(r.picks-1) && !r.unavailable[cell] {
			r.tried = append(r.tried, cell)
			return cell, true
		}
	}
	if ok || !mayRetry {
		return cell, ok
	}
	r.retrying, r.tried = true, slices.DeleteFunc(r.tried, isCovered)
	r.picker.Open(r.tried)
	return r.picker.Pick()
}

func (r *router) pick() (cell int, ok bool) {
	if cell, ok = r.picker.Pick(); ok || len(r.tiers) == 0 {
		return cell, ok
	}
	r.picker.Open(r.tiers[0])
	r.tiers = r.tiers[1:]
	return r.picker.Pick()
}

// try counts an attempt at a cell, and returns how many came before it.
func (r *router) try(cell int) int {
	r.tries[cell]++
	return r.tries[cell] - 1
}
