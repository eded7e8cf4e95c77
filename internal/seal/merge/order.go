package merge

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
)

// listingOrder orders the skills so that they cover as many cells as they can. A trace counts only for the first
// cell that lists it, so a skill whose trace is needed for another cell is moved to the end. Otherwise the merged
// curriculum could cover less than one of its parts did.
func listingOrder(entries []seal.Entry, parts []part) []seal.Entry {
	if parts[0].Document.Charter.Rubric.MinSkillNovelty > 0 {
		return countedFirst(entries, parts)
	}
	m := match(entries)
	var early, late []seal.Entry
	for _, e := range entries {
		if cell, matched := m.cellOf[e.Placement.Skill.TraceHash]; matched && cell != e.Placement.Cell {
			late = append(late, e)
		} else {
			early = append(early, e)
		}
	}
	return slices.Concat(early, late)
}

// countedFirst starts with the skills that count in the best part, in its order, so that none of them is displaced by
// a skill that is like it. Those of the other parts follow, and then the skills that counted nowhere.
func countedFirst(entries []seal.Entry, parts []part) []seal.Entry {
	places := map[string]int{}
	for _, p := range slices.SortedStableFunc(slices.Values(parts), func(a, b part) int {
		return cmp.Compare(b.Coverage.WilsonLowerBound, a.Coverage.WilsonLowerBound)
	}) {
		for _, skill := range p.Skills {
			if skill.Covers && places[skill.ContentHash] == 0 {
				places[skill.ContentHash] = len(places) - len(entries)
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b seal.Entry) int {
		return cmp.Compare(places[a.Placement.Skill.Hash], places[b.Placement.Skill.Hash])
	})
}

// A matching gives as many cells as it can a trace of their own.
type matching struct {
	offers map[int][]jsondoc.Digest // by cell
	cellOf map[jsondoc.Digest]int
}

func match(entries []seal.Entry) matching {
	m, settled := matching{map[int][]jsondoc.Digest{}, map[jsondoc.Digest]int{}}, map[int]bool{}
	for _, e := range entries {
		if p := e.Placement; p.Covers() && p.IsSkeleton() {
			settled[p.Cell] = true
		} else if p.Covers() {
			m.offers[p.Cell] = append(m.offers[p.Cell], p.Skill.TraceHash)
		}
	}
	for _, e := range entries {
		if cell := e.Placement.Cell; !settled[cell] {
			settled[cell] = true
			m.assign(cell, map[jsondoc.Digest]bool{})
		}
	}
	return m
}

// assign finds a trace for a cell, and reports whether it could. It takes one from another cell only if that cell
// can be given a different one.
func (m matching) assign(cell int, tried map[jsondoc.Digest]bool) bool {
	for _, trace := range m.offers[cell] {
		if tried[trace] {
			continue
		}
		tried[trace] = true
		if holder, taken := m.cellOf[trace]; !taken || m.assign(holder, tried) {
			m.cellOf[trace] = cell
			return true
		}
	}
	return false
}
