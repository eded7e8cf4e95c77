package rank

import (
	"encoding/json"

	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/verify"
)

// An Ensemble says how many of a commission's entries passed each cell. Under trials, one passed trial is enough.
type Ensemble struct {
	Entries int `json:"entries"`
	// Nobody and Everybody count cells.
	Nobody    int `json:"passed_by_nobody"`
	Everybody int `json:"passed_by_everybody"`
	// Cells are in the charter's order, without the excluded ones.
	Cells []CellVerdict `json:"cells"`
}

// A CellVerdict counts the entries that passed a cell.
type CellVerdict struct {
	Cell   Cell `json:"cell"`
	Passed int  `json:"passed"`
}

// A Cell is spelled out only when it is shown, since a grid may be huge.
type Cell struct {
	Grid   *grid.Grid
	Number int
}

// MarshalJSON writes the cell's value in each dimension.
func (c Cell) MarshalJSON() ([]byte, error) { return json.Marshal(c.Grid.Cell(c.Number)) }

// ensemble returns nil for a commission with one entry.
func (c *Commission) ensemble() *Ensemble {
	if len(c.Entries) < 2 {
		return nil
	}
	e := &Ensemble{Entries: len(c.Entries), Cells: make([]CellVerdict, 0, c.grid.Total())}
	for cell := range c.grid.Cells() {
		e.Cells = append(e.Cells, CellVerdict{Cell{c.grid, cell}, c.passed[cell]})
		switch c.passed[cell] {
		case 0:
			e.Nobody++
		case e.Entries:
			e.Everybody++
		}
	}
	return e
}

// countPasses adds one entry's verdicts.
func (c *Commission) countPasses(skills []*verify.ListedSkill) {
	counted := map[int]bool{}
	for _, skill := range skills {
		cell, _ := c.grid.Find(skill.Cell) // the entry is verified, and its grid is part of the commission
		if skill.Covers && !counted[cell] {
			counted[cell] = true
			c.passed[cell]++
		}
	}
}
