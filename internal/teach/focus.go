package teach

import (
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/schemas"
)

// A Focus narrows a run to some of the charter's cells. Each of those gets its turn, however many fail before it.
// The tools of other cells may still be called, to set up and to read back.
type Focus struct {
	Teaches func(schemas.Cell) bool
	// Hunts says of a cell that is not taught whether its tool is searched for bugs all the same.
	Hunts func(schemas.Cell) bool
}

// focus closes the cells that are not wanted, and settles how far their tools are explored.
func (r *run) focus() {
	focus, grid := r.options.Focus, r.teacher.Charter.Grid
	if focus == nil {
		return
	}
	r.scheduler.triesEveryCell = true
	efforts := map[string]explore.Effort{}
	for number := range grid.Cells() {
		cell, effort := grid.Cell(number), explore.ForRecipe
		if !focus.Teaches(cell) {
			r.router.unavailable[number], effort = true, explore.ForOthers
			r.ending.hasWorked = true // so the only tool taught may crash without counting as a dead server
			if focus.Hunts(cell) {
				effort = explore.ForBugs
			}
		}
		tool := cell[coverage.DimensionTool]
		if known, isKnown := efforts[tool]; !isKnown || effort < known {
			efforts[tool] = effort
		}
	}
	r.teacher.efforts = efforts
}
