// Package jsondoc reads a JSON document once into a flat index over its bytes.
//
// Hashing, gates and schema validation all walk that one index, so the bytes
// that are hashed are the bytes that are judged. The reader is stricter than
// encoding/json: it refuses duplicate keys, invalid UTF-8 and numbers that
// overflow a double, and it matches keys case-sensitively. An escaped lone
// surrogate is kept, and appears in Go strings as its three-byte WTF-8 form.
//
// Start with [Parse], then use the methods of [Value].
package jsondoc

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// A node is one value or key. Children follow their container, keys before values.
type node struct {
	start, end uint32
	// link holds the flags below and the index of a node. For a value, that is the node after its subtree. For an
	// object's n-th key, it is the key that comes n-th in canonical order, so storing the order takes no extra memory.
	link uint32
}

const (
	// rewrite marks a node whose bytes are not already canonical.
	rewrite = 1 << 31
	// escaped marks a string that holds a backslash.
	escaped   = 1 << 30
	indexMask = escaped - 1
)

type index struct {
	data  []byte
	nodes []node
}

// A Parser reuses its index from one document to the next. The zero value is ready.
type Parser struct {
	index
	values int
	keys   []uint32 // the keys of every open object
	err    *SyntaxError
}

// Parse reads data, which must hold exactly one document and must not change afterwards.
func Parse(data []byte) (Value, error) {
	var p Parser
	v, end, err := p.Next(data)
	if err != nil {
		return Value{}, err
	}
	if end = SkipSpace(data, end); end < len(data) {
		return Value{}, &SyntaxError{Offset: end, Cause: "unexpected text after the document"}
	}
	return v, nil
}

// Next reads the first document of data and returns the offset after it.
// The value is valid until the next call. The error is a *SyntaxError.
func (p *Parser) Next(data []byte) (Value, int, error) {
	tooLong := len(data) > limits.DocumentBytes
	p.data = data[:min(len(data), limits.DocumentBytes)]
	p.nodes, p.keys, p.values, p.err = p.nodes[:0], p.keys[:0], 0, nil
	end := p.value(SkipSpace(p.data, 0), 0)
	if p.err == nil {
		return Value{&index{p.data, p.nodes}, 0}, end, nil
	}
	if tooLong && p.err.Fault == Truncated {
		return Value{}, 0, &SyntaxError{Fault: OverLimit, Cause: "the document is over the size limit of 512 MiB"}
	}
	return Value{}, 0, p.err
}

// SkipSpace returns the offset of the first byte from i on that is not JSON white space.
func SkipSpace(data []byte, i int) int {
	for i < len(data) && data[i] <= ' ' {
		switch data[i] {
		case '\n':
			i = skipIndent(data, i+1)
		case ' ', '\t', '\r':
			i++
		default:
			return i
		}
	}
	return i
}

func skipIndent(data []byte, i int) int {
	for ; i+8 <= len(data); i += 8 {
		if other := binary.LittleEndian.Uint64(data[i:]) ^ 0x2020202020202020; other != 0 {
			return i + bits.TrailingZeros64(other)/8
		}
	}
	return i
}

// failed is the offset that the parsing methods return once p.err is set.
const failed = -1

func (p *Parser) fail(offset int, fault Fault, cause string) int {
	p.err = &SyntaxError{Offset: offset, Fault: fault, Cause: cause}
	return failed
}

func (p *Parser) unexpected(i int, wanted string) int {
	if i >= len(p.data) {
		return p.fail(len(p.data), Truncated, "the input ends in the middle of a document; is the file truncated?")
	}
	return p.fail(i, Malformed, fmt.Sprintf("expected %s, found %s", wanted, describeAt(p.data, i)))
}

func (p *Parser) push(start, end int, flags uint32) {
	if len(p.nodes) == cap(p.nodes) {
		p.grow(start)
	}
	p.nodes = append(p.nodes, node{uint32(start), uint32(end), flags | uint32(len(p.nodes)+1)})
}

// grow makes room for more nodes. It takes large steps, since each is a copy, but no larger than the rest of the
// input seems to need.
func (p *Parser) grow(offset int) {
	n := int64(len(p.nodes))
	projected := n * int64(len(p.data)) / int64(offset+1) * 9 / 8
	p.nodes = append(make([]node, 0, min(max(projected, n*5/4), 4*n, 2*limits.DocumentValues)+256), p.nodes...)
}

func (p *Parser) value(i, depth int) int {
	if i >= len(p.data) {
		return p.unexpected(i, "a value")
	}
	if p.values++; p.values > limits.DocumentValues {
		return p.fail(i, OverLimit, "the document is over the limit of 20 million values")
	}
	switch c := p.data[i]; c {
	case '"':
		return p.text(i)
	case '{', '[':
		if depth >= limits.DocumentDepth {
			return p.fail(i, OverLimit, "the document is over the nesting limit of 1,000 levels")
		}
		return p.container(i, depth+1)
	case 't':
		return p.literal(i, "true")
	case 'f':
		return p.literal(i, "false")
	case 'n':
		return p.literal(i, "null")
	default:
		if c == '-' || isDigit(c) {
			return p.number(i)
		}
		return p.unexpected(i, "a value")
	}
}

func (p *Parser) literal(i int, word string) int {
	for n := range len(word) {
		if i+n >= len(p.data) || p.data[i+n] != word[n] {
			return p.unexpected(i+n, "the word "+word)
		}
	}
	p.push(i, i+len(word), 0)
	return i + len(word)
}

func (p *Parser) container(start, depth int) int {
	data, self, firstKey := p.data, len(p.nodes), len(p.keys)
	isObject := data[start] == '{'
	closer := data[start] + 2 // true of both kinds of bracket in ASCII
	p.push(start, 0, 0)

	// tight is the length that the container would have without white space.
	var flags uint32
	tight := 1
	i := SkipSpace(data, start+1)
	if i < len(data) && data[i] == closer {
		tight++
	} else {
		for {
			if isObject {
				key := len(p.nodes)
				if i = p.key(i); i == failed {
					return failed
				}
				flags |= p.nodes[key].link
				tight += int(p.nodes[key].end-p.nodes[key].start) + 1
			}
			child := len(p.nodes)
			end := p.value(i, depth)
			if end == failed {
				return failed
			}
			flags |= p.nodes[child].link
			tight += end - i + 1
			if i = SkipSpace(data, end); i < len(data) && data[i] == closer {
				break
			}
			if i >= len(data) || data[i] != ',' {
				return p.unexpected(i, fmt.Sprintf("',' or '%c'", closer))
			}
			i = SkipSpace(data, i+1)
		}
	}
	i++
	if isObject && !p.orderKeys(p.keys[firstKey:]) || i-start != tight {
		flags = rewrite
	}
	if p.err != nil {
		return failed
	}
	p.keys = p.keys[:firstKey]
	p.nodes[self].end, p.nodes[self].link = uint32(i), flags&rewrite|uint32(len(p.nodes))
	return i
}

// key reads a key and its colon, and returns the offset of the member's value.
func (p *Parser) key(i int) int {
	if i >= len(p.data) || p.data[i] != '"' {
		return p.unexpected(i, "a key in double quotes")
	}
	p.keys = append(p.keys, uint32(len(p.nodes)))
	if i = p.text(i); i == failed {
		return failed
	}
	if i = SkipSpace(p.data, i); i >= len(p.data) || p.data[i] != ':' {
		return p.unexpected(i, "':'")
	}
	return SkipSpace(p.data, i+1)
}

// orderKeys links an object's keys in canonical order, and reports whether they already were in it.
func (p *Parser) orderKeys(keys []uint32) (wasOrdered bool) {
	if len(keys) == 0 {
		return true
	}
	key := keys[0]
	wasOrdered = true
	for n := 1; n < len(keys) && wasOrdered; n++ {
		wasOrdered = p.compareKeys(keys[n-1], keys[n]) < 0
	}
	if !wasOrdered {
		slices.SortFunc(keys, p.compareKeys)
		for n := 1; n < len(keys); n++ {
			if p.compareKeys(keys[n-1], keys[n]) == 0 {
				second := Value{&p.index, max(keys[n-1], keys[n])}
				p.fail(second.Offset(), DuplicateKey, fmt.Sprintf("duplicate key %q", second.Text()))
				return false
			}
		}
	}
	for _, sorted := range keys {
		p.nodes[key].link = p.nodes[key].link&^indexMask | sorted
		key = p.after(key + 1)
	}
	return wasOrdered
}

// after returns the node that follows the subtree of value i.
func (x *index) after(i uint32) uint32 { return x.nodes[i].link & indexMask }

// raw returns the bytes of node i. The slice is clipped, so that appending to it cannot overwrite what follows.
func (x *index) raw(i uint32) []byte { return slices.Clip(x.data[x.nodes[i].start:x.nodes[i].end]) }
