package report

import (
	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/verify"
)

// The states of a cell, as the script cells.js knows them.
const (
	cellUntried byte = iota
	cellTried
	cellCovered
	cellExcluded
)

type gridView struct {
	Dimensions []verify.DimensionCoverage `json:"dimensions"`
	// States is gzipped, and has a byte for each cell, in the grid's order.
	States []byte `json:"states"`
}

// newGridView also gives each skill the number of its cell.
func newGridView(g *grid.Grid, coverage *verify.Coverage, skills []*skill) (*gridView, error) {
	states := make([]byte, g.Size())
	for cell := range g.ExcludedCells() {
		states[cell] = cellExcluded
	}
	for _, listed := range skills {
		cell, err := g.Find(listed.Cell)
		if err != nil {
			return nil, err
		}
		if listed.CellNumber = cell; listed.Covers {
			states[cell] = cellCovered
		} else if states[cell] == cellUntried {
			states[cell] = cellTried
		}
	}
	return &gridView{coverage.Dimensions(), new(packer).pack(states)}, nil
}
