package verify

import (
	"slices"

	"github.com/supervisor/supervisor/internal/charter"
	"github.com/supervisor/supervisor/internal/gate"
	"github.com/supervisor/supervisor/internal/grid"
	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// A Repair is how a successor's commission differs from its parent's. All but Rationale is recomputed.
type Repair struct {
	Rationale string `json:"rationale"`
	// CellsGivenUp counts the parent's cells that the successor's grid lacks.
	CellsGivenUp int `json:"cells_given_up"`
	// Exclusions are the successor's that the parent does not have.
	Exclusions []schemas.Cell `json:"exclusions,omitempty"`
	// Changed names the members of the commission that differ, other than charter_id, repair and added exclusions.
	Changed []string `json:"changed,omitempty"`
	// CounterexamplesKept counts the parent's counterexamples in cells that the successor still claims.
	CounterexamplesKept int `json:"counterexamples_kept"`
}

func newRepair(parent *Subject, successor *charter.Charter) *Repair {
	before := parent.charter()
	r := &Repair{
		Rationale: redact.Message(successor.Repair.Rationale), Exclusions: lacking(successor.ManifestationExcludes, before.ManifestationExcludes),
		Changed: changedMembers(before.Commission(), successor.Commission()),
	}
	if len(lacking(before.ManifestationExcludes, successor.ManifestationExcludes)) > 0 {
		r.Changed = append(r.Changed, "manifestation_excludes")
	}
	isKept := keptCells(before.Grid, successor.Grid)
	for cell := range before.Grid.Cells() {
		if !isKept(cell) {
			r.CellsGivenUp++
		}
	}
	for _, p := range parent.Coverage.tally.Counterexamples() {
		if isKept(p.Cell) {
			r.CounterexamplesKept++
		}
	}
	return r
}

// lacking returns the cells that are not among the others.
func lacking(cells, others []schemas.Cell) []schemas.Cell {
	known := gate.Set{}
	for _, cell := range others {
		known[cell.Key()] = true
	}
	return slices.DeleteFunc(slices.Clone(cells), func(cell schemas.Cell) bool { return known[cell.Key()] })
}

func changedMembers(before, after jsondoc.Value) (changed []string) {
	for _, commission := range []jsondoc.Value{before, after} {
		for key := range commission.Members() {
			if name := key.Text(); name != "charter_id" && name != "repair" && name != "manifestation_excludes" && !before.Get(name).Equal(after.Get(name)) {
				changed = append(changed, name)
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// keptCells tells whether a cell of one grid is in another, whose dimensions and values may differ.
func keptCells(before, after *grid.Grid) func(cell int) bool {
	if slices.EqualFunc(before.Axes, after.Axes, func(a, b grid.Axis) bool { return a.Name == b.Name && slices.Equal(a.Values, b.Values) }) {
		return func(cell int) bool { return !after.Excluded(cell) }
	}
	return func(cell int) bool {
		_, err := after.Find(before.Cell(cell))
		return err == nil
	}
}
