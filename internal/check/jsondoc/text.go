package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Strings are nearly all of a bundle, so they are scanned by a shift-based
// automaton that checks UTF-8 and the canonical escapes without branching.
// A state is a shift count into the row of the current byte.
const (
	inText = 6 * iota
	inEscape
	needOne // continuation bytes
	needTwo
	needThree
	afterE0
	afterED
	afterF0
	afterF4
	stopped // at a quote, a rare escape or an error
)

var textRows = func() (rows [256]uint64) {
	for b := range rows {
		for state := inText; state <= stopped; state += 6 {
			rows[b] |= uint64(nextState(state, byte(b))) << state
		}
	}
	return rows
}()

func nextState(state int, b byte) int {
	within := func(from int, low, high byte) bool { return state == from && low <= b && b <= high }
	switch {
	case within(inText, '"', '"'):
		return stopped
	case within(inText, '\\', '\\'):
		return inEscape
	case within(inText, 0x20, 0x7f), within(needOne, 0x80, 0xbf), state == inEscape && b != '/' && shortEscapes[b] != 0:
		return inText
	case within(inText, 0xc2, 0xdf), within(needTwo, 0x80, 0xbf), within(afterE0, 0xa0, 0xbf), within(afterED, 0x80, 0x9f):
		return needOne
	case within(inText, 0xe0, 0xe0):
		return afterE0
	case within(inText, 0xed, 0xed):
		return afterED
	case within(inText, 0xe1, 0xef), within(needThree, 0x80, 0xbf),
		within(afterF0, 0x90, 0xbf), within(afterF4, 0x80, 0x8f):
		return needTwo
	case within(inText, 0xf0, 0xf0):
		return afterF0
	case within(inText, 0xf1, 0xf3):
		return needThree
	case within(inText, 0xf4, 0xf4):
		return afterF4
	}
	return stopped
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// scanText returns the offset of the byte that stops the automaton, and the state before that byte.
func scanText(data []byte, i int) (int, uint64) {
	const block = 16
	state := uint64(inText)
	for {
		for limit := min(i+block, len(data)); i < limit; i++ {
			next := textRows[data[i]] >> (state & 63)
			if next&63 == stopped {
				return i, state & 63
			}
			state = next
		}
		if i == len(data) {
			return i, state & 63
		}
		for ; i+block <= len(data); i += block {
			b := (*[block]byte)(data[i:])
			next := stepFour(stepFour(state, b[0], b[1], b[2], b[3]), b[4], b[5], b[6], b[7])
			next = stepFour(stepFour(next, b[8], b[9], b[10], b[11]), b[12], b[13], b[14], b[15])
			if next&63 == stopped {
				break
			}
			state = next
		}
	}
}

func stepFour(state uint64, a, b, c, d byte) uint64 {
	return textRows[d] >> (textRows[c] >> (textRows[b] >> (textRows[a] >> (state & 63) & 63) & 63) & 63)
}

// skipPlain passes ASCII that needs no escape, eight bytes at a time. Most keys and short values are nothing else.
func skipPlain(data []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(data); i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		// Subtracting borrows from a byte's high bit if it is a quote, a backslash or a control character.
		special := (word | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) & highs
		if special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	return i
}

// text reads the string whose opening quote is at start.
func (p *Parser) text(start int) int {
	data, plain := p.data, skipPlain(p.data, start+1)
	if plain < len(data) && data[plain] == '"' {
		p.push(start, plain+1, 0)
		return plain + 1
	}
	var flags uint32
	for i := plain; ; {
		var state uint64
		i, state = scanText(data, i)
		switch {
		case i == len(data):
			return p.unexpected(i, "the end of the string")
		case state == inText && data[i] == '"':
			if bytes.IndexByte(data[plain:i], '\\') >= 0 {
				flags |= escaped
			}
			p.push(start, i+1, flags)
			return i + 1
		case state == inEscape && data[i] == '/':
			flags, i = rewrite, i+1
		case state == inEscape && data[i] == 'u':
			for n := i + 1; n <= i+4; n++ {
				if n >= len(data) || hexValue(data[n]) < 0 {
					return p.unexpected(n, `four hex digits after \u`)
				}
			}
			flags, i = rewrite, i+5
		case state == inEscape:
			return p.unexpected(i, "an escape after the backslash")
		case state == inText && data[i] < 0x20:
			return p.fail(i, Malformed, "a string holds a raw line break or control character; is a closing quote missing?")
		default:
			return p.fail(i, Malformed, "invalid UTF-8; save the file as UTF-8")
		}
	}
}

func hexValue(c byte) rune {
	switch {
	case isDigit(c):
		return rune(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'f':
		return rune(c|0x20-'a') + 10
	}
	return -1
}

func hexUnit(s []byte) rune {
	return hexValue(s[0])<<12 | hexValue(s[1])<<8 | hexValue(s[2])<<4 | hexValue(s[3])
}

// readEscape decodes the escape at the start of s, joining a surrogate pair.
func readEscape(s []byte) (r rune, size int) {
	if s[1] != 'u' {
		return rune(shortEscapes[s[1]]), 2
	}
	r = hexUnit(s[2:])
	if len(s) >= 12 && s[6] == '\\' && s[7] == 'u' {
		if pair := utf16.DecodeRune(r, hexUnit(s[8:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

// appendUnescaped decodes the inside of a string that the parser has accepted.
func appendUnescaped(dst, s []byte) []byte {
	for {
		n := bytes.IndexByte(s, '\\')
		if n < 0 {
			return append(dst, s...)
		}
		r, size := readEscape(s[n:])
		dst, s = append(dst, s[:n]...), s[n+size:]
		if utf16.IsSurrogate(r) {
			dst = append(dst, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// Quote returns the canonical JSON form of a text.
func Quote(text string) []byte { return AppendString(nil, text) }

// Text returns a text as a JSON string.
func Text(text string) Value {
	quoted, _ := Parse(Quote(text)) // it is absent only past the limit on a document
	return quoted
}

// AppendString appends the canonical JSON form of s. A byte that is not WTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if size == 1 && len(s) >= 3 && s[0] == 0xed && s[1]&0xe0 == 0xa0 && s[2]&0xc0 == 0x80 {
			r, size = 0xd000|rune(s[1]&0x3f)<<6|rune(s[2]&0x3f), 3
		}
		dst, s = appendCanonicalRune(dst, r), s[size:]
	}
	return append(dst, '"')
}

var escapeLetters = [...]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func appendCanonicalRune(dst []byte, r rune) []byte {
	switch {
	case int(r) < len(escapeLetters) && escapeLetters[r] != 0:
		return append(dst, '\\', escapeLetters[r])
	case r < 0x20:
		return strconv.AppendInt(append(dst, '\\', 'u', '0', '0', '0'+byte(r>>4)), int64(r&0xf), 16)
	case utf16.IsSurrogate(r):
		return strconv.AppendInt(append(dst, '\\', 'u'), int64(r), 16)
	}
	return utf8.AppendRune(dst, r)
}

// inside returns the bytes between a string's quotes.
func (x *index) inside(i uint32) []byte { return x.data[x.nodes[i].start+1 : x.nodes[i].end-1] }

// compareKeys orders two strings by UTF-16 code units, as RFC 8785 asks.
func (x *index) compareKeys(i, j uint32) int {
	a, b := x.inside(i), x.inside(j)
	n := 0
	for n < len(a) && n < len(b) && a[n] < utf8.RuneSelf && b[n] < utf8.RuneSelf && a[n] != '\\' && b[n] != '\\' {
		if a[n] != b[n] {
			return int(a[n]) - int(b[n])
		}
		n++
	}
	left, right := codeUnits{rest: a[n:]}, codeUnits{rest: b[n:]}
	for {
		if l, r := left.next(), right.next(); l != r || l < 0 {
			return cmp.Compare(l, r)
		}
	}
}

// codeUnits reads the inside of a string as UTF-16.
type codeUnits struct {
	rest []byte
	low  rune // the pending half of a pair
}

// next returns the next code unit, or -1 at the end.
func (u *codeUnits) next() (unit rune) {
	if u.low != 0 {
		unit, u.low = u.low, 0
		return unit
	}
	if len(u.rest) == 0 {
		return -1
	}
	unit, size := utf8.DecodeRune(u.rest)
	if unit == '\\' {
		unit, size = readEscape(u.rest)
	}
	u.rest = u.rest[size:]
	if unit > 0xffff {
		unit, u.low = utf16.EncodeRune(unit)
	}
	return unit
}
