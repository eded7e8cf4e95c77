package grid

import (
	"bytes"
	"cmp"
	"slices"
)

// A Picker chooses cells so that every value of every dimension is tried early.
//
// A cell scores the sum of 1/(1+n) over its values, where n counts the attempts
// at that value. The open cell with the highest score is picked, and ties go to
// the lowest canonical key. The search is a branch and bound over the
// dimensions, so that a pick does not look at every cell.
type Picker struct {
	grid   *Grid
	levels []level // the axes that have a choice, in key order
	isOpen []bool

	best, path []int // ranks, by level
	bestScore  float64
	bestRest   []float64 // the most that the levels from here on can add
}

// A level is an axis as the search sees it. It refers to a value by rank, which is its place in canonical key order.
type level struct {
	axis           int
	position, rank []int // by rank and by position
	attempts       []int // by rank
	openByRank     []int
	queue          []int   // ranks that have open cells, best first
	openByPrefix   []int32 // open cells, by the ranks of the levels up to this one
}

// scoreTolerance keeps rounding from deciding between equal sums such as 1/2+1/6 and 1/3+1/3.
const scoreTolerance = 1e-13

// NewPicker returns a picker with no cell open.
func (g *Grid) NewPicker() *Picker {
	p := &Picker{grid: g, isOpen: make([]bool, g.Size())}
	prefixes := 1
	for _, a := range g.keyOrder {
		n, members := len(g.Axes[a].Values), g.Axes[a].members
		if n == 1 && (len(p.levels) > 0 || a != g.keyOrder[len(g.keyOrder)-1]) {
			continue
		}
		prefixes *= n
		l := level{
			axis: a, position: make([]int, n), rank: make([]int, n), attempts: make([]int, n),
			openByRank: make([]int, n), openByPrefix: make([]int32, prefixes),
		}
		for i := range n {
			l.position[i] = i
		}
		slices.SortFunc(l.position, func(i, j int) int { return bytes.Compare(members[i], members[j]) })
		for rank, position := range l.position {
			l.rank[position] = rank
		}
		p.levels = append(p.levels, l)
	}
	p.path, p.best, p.bestRest = make([]int, len(p.levels)), make([]int, len(p.levels)), make([]float64, len(p.levels)+1)
	return p
}

// Open makes cells available to [Picker.Pick].
func (p *Picker) Open(cells []int) {
	for _, cell := range cells {
		p.setOpen(cell, true)
	}
	for n := range p.levels {
		l := &p.levels[n]
		l.queue = l.queue[:0]
		for rank, open := range l.openByRank {
			if open > 0 {
				l.queue = append(l.queue, rank)
			}
		}
		slices.SortFunc(l.queue, l.compare)
	}
}

func (p *Picker) setOpen(cell int, open bool) {
	if p.isOpen[cell] == open {
		return
	}
	p.isOpen[cell] = open
	change, prefix := -1, 0
	if open {
		change = 1
	}
	for _, l := range p.levels {
		rank := l.rank[p.grid.Position(cell, l.axis)]
		prefix = prefix*len(l.rank) + rank
		l.openByPrefix[prefix] += int32(change)
		l.openByRank[rank] += change
	}
}

// Visit counts an attempt at a cell, and closes the cell.
func (p *Picker) Visit(cell int) {
	p.setOpen(cell, false)
	for n := range p.levels {
		l := &p.levels[n]
		rank := l.rank[p.grid.Position(cell, l.axis)]
		if at, queued := slices.BinarySearchFunc(l.queue, rank, l.compare); queued {
			// The value is near the front, so shifting what precedes it is cheap.
			copy(l.queue[1:], l.queue[:at])
			l.queue = l.queue[1:]
		}
		l.attempts[rank]++
		if l.openByRank[rank] > 0 {
			at, _ := slices.BinarySearchFunc(l.queue, rank, l.compare)
			l.queue = slices.Insert(l.queue, at, rank)
		}
	}
}

// Pick visits the best open cell and returns it.
func (p *Picker) Pick() (cell int, ok bool) {
	for n := len(p.levels) - 1; n >= 0; n-- {
		l := &p.levels[n]
		if len(l.queue) == 0 {
			return 0, false
		}
		p.bestRest[n] = p.bestRest[n+1] + l.score(l.queue[0])
	}
	p.bestScore = -1
	p.search(0, 0, 0)
	for n, l := range p.levels {
		cell += l.position[p.best[n]] * p.grid.Axes[l.axis].stride
	}
	p.Visit(cell)
	return cell, true
}

func (p *Picker) search(depth, prefix int, score float64) {
	if depth == len(p.levels) {
		p.bestScore = score
		copy(p.best, p.path)
		return
	}
	l := &p.levels[depth]
	for _, rank := range l.queue {
		p.path[depth] = rank
		margin := score + l.score(rank) + p.bestRest[depth+1] - p.bestScore
		if margin < -scoreTolerance || margin <= scoreTolerance && slices.Compare(p.path[:depth+1], p.best[:depth+1]) > 0 {
			return // the rest of the queue is no better
		}
		if next := prefix*len(l.rank) + rank; l.openByPrefix[next] > 0 {
			p.search(depth+1, next, score+l.score(rank))
		}
	}
}

func (l *level) score(rank int) float64 { return 1 / float64(1+l.attempts[rank]) }

func (l *level) compare(a, b int) int {
	return cmp.Or(cmp.Compare(l.attempts[a], l.attempts[b]), cmp.Compare(a, b))
}
