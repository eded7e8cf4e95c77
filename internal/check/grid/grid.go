// Package grid numbers the cells of a charter's manifestation space, so that
// a million of them cost at most a bit each. Cells are numbered in the order in which
// the charter lists dimensions and values, the last dimension fastest.
package grid

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"unicode/utf16"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// The limits that a grid can exceed.
var (
	ErrTooLarge          = errors.New("the grid is over the limit of 1,000,000 cells")
	ErrTooManyExclusions = errors.New("the exclusions are over the limit of 100 million matches, counting overlaps")
)

// An Axis is one dimension. Its values must be distinct.
type Axis struct {
	Name   string
	Values []string

	positions map[string]int
	stride    int
	members   [][]byte // a colon and the value as JSON, by position
}

// A Grid is the product of its axes, less exclusions.
type Grid struct {
	Axes []Axis

	byName   map[string]int
	keyOrder []int    // the order of the axes in a cell's canonical key
	excluded []uint64 // a bit for each cell, or nil while there is no exclusion
	size     int
	total    int
	work     int
}

// New checks the size of a grid before it builds it. The axes must have distinct names.
func New(axes []Axis) (*Grid, error) {
	g := &Grid{Axes: axes, byName: make(map[string]int, len(axes)), total: 1}
	for a := len(axes) - 1; a >= 0; a-- {
		if len(axes[a].Values) > limits.Cells/g.total {
			return nil, ErrTooLarge
		}
		axes[a].stride = g.total
		g.total *= len(axes[a].Values)
	}
	units := make([][]uint16, len(axes))
	for a := range axes {
		axis := &axes[a]
		axis.positions = make(map[string]int, len(axis.Values))
		for n, value := range axis.Values {
			axis.positions[value] = n
			axis.members = append(axis.members, jsondoc.AppendString([]byte{':'}, value))
		}
		g.byName[axis.Name], units[a] = a, utf16.Encode([]rune(axis.Name))
		g.keyOrder = append(g.keyOrder, a)
	}
	slices.SortFunc(g.keyOrder, func(a, b int) int { return slices.Compare(units[a], units[b]) })
	g.size = g.total
	return g, nil
}

// Total counts the cells that are not excluded.
func (g *Grid) Total() int { return g.total }

// Size counts all cells. Cell numbers are below it.
func (g *Grid) Size() int { return g.size }

// Excluded reports whether the charter leaves a cell out.
func (g *Grid) Excluded(cell int) bool {
	return g.excluded != nil && g.excluded[cell>>6]>>(cell&63)&1 != 0
}

// Cells yields the cells that are not excluded, in order.
func (g *Grid) Cells() iter.Seq[int] { return g.cellsWhere(false) }

// ExcludedCells yields the excluded cells, in order.
func (g *Grid) ExcludedCells() iter.Seq[int] { return g.cellsWhere(true) }

func (g *Grid) cellsWhere(excluded bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for cell := range g.size {
			if g.Excluded(cell) == excluded && !yield(cell) {
				return
			}
		}
	}
}

// Exclude leaves out every cell that matches a partial one.
func (g *Grid) Exclude(partial map[string]string) error {
	first, err := g.sum(partial)
	if err != nil {
		return err
	}
	var free []*Axis
	matches := 1
	for a := range g.Axes {
		if _, fixed := partial[g.Axes[a].Name]; !fixed && len(g.Axes[a].Values) > 1 {
			free, matches = append(free, &g.Axes[a]), matches*len(g.Axes[a].Values)
		}
	}
	if g.work += matches + len(g.Axes); g.work > limits.ExclusionMatches {
		return ErrTooManyExclusions
	}
	if g.excluded == nil {
		g.excluded = make([]uint64, g.size/64+1)
	}
	g.mark(first, free)
	return nil
}

func (g *Grid) mark(cell int, free []*Axis) {
	count, stride := 1, 0
	if len(free) > 0 {
		count, stride = len(free[0].Values), free[0].stride
	}
	for range count {
		if len(free) > 1 {
			g.mark(cell, free[1:])
		} else if word, bit := &g.excluded[cell>>6], uint64(1)<<(cell&63); *word&bit == 0 {
			*word |= bit
			g.total--
		}
		cell += stride
	}
}

func (g *Grid) sum(partial map[string]string) (cell int, err error) {
	for _, name := range slices.Sorted(maps.Keys(partial)) {
		a, known := g.byName[name]
		if !known {
			return 0, fmt.Errorf("the grid has no dimension %q", name)
		}
		n, known := g.Axes[a].positions[partial[name]]
		if !known {
			return 0, fmt.Errorf("%q is no value of the dimension %q", partial[name], name)
		}
		cell += n * g.Axes[a].stride
	}
	return cell, nil
}

// Find returns the number of a cell, or says why it is outside the grid.
func (g *Grid) Find(cell map[string]string) (int, error) {
	n, err := g.sum(cell)
	if err != nil {
		return 0, err
	}
	for _, axis := range g.Axes {
		if _, given := cell[axis.Name]; !given {
			return 0, fmt.Errorf("it has no value for the dimension %q", axis.Name)
		}
	}
	if g.Excluded(n) {
		return 0, errors.New("manifestation_excludes leaves it out")
	}
	return n, nil
}

// FindValue is a faster [Grid.Find] for a cell given as JSON. Unlike Find, it also finds excluded cells.
func (g *Grid) FindValue(cell jsondoc.Value) (number int, found bool) {
	members := 0
	for name, value := range cell.Members() {
		a, knownName := g.byName[string(name.TextBytes())]
		n, knownValue := g.Axes[a].positions[string(value.TextBytes())]
		if !knownName || !knownValue {
			return 0, false
		}
		number += n * g.Axes[a].stride
		members++
	}
	return number, members == len(g.Axes)
}

// Position returns which of an axis's values a cell has.
func (g *Grid) Position(cell, axis int) int {
	return cell / g.Axes[axis].stride % len(g.Axes[axis].Values)
}

// Cell returns a cell's value in each dimension.
func (g *Grid) Cell(cell int) map[string]string {
	values := make(map[string]string, len(g.Axes))
	for a, axis := range g.Axes {
		values[axis.Name] = axis.Values[g.Position(cell, a)]
	}
	return values
}

// AppendJSON appends cells as a JSON array.
func (g *Grid) AppendJSON(dst []byte, cells iter.Seq[int]) []byte {
	names := make([][]byte, len(g.Axes))
	for a, axis := range g.Axes {
		names[a] = jsondoc.Quote(axis.Name)
	}
	dst = append(dst, '[')
	start := len(dst)
	for cell := range cells {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		separator := byte('{')
		for _, a := range g.keyOrder {
			dst = append(append(append(dst, separator), names[a]...), g.Axes[a].members[g.Position(cell, a)]...)
			separator = ','
		}
		dst = append(dst, '}')
	}
	return append(dst, ']')
}

// JSONSize returns the bytes and values that an array of every cell would take in a document.
func (g *Grid) JSONSize() (bytes, values int64) {
	size := int64(g.Size())
	bytes = 2 * size
	for _, axis := range g.Axes {
		bytes += size * int64(len(jsondoc.Quote(axis.Name))+1)
		for _, member := range axis.members {
			bytes += size / int64(len(axis.Values)) * int64(len(member))
		}
	}
	return bytes, size * int64(len(g.Axes)+1)
}
