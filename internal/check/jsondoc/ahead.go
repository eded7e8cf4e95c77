package jsondoc

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"
)

// A lookahead parses the second half of a long input on another core.
//
// It cannot know what is a string there, so it guesses where objects start. What an object parses to does not depend
// on what surrounds it, and the main parser takes one over only if it finds an object at that very offset itself.
// A wrong guess is therefore never used, and every error is the main parser's own.
type lookahead struct {
	from     int
	parser   Parser
	objects  []foundObject // in the order of the input
	running  sync.WaitGroup
	unwanted atomic.Bool
}

// A foundObject is the node at which an object starts in the lookahead's index, and the number of values in it.
type foundObject struct{ node, values uint32 }

const (
	// lookAheadFrom is the size in bytes from which an input repays a second goroutine.
	lookAheadFrom = 2 << 20
	// aheadDepth is how deep the lookahead takes each object to lie, which keeps it within MaxDepth if it lies no deeper.
	aheadDepth = MaxDepth / 2
	// These bound what guessing can waste. Many small values take as long to take over as to parse.
	maxAheadValues  = 1 << 17
	maxWrongGuesses = 16
)

// First is like [Parser.Next], but uses two cores on a long document. Call it only once for an input that may hold
// several, since the second core starts in the middle of data.
func (p *Parser) First(data []byte) (Value, int, error) {
	if len(data) < lookAheadFrom || runtime.GOMAXPROCS(0) == 1 {
		return p.Next(data)
	}
	return p.nextLookingAhead(data, min(len(data), MaxBytes)/2)
}

func (p *Parser) nextLookingAhead(data []byte, from int) (Value, int, error) {
	a := &lookahead{from: from}
	a.parser.data, a.parser.values = data[:min(len(data), MaxBytes)], MaxValues-maxAheadValues
	a.running.Go(a.run)
	defer a.running.Wait()
	defer a.unwanted.Store(true)
	p.ahead = a
	defer func() { p.ahead = nil }()
	return p.Next(data)
}

func (a *lookahead) run() {
	p := &a.parser
	for i, wrong := a.from, 0; wrong < maxWrongGuesses && !a.unwanted.Load(); {
		if i = likelyObject(p.data, i); i < 0 {
			return
		}
		node, values := len(p.nodes), p.values
		if i = p.value(i, aheadDepth); i != failed {
			a.objects = append(a.objects, foundObject{uint32(node), uint32(p.values - values)})
			continue
		}
		if p.err.Fault != Malformed {
			return
		}
		i, wrong = p.err.Offset, wrong+1
		p.nodes, p.keys, p.err = p.nodes[:node], nil, nil
	}
}

// likelyObject returns the offset of the next brace that a quote follows, or -1. In a string, that can only be the end.
func likelyObject(data []byte, i int) int {
	for {
		brace := bytes.IndexByte(data[i:], '{')
		if brace < 0 {
			return -1
		}
		brace += i
		if i = SkipSpace(data, brace+1); i < len(data) && data[i] == '"' {
			return brace
		}
	}
}

// takeOver adds the object at start to the index, if the lookahead has parsed it, and returns the offset after it.
func (p *Parser) takeOver(start, depth int) (end int, ok bool) {
	a := p.ahead
	if start < a.from || depth > aheadDepth {
		return 0, false
	}
	a.running.Wait()
	ahead := &a.parser.index
	for len(a.objects) > 0 && int(ahead.nodes[a.objects[0].node].start) < start {
		a.objects = a.objects[1:]
	}
	if len(a.objects) == 0 {
		return 0, false
	}
	found := a.objects[0]
	values := p.values + int(found.values) - 1 // the object itself has been counted
	if int(ahead.nodes[found.node].start) != start || values > MaxValues {
		return 0, false
	}
	first := uint32(len(p.nodes))
	p.values = values
	for _, n := range ahead.nodes[found.node:ahead.after(found.node)] {
		if len(p.nodes) == cap(p.nodes) {
			p.grow(int(n.start))
		}
		n.link = n.link&^indexMask | (n.link&indexMask - found.node + first)
		p.nodes = append(p.nodes, n)
	}
	return int(p.nodes[first].end), true
}
