package school

import (
	"cmp"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/wilson"
)

// A Past is what a school knew of a charter's cells, and of the models, when a run began. The zero Past knows nothing.
type Past struct {
	charter   *charter.Charter
	cells     map[int]record
	standings map[string]float64
}

type record struct{ attempts, covered int }

// Past sums up the ledger as it was when it had so many rows.
func (d *Digest) Past(rows int) Past {
	p := Past{charter: d.charter, cells: map[int]record{}, standings: map[string]float64{}}
	for _, e := range d.entries[:min(rows, len(d.entries))] {
		if !e.counts || e.replacedAt != 0 && e.replacedAt < rows {
			continue
		}
		p.standings[e.model] = score.Average(p.standings[e.model], e.score)
		if e.cell != noCell {
			seen := p.cells[e.cell]
			if seen.attempts++; e.passed {
				seen.covered++
			}
			p.cells[e.cell] = seen
		}
	}
	return p
}

// Band returns the role that a model has earned.
func (p Past) Band(model string) score.Band { return score.BandOf(p.standings[model]) }

// Difficulty returns how hard a cell has proved.
func (p Past) Difficulty(cell schemas.Cell) (level score.Difficulty, weight float64) {
	var seen record
	if len(p.cells) > 0 {
		if number, err := p.charter.Grid.Find(cell); err == nil {
			seen = p.cells[number]
		}
	}
	return score.OfCell(seen.attempts, seen.covered)
}

// Reach counts the cells that earlier runs visited and covered.
func (p Past) Reach() (visited, covered int) {
	for _, seen := range p.cells {
		covered += min(seen.covered, 1)
	}
	return len(p.cells), covered
}

// The orders in which a run can take its cells.
const (
	// Stratified takes no notice of the school.
	Stratified = "stratified"
	// Frontier starts with the cells that no earlier run covered.
	Frontier = "frontier"
	// UpperBound starts with the highest Wilson upper bound on a cell's pass rate and, among equals, the least tried.
	UpperBound = "upper-bound"
)

// Tiers groups cells by how soon an order wants them, soonest first.
func (p Past) Tiers(order string, cells []int) [][]int {
	type rank struct {
		promise  float64
		attempts int
	}
	byRank := map[rank][]int{}
	for _, cell := range cells {
		var r rank
		if seen := p.cells[cell]; order == Frontier && seen.covered == 0 {
			r.promise = 1
		} else if order == UpperBound {
			// Rounding must not put a cell that always passed before or after one that was never tried.
			r = rank{float64(float32(wilson.Upper(seen.covered, seen.attempts))), seen.attempts}
		}
		byRank[r] = append(byRank[r], cell)
	}
	var tiers [][]int
	for _, r := range slices.SortedFunc(maps.Keys(byRank), func(a, b rank) int {
		return cmp.Or(cmp.Compare(b.promise, a.promise), cmp.Compare(a.attempts, b.attempts))
	}) {
		tiers = append(tiers, byRank[r])
	}
	return tiers
}
