package grid

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/schemas"
)

func sized(sizes ...int) (*Grid, error) {
	axes := make([]Axis, len(sizes))
	for a, size := range sizes {
		axes[a].Name = "d" + strconv.Itoa(a)
		for n := range size {
			axes[a].Values = append(axes[a].Values, strconv.Itoa(n))
		}
	}
	return New(axes)
}

func TestOrderAndExclusions(t *testing.T) {
	g, _ := New([]Axis{{Name: "z", Values: []string{"b", "a"}}, {Name: "y", Values: []string{"1", "2", "3"}}})
	for _, partial := range []map[string]string{{"y": "2"}, {"y": "2", "z": "a"}, {"y": "3", "z": "b"}} {
		if err := g.Exclude(partial); err != nil {
			t.Fatal(err)
		}
	}
	got := string(g.AppendJSON(nil, g.Cells()))
	if want := `[{"y":"1","z":"b"},{"y":"1","z":"a"},{"y":"3","z":"a"}]`; got != want || g.Total() != 3 || g.Size() != 6 {
		t.Errorf("got %d of %d cells: %s", g.Total(), g.Size(), got)
	}
	for _, c := range []struct {
		cell map[string]string
		want string
	}{
		{map[string]string{"y": "3", "z": "a"}, "5 <nil> true"},
		{map[string]string{"y": "2", "z": "a"}, "0 manifestation_excludes leaves it out true"},
		{map[string]string{"y": "1"}, `0 it has no value for the dimension "z" false`},
		{map[string]string{"y": "4", "z": "a"}, `0 "4" is no value of the dimension "y" false`},
		{map[string]string{"y": "1", "z": "a", "x": "a"}, `0 the grid has no dimension "x" false`},
	} {
		n, err := g.Find(c.cell)
		v, _ := jsondoc.From(c.cell)
		_, found := g.FindValue(v)
		if got := fmt.Sprint(n, " ", err, " ", found); got != c.want {
			t.Errorf("%v: got %s, want %s", c.cell, got, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, sizes := range [][]int{{1000, 1001}, slices.Repeat([]int{2}, 64)} {
		if _, err := sized(sizes...); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%v: got %v", sizes, err)
		}
	}
	g, err := sized(1000, 1000)
	if err != nil {
		t.Fatal(err)
	}
	g.work = limits.ExclusionMatches - 1500
	row := map[string]string{"d0": "7"}
	first, second := g.Exclude(row), g.Exclude(row)
	if first != nil || !errors.Is(second, ErrTooManyExclusions) || g.Total() != 999_000 {
		t.Errorf("got %v, %v and %d cells", first, second, g.Total())
	}
}

func randomGrid(random *rand.Rand) *Grid {
	shuffled := func(n int) []string {
		// A closing quote sorts after the space and before the letter.
		words := []string{"a", "a b", "ab", "B", "10", "9", "é"}
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		return words[:n]
	}
	var axes []Axis
	for _, name := range shuffled(1 + random.IntN(4)) {
		axes = append(axes, Axis{Name: name, Values: shuffled(1 + random.IntN(4))})
	}
	g, _ := New(axes)
	return g
}

// bruteForce scores every open cell exactly: the sum of 1/(1+attempts) over its values, ties to the lowest key.
func bruteForce(g *Grid, open map[int]bool, attempts map[[2]string]int64) (best int, ok bool) {
	bestScore := new(big.Rat)
	for cell := range open {
		score := new(big.Rat)
		for name, value := range g.Cell(cell) {
			score.Add(score, big.NewRat(1, 1+attempts[[2]string{name, value}]))
		}
		order := score.Cmp(bestScore)
		if order > 0 || order == 0 && schemas.Cell(g.Cell(cell)).Key() < schemas.Cell(g.Cell(best)).Key() {
			best, bestScore, ok = cell, score, true
		}
	}
	return best, ok
}

func TestPickerAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 150 {
		g := randomGrid(random)
		p, open, attempts := g.NewPicker(), map[int]bool{}, map[[2]string]int64{}
		for step := range 60 {
			if step%20 == 0 {
				for cell := range g.Cells() {
					if random.IntN(3) > 0 {
						open[cell] = true
					}
				}
				p.Open(slices.Collect(maps.Keys(open)))
			}
			cell := random.IntN(g.Size())
			if random.IntN(6) == 0 {
				p.Visit(cell)
			} else {
				want, wantOK := bruteForce(g, open, attempts)
				var ok bool
				if cell, ok = p.Pick(); cell != want || ok != wantOK {
					t.Fatalf("round %d, step %d: picked %v, %t; want %v, %t", round, step, g.Cell(cell), ok, g.Cell(want), wantOK)
				} else if !ok {
					continue
				}
			}
			delete(open, cell)
			for name, value := range g.Cell(cell) {
				attempts[[2]string{name, value}]++
			}
		}
	}
}

func TestEveryValueIsTriedBeforeAnyCellRepeats(t *testing.T) {
	for _, sizes := range [][]int{{1}, {3, 3, 2, 2}, {1, 7, 2}, {5, 1, 5, 4}} {
		g, _ := sized(sizes...)
		p, picked, tried, values := g.NewPicker(), map[int]bool{}, map[[2]string]bool{}, 0
		for _, size := range sizes {
			values += size
		}
		p.Open(slices.Collect(g.Cells()))
		for cell, ok := p.Pick(); ok; cell, ok = p.Pick() {
			if picked[cell] {
				t.Fatalf("%v: cell %d is repeated", sizes, cell)
			}
			picked[cell] = true
			for name, value := range g.Cell(cell) {
				tried[[2]string{name, value}] = true
			}
			if len(picked) == slices.Max(sizes) && len(tried) != values {
				t.Errorf("%v: %d picks tried %d of %d values", sizes, len(picked), len(tried), values)
			}
		}
		if len(picked) != g.Total() {
			t.Errorf("%v: picked %d of %d cells", sizes, len(picked), g.Total())
		}
	}
}
