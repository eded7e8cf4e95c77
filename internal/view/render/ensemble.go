package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/schemas"
)

// The most cells that are listed for each of nobody, some and everybody, and the most that are drawn.
const (
	maxListedCells = 40
	maxDrawnCells  = 2000
)

// An EnsembleSection says how many entries passed each cell, as a table and as a grid.
type EnsembleSection struct {
	Summary string
	// Table has the hardest cells first.
	Table Table
	Grid  []GridRow
	// Undrawn says what Grid leaves out, if anything.
	Undrawn string
}

// A GridRow has the cells that differ only in the last dimension.
type GridRow struct {
	Label string
	Tiles []Tile
}

// A Tile is one cell. Who is "nobody", "some" or "everybody".
type Tile struct{ Label, Passed, Who string }

func newEnsembleSection(c *rank.Commission) *EnsembleSection {
	e := c.Ensemble
	if e == nil {
		return nil
	}
	s := &EnsembleSection{Table: Table{{"passed", "by", "cell"}}, Summary: fmt.Sprintf(
		"Of %s, nobody passes %d and everybody passes %d", count(len(e.Cells), "cell"), e.Nobody, e.Everybody)}
	if slices.ContainsFunc(c.Entries, func(e *rank.Entry) bool { return e.Trials != nil && e.Trials.PerCell > 1 }) {
		s.Summary += ", in at least one trial"
	}
	s.list(e)
	s.draw(e)
	return s
}

func tileOf(v rank.CellVerdict, entries int) Tile {
	tile := Tile{Passed: fmt.Sprintf("%d/%d", v.Passed, entries), Who: "some"}
	switch v.Passed {
	case 0:
		tile.Who = "nobody"
	case entries:
		tile.Who = "everybody"
	}
	return tile
}

func (s *EnsembleSection) list(e *rank.Ensemble) {
	cells := slices.Clone(e.Cells)
	slices.SortStableFunc(cells, func(a, b rank.CellVerdict) int { return cmp.Compare(a.Passed, b.Passed) })
	some := len(cells) - e.Everybody
	for _, group := range [][]rank.CellVerdict{cells[:e.Nobody], cells[e.Nobody:some], cells[some:]} {
		for n, v := range group {
			tile := tileOf(v, e.Entries)
			if n == maxListedCells {
				s.Table = append(s.Table, []string{"-", tile.Who, moreCells(len(group) - n)})
				break
			}
			s.Table = append(s.Table, []string{tile.Passed, tile.Who, CellLabel(v.Cell.Grid.Cell(v.Cell.Number))})
		}
	}
}

func (s *EnsembleSection) draw(e *rank.Ensemble) {
	rows := map[string]int{}
	for n, v := range e.Cells {
		if n == maxDrawnCells {
			s.Undrawn = moreCells(len(e.Cells) - n)
			return
		}
		cell, axes := v.Cell.Grid.Cell(v.Cell.Number), v.Cell.Grid.Axes
		tile, last := tileOf(v, e.Entries), axes[len(axes)-1].Name
		tile.Label = CellLabel(schemas.Cell{last: cell[last]})
		delete(cell, last)
		label := CellLabel(cell)
		if _, isStarted := rows[label]; !isStarted {
			rows[label], s.Grid = len(s.Grid), append(s.Grid, GridRow{Label: label})
		}
		s.Grid[rows[label]].Tiles = append(s.Grid[rows[label]].Tiles, tile)
	}
}

func moreCells(n int) string {
	return fmt.Sprintf("and %s; --format json lists them", count(n, "more cell"))
}
