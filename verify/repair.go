package verify

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// A Repair is how a successor's commission differs from its parent's. All but Rationale is recomputed.
type Repair struct {
	Rationale string `json:"rationale"`
	// CellsGivenUp counts the parent's cells that no cell of the successor matches in the dimensions that both have.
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
		Rationale:  scrub.Message(successor.Repair.Rationale),
		Exclusions: lacking(successor.ManifestationExcludes, before.ManifestationExcludes),
		Changed:    changedMembers(before.Commission(), successor.Commission()),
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
			if name := key.Text(); name != "charter_id" && name != "repair" && name != "manifestation_excludes" &&
				!before.Get(name).Equal(after.Get(name)) {
				changed = append(changed, name)
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// keptCells tells whether a later grid has a cell that agrees with an earlier one's on every dimension that they share.
// Adding, dropping or renaming a dimension thus gives nothing up, and hides no counterexample.
func keptCells(before, after *grid.Grid) func(cell int) bool {
	shared, claimed := sharedAxes(before, after), make([]bool, after.Size())
	for cell := range after.Cells() {
		key := 0
		for _, axis := range shared {
			key = key*axis.size + after.Position(cell, axis.after)
		}
		claimed[key] = true
	}
	return func(cell int) bool {
		key := 0
		for _, axis := range shared {
			position := axis.moved[before.Position(cell, axis.before)]
			if position < 0 {
				return false
			}
			key = key*axis.size + position
		}
		return claimed[key]
	}
}

// A sharedAxis is a dimension of two grids.
type sharedAxis struct {
	before, after int
	// size counts the later values, and moved has each earlier value's position among them, or -1.
	size  int
	moved []int
}

// sharedAxes stops at an axis that keeps no value, and passes over one whose only value is kept,
// since a grid may have any number of those.
func sharedAxes(before, after *grid.Grid) (shared []sharedAxis) {
	later := map[string]int{}
	for a, axis := range after.Axes {
		later[axis.Name] = a
	}
	for b, axis := range before.Axes {
		a, both := later[axis.Name]
		if !both || len(axis.Values) == 1 && slices.Equal(axis.Values, after.Axes[a].Values) {
			continue
		}
		fromOne := map[string]int{}
		for n, value := range after.Axes[a].Values {
			fromOne[value] = n + 1
		}
		moved := make([]int, len(axis.Values))
		for n, value := range axis.Values {
			moved[n] = fromOne[value] - 1
		}
		if shared = append(shared, sharedAxis{b, a, len(fromOne), moved}); slices.Max(moved) < 0 {
			break
		}
	}
	return shared
}
