package school

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/wilson"
)

// An Invariant is the school's evidence for one invariant and gate, over the grids of all its charters.
type Invariant struct {
	ID       string `json:"invariant_id"`
	Gate     string `json:"gate_of_record"`
	Attempts int    `json:"attempts"`
	Cells    int    `json:"cells_total"`
	// Trajectory has the school's coverage after each run.
	Trajectory   []Point        `json:"trajectory"`
	NeverCovered []schemas.Cell `json:"never_covered"`
	// Dissent counts the skills that passed the gate although the reviewer objected, which hints at a weak gate.
	Dissent int `json:"dissent"`
	// Objections counts that dissent by its rationale.
	Objections map[string]int `json:"objections"`
}

// A Point is the coverage at one time.
type Point struct {
	Time    time.Time `json:"time"`
	Covered int       `json:"cells_covered"`
	Bound   float64   `json:"wilson_lower_bound"`
}

// Invariants reports the evidence for each invariant, as computed from the ledger.
type Invariants struct {
	Invariants []Invariant `json:"invariants"`
}

// groups splits rows by a key, in the keys' order. A row with the key "" is left out.
func groups(rows []Row, key func(Row) string) (all [][]Row) {
	byKey := map[string][]Row{}
	for _, row := range rows {
		if k := key(row); k != "" {
			byKey[k] = append(byKey[k], row)
		}
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		all = append(all, byKey[k])
	}
	return all
}

// Invariants summarises the rows for each invariant and gate, including the cells that no run has covered.
func (s School) Invariants(rows []Row) (Invariants, error) {
	view := Invariants{[]Invariant{}}
	invariantAndGate := func(row Row) string { return strings.TrimSpace(row.Invariant + " " + row.Gate) }
	for _, attempts := range groups(rows, invariantAndGate) {
		cells, err := s.cellsOf(attempts)
		if err != nil {
			return view, err
		}
		view.Invariants = append(view.Invariants, summarise(attempts, cells))
	}
	return view, nil
}

// cellsOf returns the cells of the rows' charters, by key.
func (s School) cellsOf(rows []Row) (map[string]schemas.Cell, error) {
	cells := map[string]schemas.Cell{}
	for _, attempts := range groups(rows, func(row Row) string { return row.CharterRef }) {
		c, err := s.charter(attempts[0].CharterRef)
		if err != nil {
			return nil, err
		}
		for number := range c.Grid.Cells() {
			cell := schemas.Cell(c.Grid.Cell(number))
			cells[cell.Key()] = cell
		}
	}
	return cells, nil
}

// charter loads a stored charter by its hash.
func (s School) charter(ref string) (*charter.Charter, error) {
	path := s.path(chartersDir, ref)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := docfile.One(path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	return charter.Load(path, doc)
}

func summarise(rows []Row, open map[string]schemas.Cell) Invariant {
	v := Invariant{
		ID: rows[0].Invariant, Gate: rows[0].Gate, Cells: len(open),
		NeverCovered: []schemas.Cell{}, Objections: map[string]int{},
	}
	lastOfRun := map[string]int{}
	for n, row := range rows {
		lastOfRun[row.Run] = n
	}
	for n, row := range rows {
		if !row.Void {
			v.Attempts++
		}
		if row.Passed {
			delete(open, row.Cell.Key())
		}
		if row.Verdict == schemas.Pass && row.Review != nil && row.Review.Opinion == schemas.OpinionDissent {
			v.Dissent++
			v.Objections[row.Review.Rationale]++
		}
		if covered := v.Cells - len(open); lastOfRun[row.Run] == n {
			v.Trajectory = append(v.Trajectory, Point{row.Time, covered, wilson.Lower(covered, v.Cells)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(open)) {
		v.NeverCovered = append(v.NeverCovered, open[key])
	}
	return v
}

// maxListed is the longest list in a text report. JSON output is not cut.
const maxListed = 20

// WriteText writes the view for people.
func (view Invariants) WriteText(w io.Writer) {
	for _, v := range view.Invariants {
		terminal.Linef(w, "%s (%s): %d of %d cells covered, in %s",
			v.ID, v.Gate, v.Cells-len(v.NeverCovered), v.Cells, terminal.Count(v.Attempts, "attempt"))
		for _, point := range v.Trajectory[max(len(v.Trajectory)-maxListed, 0):] {
			terminal.Linef(w, "  %s  %d covered, bound %.3f", point.Time.Format(time.DateTime), point.Covered, point.Bound)
		}
		terminal.Linef(w, "  never covered: %d", len(v.NeverCovered))
		for _, cell := range v.NeverCovered[:min(len(v.NeverCovered), maxListed)] {
			terminal.Linef(w, "    %s", render.CellLabel(cell))
		}
		terminal.Linef(w, "  dissent on a pass: %d", v.Dissent)
		commonest := slices.SortedFunc(maps.Keys(v.Objections), func(a, b string) int {
			return cmp.Or(v.Objections[b]-v.Objections[a], cmp.Compare(a, b))
		})
		for _, objection := range commonest[:min(len(commonest), maxListed)] {
			terminal.Linef(w, "    %d x %.200s", v.Objections[objection], objection)
		}
	}
}
