package repair

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/schemas"
)

// exclusions returns partial cells that remove exactly the unwanted cells from a grid. Each is as wide as it can be:
// a dimension is left out of it wherever that removes no wanted cell.
func exclusions(g *grid.Grid, unwanted map[int]bool) (partials []schemas.Cell) {
	removed := map[int]bool{}
	for _, cell := range slices.Sorted(maps.Keys(unwanted)) {
		if removed[cell] {
			continue
		}
		partial, matches, stride := g.Cell(cell), []int{cell}, g.Size()
		for a, axis := range g.Axes {
			stride /= len(axis.Values)
			var wider []int
			for _, match := range matches {
				for n := range axis.Values {
					wider = append(wider, match+(n-g.Position(cell, a))*stride)
				}
			}
			if !slices.ContainsFunc(wider, func(other int) bool { return !unwanted[other] && !g.Excluded(other) }) {
				matches = wider
				delete(partial, axis.Name)
			}
		}
		for _, match := range matches {
			removed[match] = true
		}
		partials = append(partials, partial)
	}
	return partials
}
