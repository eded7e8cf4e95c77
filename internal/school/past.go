package school

import (
	"github.com/supervisor/supervisor/internal/charter"
	"github.com/supervisor/supervisor/internal/score"
	"github.com/supervisor/supervisor/schemas"
)

// A Past is what a school knew when a run began. The zero Past knows nothing.
type Past struct {
	// rows are the attempts at the run's invariant.
	rows      []Row
	cells     map[string]record
	standings map[string]float64
}

type record struct{ attempts, covered int }

// NewPast sums up the rows of a charter's school.
func NewPast(rows []Row, c *charter.Charter) Past {
	p := Past{cells: map[string]record{}, standings: map[string]float64{}}
	for _, row := range rows {
		if row.SchoolRef != c.SchoolRef && row.SchoolRef != "" {
			continue
		}
		p.standings[row.Model] = score.Average(p.standings[row.Model], row.Score.Total)
		if row.Invariant == c.InvariantRef.InvariantID && row.Gate == c.GateOfRecord {
			key := row.Cell.Key()
			cell := p.cells[key]
			if cell.attempts++; row.Passed {
				cell.covered++
			}
			p.rows, p.cells[key] = append(p.rows, row), cell
		}
	}
	return p
}

// Band returns the role that a model has earned.
func (p Past) Band(model string) score.Band { return score.BandOf(p.standings[model]) }

// Difficulty returns how hard a cell has proved.
func (p Past) Difficulty(cell schemas.Cell) (level score.Difficulty, weight float64) {
	seen := p.cells[cell.Key()]
	return score.OfCell(seen.attempts, seen.covered)
}
