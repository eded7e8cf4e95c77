package school

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
)

// A Digest is what teaching one charter needs of the ledger. It keeps a few facts of each row, so that a large ledger
// costs little memory. The zero Digest has no rows.
type Digest struct {
	charter *charter.Charter
	entries []entry
}

// An entry stands for one row.
type entry struct {
	// replacedAt is the position of the same attempt's next row, or 0 if it has none.
	replacedAt int
	model      string
	score      float64
	toolErrors []string
	// cell is the row's number in the charter's grid, or noCell if the row is no attempt at its invariant there.
	cell int
	// counts is set unless the row is void or belongs to another school_ref. A graded patch belongs to none.
	counts, passed bool
}

const noCell = -1

// Digest reads the ledger, and fails where [School.Rows] does.
func (s School) Digest(c *charter.Charter) (Digest, error) {
	d, latest := Digest{charter: c}, map[string]int{}
	err := s.read("", func(row Row) {
		e := entry{
			model: row.Model, score: row.Score.Total, cell: noCell,
			counts: !row.Void && (row.SchoolRef == "" || row.SchoolRef == c.SchoolRef), passed: row.Passed,
		}
		if row.Invariant == c.InvariantRef.InvariantID && row.Gate == c.GateOfRecord {
			if number, err := c.Grid.Find(row.Cell); err == nil {
				e.cell, e.toolErrors = number, row.ToolErrors
			}
		}
		if earlier, found := latest[row.ID]; found {
			d.entries[earlier].replacedAt = len(d.entries)
		}
		latest[row.ID], d.entries = len(d.entries), append(d.entries, e)
	})
	return d, err
}

// Len returns the number of rows, including those that later ones replaced.
func (d *Digest) Len() int { return len(d.entries) }

// RecentAttempts returns what [Memory] tells of the last few attempts at the charter's cells, newest first.
func (d *Digest) RecentAttempts() (recent []Row) {
	const most = 10
	for _, e := range slices.Backward(d.entries) {
		if len(recent) < most && e.replacedAt == 0 && e.counts && e.cell != noCell {
			recent = append(recent, Row{Cell: d.charter.Grid.Cell(e.cell), Passed: e.passed, ToolErrors: e.toolErrors})
		}
	}
	return recent
}
