package compare

import (
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/schemas"
)

// A pairing is a range of recorded words, and the range of live ones that stands in its place.
type pairing struct{ from, to, liveFrom, liveTo int }

// An alignment searches for the live words that stand in the place of those that vary.
type alignment struct {
	prose
	// mayGain lets the live text have fields that the recorded one lacks.
	mayGain  bool
	deadEnds map[[2]int]bool
	// pairs holds the words that differ.
	pairs []pairing
}

// maxDeadEnds bounds the search. A text that needs more cannot be judged.
const maxDeadEnds = 100_000

func (a *alignment) from(i, j int) bool {
	start, kept := [2]int{i, j}, len(a.pairs)
	if limits.Reached() || a.deadEnds[start] || len(a.deadEnds) > maxDeadEnds {
		return false
	}
	for ; i < len(a.recorded) && j < len(a.live) && a.marks[i] == ""; i, j = i+1, j+1 {
		if a.gainsField(i, j) {
			return true
		}
		by, _, ok := a.excuse(i, j)
		if !ok {
			break
		}
		if by != "" {
			a.pairs = append(a.pairs, pairing{i, i + 1, j, j + 1})
		}
	}
	if i == len(a.recorded) && j == len(a.live) || a.gainsField(i, j) ||
		i < len(a.recorded) && a.marks[i] != "" && a.skipVarying(i, j) {
		return true
	}
	a.deadEnds[start], a.pairs = true, a.pairs[:kept]
	return false
}

// skipVarying tries each run of live words in the place of the recorded ones that vary from i on.
// Unless they vary as text, the run has no space in it.
func (a *alignment) skipVarying(i, j int) bool {
	isText, end := a.marks[i] == schemas.VariesAsText, i+1
	for end < len(a.marks) && a.marks[end] == a.marks[i] && (isText || a.recorded[end].space == "") {
		end++
	}
	for liveEnd := j + 1; liveEnd <= len(a.live) && len(a.deadEnds) <= maxDeadEnds && !limits.Reached(); liveEnd++ {
		if !isText && (liveEnd > j+1 && a.live[liveEnd-1].space != "" || isNothing(a.live[j].text) &&
			!isNothing(a.recorded[i].text)) {
			break
		}
		a.pairs = append(a.pairs, pairing{i, end, j, liveEnd})
		if a.from(end, liveEnd) {
			return true
		}
		a.pairs = a.pairs[:len(a.pairs)-1]
	}
	return false
}

var fieldOpening = lazy.Regexp(`^[-,;|(*.'"\s]*(\pL[\pL_ ]{0,30})[*'"]*\s?[:=]`)

// maxFieldWords is the most words that a new field may have, with its name and punctuation.
const maxFieldWords = 16

// gainsField reports whether the live text goes on as recorded after a field at j, such as "Currency: EUR", whose
// name the record does not know.
func (a *alignment) gainsField(i, j int) bool {
	if !a.mayGain || j == len(a.live) {
		return false
	}
	last := min(len(a.live), j+maxFieldWords)
	following := join(a.live[j:last])
	m := fieldOpening().FindStringSubmatch(following)
	if m == nil || !a.record.isNewName(m[1]) || a.record.mentions(m[1]) {
		return false
	}
	for end := j + len(split(m[0])) + 1; end <= last && !strings.Contains(a.live[end-1].space, "\n"); end++ {
		if added := a.live[end-1].text; a.ids.taken[added] > 0 || alarm().MatchString(added) {
			break
		}
		if a.from(i, end) {
			return true
		}
	}
	return false
}
