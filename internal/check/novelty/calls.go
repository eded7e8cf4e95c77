// Package novelty measures how alike skills are by their calls. Stored counts rest on the measure, so it must not
// change within an edition.
package novelty

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// Calls is a sorted set of the pieces of a skill's calls: each tool, each pair of successive tools, and each word of
// an argument. Messages, results, ids and times are no part of it.
type Calls []piece

// A piece is a 64-bit FNV-1a hash. A collision can only make two skills more alike.
type piece uint64

const (
	fnvOffset piece = 14695981039346656037
	fnvPrime  piece = 1099511628211
)

// then extends a hash. It ends each text with a byte that UTF-8 lacks, to keep texts apart.
func (p piece) then(text []byte) piece {
	for _, b := range text {
		p = (p ^ piece(b)) * fnvPrime
	}
	return (p ^ 0xff) * fnvPrime
}

// Of returns the pieces of the calls in the edges that isLeads accepts.
func Of(skill jsondoc.Value, isLeads func(*trace.Edge) bool) Calls {
	var calls Calls
	var previous piece
	for e := range trace.Of(skill) {
		if !e.IsCall() || !isLeads(e) {
			continue
		}
		name := e.ToolCall.Get("name").TextBytes()
		tool := fnvOffset.then(name)
		calls = append(calls, tool.then(e.ToolCall.Get("server").TextBytes()))
		if previous != 0 {
			calls = append(calls, previous.then(nil).then(name))
		}
		calls.addValue(tool, tool, e.Arguments())
		previous = tool
	}
	slices.Sort(calls)
	return slices.Clone(slices.Compact(calls))
}

func (c *Calls) addValue(tool, member piece, v jsondoc.Value) {
	switch v.Kind() {
	case jsondoc.Object:
		for key, value := range v.Members() {
			c.addValue(tool, tool.then(key.TextBytes()), value)
		}
	case jsondoc.Array:
		for _, item := range v.Items() {
			c.addValue(tool, member, item)
		}
	case jsondoc.String:
		c.addWords(member, bytes.ToLower(v.TextBytes()))
	default:
		*c = append(*c, member.then(v.Canonical()))
	}
}

// addWords adds a word of letters as its two halves, so that a changed character weighs less than a changed word.
// Numbers and ids stay whole, since their halves recur by chance. A text without words is one piece.
func (c *Calls) addWords(member piece, text []byte) {
	const shortestHalved = 4
	before := len(*c)
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if half := len(word) / 2; len(word) >= shortestHalved && !bytes.ContainsFunc(word, unicode.IsDigit) {
			*c = append(*c, member.then(word[:half]).then(nil), member.then(nil).then(word[half:]))
		} else {
			*c = append(*c, member.then(word))
		}
	}
	if len(*c) == before {
		*c = append(*c, member.then(text))
	}
}

// Against returns the novelty of c beside one other skill: the share of the larger set that is not in both.
func (c Calls) Against(other Calls) float64 {
	shared := 0
	for _, p := range c {
		if _, found := slices.BinarySearch(other, p); found {
			shared++
		}
	}
	return unshared(shared, max(len(c), len(other)))
}

func unshared(shared, size int) float64 { return float64(size-shared) / float64(max(size, 1)) }
