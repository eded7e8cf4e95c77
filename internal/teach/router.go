package teach

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/schemas"
)

// A router says which cell comes next. Its order depends only on which attempts covered their cells.
type router struct {
	picker *grid.Picker
	shard  Shard
	// tiers are the groups of cells that the first round has not reached.
	tiers [][]int
	// unavailable marks the cells whose body is not here, or whose tool may not be called.
	unavailable []bool
	// picks counts the cells picked in the first round, which are dealt to the shards in turn.
	picks    int
	retrying bool
	tried    []int
	tries    map[int]int
	// hasNoWorkingCall, if set, marks the cells that the lead knows it cannot do. Each gets one attempt, after the first
	// round.
	hasNoWorkingCall func(cell int) bool
	postponed        []int
	// trials is the charter's, and repeats counts the attempts that it has added to the first round.
	trials, repeats int
}

// newRouter finds out which bodies are here, and warns of those that are not.
func (t *Teacher) newRouter(ctx context.Context, order string) *router {
	c := t.Charter
	r := &router{
		picker: c.Grid.NewPicker(), shard: t.env.Shard, unavailable: make([]bool, c.Grid.Size()), tries: map[int]int{},
		trials: c.Trials,
	}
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
		_, err := t.describe(ctx, schemas.Body(kinds[kind]))
		if err == nil {
			continue
		}
		t.warn(fmt.Sprintf("%d cell(s) stay on the frontier, because the body %s is unavailable: %v",
			len(cells), kinds[kind], err))
		for _, cell := range cells {
			r.unavailable[cell] = true
		}
	}
	t.closeWithheldCells(r)
	// Shards must all deal the same picks, whatever each of their machines lacks.
	r.tiers = t.past.Tiers(order, slices.DeleteFunc(slices.Concat(byKind...), func(cell int) bool {
		return r.unavailable[cell] && !r.shard.isPart()
	}))
	return r
}

// closeWithheldCells marks as unavailable the cells whose tool may not be called. Attempts at them
// could only fail, and three failures in a row halt the run.
func (t *Teacher) closeWithheldCells(r *router) {
	c := t.Charter
	axis := slices.IndexFunc(c.ManifestationSpace, func(d schemas.Dimension) bool {
		return d.Dimension == coverage.DimensionTool && d.Witness == ""
	})
	if axis < 0 || c.Target == nil {
		return
	}
	allowed, closed := gate.Set{}, 0
	for _, tool := range body.Allowed(c, t.served) {
		allowed[tool.Name] = true
	}
	for cell := range c.Grid.Cells() {
		if !r.unavailable[cell] && !allowed[c.ManifestationSpace[axis].Values[c.Grid.Position(cell, axis)]] {
			r.unavailable[cell] = true
			closed++
		}
	}
	if closed > 0 {
		why := cmp.Or(strings.Join(t.withheld(), "; and "), "the charter does not let their tool be called")
		t.warn(fmt.Sprintf("%d cell(s) stay on the frontier, because %s", closed, why))
	}
}

// next returns the cell to try. The first round gives every cell one turn. After that, and only if mayRetry is set,
// it goes back to the cells that are not settled. Under trials, it repeats the first round instead.
func (r *router) next(mayRetry bool, isSettled func(cell int) bool) (cell int, ok bool) {
	for cell, ok = r.pick(); ok && !r.retrying; cell, ok = r.pick() {
		if r.picks++; r.shard.owns(r.picks-1) && !r.unavailable[cell] {
			if r.hasNoWorkingCall != nil && r.hasNoWorkingCall(cell) {
				r.postponed = append(r.postponed, cell)
				continue
			}
			r.tried = append(r.tried, cell)
			return cell, true
		}
	}
	if !ok && len(r.postponed) > 0 {
		cell, r.postponed = r.postponed[0], r.postponed[1:]
		return cell, true
	}
	if r.trials > 0 {
		if r.repeats == (r.trials-1)*len(r.tried) {
			return 0, false
		}
		r.repeats++
		return r.tried[(r.repeats-1)%len(r.tried)], true
	}
	if ok || !mayRetry {
		return cell, ok
	}
	r.retrying, r.tried = true, slices.DeleteFunc(r.tried, isSettled)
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
