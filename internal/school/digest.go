package school

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
)

// A Digest is what teaching one charter needs of the ledger. It keeps a few facts of each row, and the place to read
// the rest, so that a large ledger costs little memory. The zero Digest has no rows.
type Digest struct {
	school  School
	charter *charter.Charter
	entries []entry
	// latest has the position in entries of each attempt's last row.
	latest map[string]int
	read   bookmark
}

// An entry stands for one row.
type entry struct {
	offset, length int64
	// replacedAt is the position of the same attempt's next row, or 0 if it has none.
	replacedAt int
	run, model string
	score      float64
	// cell is the row's number in the charter's grid, or noCell if the row is no attempt at its invariant there.
	cell int
	// counts is set unless the row is void or belongs to another school_ref. A graded patch belongs to none.
	counts, passed bool
}

const noCell = -1

// Digest reads the ledger, and fails where [School.Rows] does.
func (s School) Digest(c *charter.Charter) (Digest, error) {
	d := Digest{school: s, charter: c}
	err := d.catchUp()
	return d, err
}

// Len returns the number of rows, including those that later ones replaced.
func (d *Digest) Len() int { return len(d.entries) }

// catchUp reads the rows that were appended since it last ran, or all of them if the ledger has been rewritten.
func (d *Digest) catchUp() error {
	if d.entries == nil || !d.read.holds(d.school.ledgerPath()) {
		d.entries, d.latest, d.read = nil, map[string]int{}, bookmark{}
	}
	return d.read.advance(d.school.ledgerPath(), d.add)
}

func (d *Digest) add(line []byte, offset int64) error {
	var row Row
	if err := parseRow(line, &row); err != nil {
		return err
	}
	c := d.charter
	e := entry{
		offset: offset, length: int64(len(line)), run: row.Run, model: row.Model, score: row.Score.Total, cell: noCell,
		counts: !row.Void && (row.SchoolRef == "" || row.SchoolRef == c.SchoolRef), passed: row.Passed,
	}
	if row.Invariant == c.InvariantRef.InvariantID && row.Gate == c.GateOfRecord {
		if number, err := c.Grid.Find(row.Cell); err == nil {
			e.cell = number
		}
	}
	if earlier, found := d.latest[row.ID]; found {
		d.entries[earlier].replacedAt = len(d.entries)
	}
	d.latest[row.ID], d.entries = len(d.entries), append(d.entries, e)
	return nil
}

// RecentAttempts returns the last few attempts at the charter's invariant and grid, newest first.
func (d *Digest) RecentAttempts() ([]Row, error) {
	const most = 10
	var recent []entry
	for _, e := range slices.Backward(d.entries) {
		if len(recent) < most && e.replacedAt == 0 && e.counts && e.cell != noCell {
			recent = append(recent, e)
		}
	}
	return d.rows(recent)
}

// rowsOfRun returns the latest row of each of a run's attempts, as the ledger is now.
func (d *Digest) rowsOfRun(run string) ([]Row, error) {
	if err := d.catchUp(); err != nil {
		return nil, err
	}
	var own []entry
	for _, e := range d.entries {
		if e.replacedAt == 0 && e.run == run {
			own = append(own, e)
		}
	}
	return d.rows(own)
}

// rows reads the whole rows that entries stand for.
func (d *Digest) rows(entries []entry) ([]Row, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	ledger, err := os.Open(d.school.ledgerPath())
	if err != nil {
		return nil, err
	}
	defer ledger.Close()
	rows := make([]Row, len(entries))
	for n, e := range entries {
		line, err := io.ReadAll(io.NewSectionReader(ledger, e.offset, e.length))
		if err != nil {
			return nil, err
		}
		if parseRow(line, &rows[n]) != nil {
			return nil, errors.New(ledger.Name() + " was rewritten while it was being read")
		}
	}
	return rows, nil
}
