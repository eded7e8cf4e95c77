package verify

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

// Coverage is how much of a charter's grid the evidence covers.
type Coverage struct {
	CharterRef string `json:"charter_ref"`
	// CommissionRef is the hash of the charter without the members that [Policy] ignores, such as model.
	CommissionRef string `json:"commission_ref"`
	GateOfRecord  string `json:"gate_of_record"`
	CellsTotal    int    `json:"cells_total"`
	CellsExcluded int    `json:"cells_excluded"`
	CellsVisited  int    `json:"cells_visited"`
	CellsCovered  int    `json:"cells_covered"`
	// WilsonLowerBound is the headline figure: that of the pass rate under trials, and otherwise of the cells covered.
	WilsonLowerBound float64 `json:"wilson_lower_bound"`
	// BestReachableBound is the bound if each skill that the budget allows covered a new cell. Under trials it is
	// that of the pass rate, if all passed.
	BestReachableBound float64 `json:"best_reachable_bound"`
	// Asserted names the dimensions whose labels the evidence does not confirm.
	Asserted []string `json:"asserted_dimensions"`

	// Disposition is what a curriculum's evidence makes of the claim. A charter has none.
	Disposition schemas.Disposition `json:"disposition,omitempty"`
	// UnresolvedBecause says why the disposition is unresolved. It is for people, and may change.
	UnresolvedBecause string `json:"unresolved_because,omitempty"`
	// Counterexamples are the hashes of the listed skills that fail the gate of record.
	Counterexamples []string `json:"counterexamples,omitempty"`
	// Challenges counts the listed skills that came of the advocate's harder goals.
	Challenges int `json:"challenges,omitempty"`
	// Scenarios has a result for each scenario of a curriculum's charter.
	Scenarios []ScenarioResult `json:"scenarios,omitempty"`
	// Trials is nil unless this is a curriculum whose charter has trials.
	Trials *Trials `json:"trials,omitempty"`

	tally      *coverage.Tally
	breakdowns []schemas.Breakdown
	// sealed counts as the curriculum's edition did. Packs are compiled from it, so that they keep their bytes.
	sealed *coverage.Tally
}

func newCoverage(t *coverage.Tally) *Coverage {
	c := t.Charter
	asserted := []string{}
	for _, dimension := range c.ManifestationSpace {
		if !coverage.Witnessed(c, dimension) {
			asserted = append(asserted, dimension.Dimension)
		}
	}
	return &Coverage{
		CharterRef: c.Ref, CommissionRef: c.Commission().ContentHash().String(),
		GateOfRecord: c.GateOfRecord, CellsTotal: c.Grid.Total(), CellsExcluded: c.Grid.Size() - c.Grid.Total(),
		CellsVisited: t.Visited, CellsCovered: t.Covered, WilsonLowerBound: t.Score(),
		BestReachableBound: coverage.BestBound(c),
		Asserted:           asserted, tally: t,
	}
}

// Err returns a [RefusalError] if the coverage has no grid behind it, as when it was decoded from JSON.
// Its fields can still be read, but [Coverage.Frontier] and [Coverage.Dimensions] have nothing to give.
func (c *Coverage) Err() error {
	if c == nil || c.tally == nil {
		return lacksEvidence("", "the grid")
	}
	return nil
}

// lacksEvidence is the refusal for a report that was decoded or built by hand, and so lacks what a caller needs.
func lacksEvidence(file, needed string) error {
	return finding.Wrap(finding.RefusedReport, file,
		fmt.Errorf("the report does not hold %s, as when it was decoded from JSON; verify the evidence again", needed))
}

// Frontier yields the cells that are not covered, in the charter's order.
// An empty frontier means that every cell is covered only if [Coverage.Err] is nil.
func (c *Coverage) Frontier() iter.Seq[schemas.Cell] {
	return func(yield func(schemas.Cell) bool) {
		if c.Err() != nil {
			return
		}
		for cell := range c.tally.Frontier() {
			if !yield(c.tally.Charter.Grid.Cell(cell)) {
				return
			}
		}
	}
}

// WriteFrontier writes [Coverage.Frontier] as a JSON array. It is much quicker than encoding each cell.
func (c *Coverage) WriteFrontier(w io.Writer) error {
	if err := c.Err(); err != nil {
		return err
	}
	grid := c.tally.Charter.Grid
	size, _ := grid.JSONSize()
	const chunkBytes = 64 << 10
	out, separator := bufio.NewWriter(w), "["
	var text []byte
	for cells := range slices.Chunk(slices.Collect(c.tally.Frontier()), 1+int(chunkBytes*int64(grid.Size())/size)) {
		text = grid.AppendJSON(text[:0], slices.Values(cells))
		_, _ = out.WriteString(separator)
		_, _ = out.Write(text[1 : len(text)-1]) // a failed write surfaces at the end
		separator = ","
	}
	_, _ = out.WriteString(strings.TrimSuffix(separator, ",") + "]")
	return out.Flush()
}

// A DimensionCoverage breaks coverage down by the values of one dimension.
type DimensionCoverage struct {
	Dimension string          `json:"dimension"`
	Witnessed bool            `json:"witnessed"`
	Values    []ValueCoverage `json:"values"`
}

// A ValueCoverage counts the cells that have one value.
type ValueCoverage struct {
	Value        string `json:"value"`
	CellsTotal   int    `json:"cells_total"`
	CellsVisited int    `json:"cells_visited"`
	CellsCovered int    `json:"cells_covered"`
}

// Dimensions breaks the coverage down, in the charter's order. It returns nil unless [Coverage.Err] is nil.
func (c *Coverage) Dimensions() []DimensionCoverage {
	if c.Err() != nil {
		return nil
	}
	t := c.tally
	var dimensions []DimensionCoverage
	for a, dimension := range t.Charter.ManifestationSpace {
		values := make([]ValueCoverage, len(dimension.Values))
		for n, value := range dimension.Values {
			values[n].Value = value
		}
		if len(values) == 1 {
			values[0] = ValueCoverage{values[0].Value, c.CellsTotal, c.CellsVisited, c.CellsCovered}
		} else {
			c.count(a, values)
		}
		dimensions = append(dimensions,
			DimensionCoverage{dimension.Dimension, coverage.Witnessed(t.Charter, dimension), values})
	}
	return dimensions
}

func (c *Coverage) count(axis int, values []ValueCoverage) {
	grid := c.tally.Charter.Grid
	for cell := range grid.Cells() {
		value := &values[grid.Position(cell, axis)]
		value.CellsTotal++
		if c.tally.IsVisited(cell) {
			value.CellsVisited++
		}
		if c.tally.IsCovered(cell) {
			value.CellsCovered++
		}
	}
}
