package school

import (
	"bytes"
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A Digest is what teaching one charter needs of the ledger. It keeps a few facts of each row, and the place to read
// the rest, so that a large ledger costs little time and memory. The zero Digest has no rows.
type Digest struct {
	school  School
	charter *charter.Charter
	entries []entry
	// latest has the position in entries of each attempt's last row.
	latest map[string]int
	names  map[string]string
	read   bookmark

	parser  jsondoc.Parser
	fitsRow fit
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
	d := Digest{school: s, charter: c, names: map[string]string{}, fitsRow: fitOf(reflect.TypeFor[Row]())}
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
	row, err := d.skim(line)
	if err != nil {
		return err
	}
	c, e := d.charter, entry{offset: offset, length: int64(len(line)), cell: noCell, counts: true}
	var id string
	var invariant, gate []byte
	var cell jsondoc.Value
	for key, value := range row.Members() {
		switch string(key.TextBytes()) {
		case "id":
			id = value.Text()
		case "school_ref":
			e.counts = e.counts && (len(value.TextBytes()) == 0 || value.Is(c.SchoolRef))
		case "void":
			e.counts = e.counts && !value.IsTrue()
		case "run":
			e.run = d.share(value.TextBytes())
		case "model":
			e.model = d.share(value.TextBytes())
		case "passed":
			e.passed = value.IsTrue()
		case "score":
			e.score, _ = value.Get("total").Float()
		case "invariant_id":
			invariant = value.TextBytes()
		case "gate_of_record":
			gate = value.TextBytes()
		case "cell":
			cell = value
		}
	}
	if string(invariant) == c.InvariantRef.InvariantID && string(gate) == c.GateOfRecord {
		if number, found := c.Grid.FindValue(cell); found && !c.Grid.Excluded(number) {
			e.cell = number
		}
	}
	if earlier, found := d.latest[id]; found {
		d.entries[earlier].replacedAt = len(d.entries)
	}
	d.latest[id], d.entries = len(d.entries), append(d.entries, e)
	return nil
}

// share returns the one copy of a name that many rows repeat.
func (d *Digest) share(name []byte) string {
	shared, found := d.names[string(name)]
	if !found {
		shared = string(name)
		d.names[shared] = shared
	}
	return shared
}

// skim indexes a line that holds a row. Any line that is not plainly one is left to parseRow, so that the two agree
// on what is damaged, and on what an oddly written row says.
func (d *Digest) skim(line []byte) (jsondoc.Value, error) {
	v, end, err := d.parser.Next(line)
	if err == nil && jsondoc.SkipSpace(line, end) == len(line) && v.Get("ledger_version").Is(ledgerVersion) &&
		d.fitsRow(v) && !holdsLoneSurrogate(v) {
		return v, nil
	}
	var row Row
	if err := parseRow(line, &row); err != nil {
		return jsondoc.Value{}, err
	}
	row.Time, row.Review = time.Time{}, nil // no entry needs them, and not all that decodes can be encoded again
	return jsondoc.From(row)
}

func holdsLoneSurrogate(v jsondoc.Value) bool {
	return (bytes.Contains(v.Raw(), []byte(`\ud`)) || bytes.Contains(v.Raw(), []byte(`\uD`))) &&
		v.AnyText(true, func(text []byte) bool { return !utf8.Valid(text) })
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
