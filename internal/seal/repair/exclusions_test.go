package repair

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/grid"
)

func TestExclusionsRemoveExactlyTheUnwantedCells(t *testing.T) {
	for set := 1; set < 1<<10-1; set++ {
		g, _ := grid.New([]grid.Axis{
			{Name: "a", Values: []string{"0", "1"}},
			{Name: "b", Values: []string{"0", "1", "2"}},
			{Name: "c", Values: []string{"0", "1"}},
		})
		if err := g.Exclude(map[string]string{"a": "1", "b": "2"}); err != nil { // the last two cells
			t.Fatal(err)
		}
		unwanted := map[int]bool{}
		for cell := range g.Cells() {
			if set>>cell&1 == 1 {
				unwanted[cell] = true
			}
		}
		partials := exclusions(g, unwanted)
		for _, partial := range partials {
			if err := g.Exclude(partial); err != nil {
				t.Fatal(err)
			}
		}
		for cell := range 10 {
			if g.Excluded(cell) != unwanted[cell] {
				t.Fatalf("%v is wrong about cell %d of %v", partials, cell, unwanted)
			}
		}
		if set == 0b11_0000 && (len(partials) != 1 || partials[0].Key() != `{"b":"2"}`) {
			t.Errorf("what remains of b=2 is written as %v", partials)
		}
	}
}
