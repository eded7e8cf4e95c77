package jsondoc

import (
	"bytes"
	"strconv"

	"github.com/gowebpki/jcs"
)

// exactDigits is how many decimal digits always survive the trip through a double.
const exactDigits = 15

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (p *Parser) digits(i int) int {
	if i >= len(p.data) || !isDigit(p.data[i]) {
		return p.unexpected(i, "a digit")
	}
	for i < len(p.data) && isDigit(p.data[i]) {
		i++
	}
	return i
}

func (p *Parser) number(start int) int {
	data, first := p.data, start
	if data[first] == '-' {
		first++
	}
	i := p.digits(first)
	if i == failed {
		return failed
	}
	if data[first] == '0' && i > first+1 {
		return p.fail(first, Malformed, "a number has a leading zero")
	}
	canonical := string(data[start:i]) != "-0"
	if i < len(data) && data[i] == '.' {
		if i = p.digits(i + 1); i == failed {
			return failed
		}
		canonical = data[i-1] != '0' && !bytes.HasPrefix(data[first:i], []byte("0.000000"))
	}
	if i < len(data) && data[i]|0x20 == 'e' {
		if i++; i < len(data) && (data[i] == '+' || data[i] == '-') {
			i++
		}
		if i = p.digits(i); i == failed {
			return failed
		}
		canonical = false
	}
	if canonical && i-first <= exactDigits {
		p.push(start, i, 0)
		return i
	}
	if _, err := strconv.ParseFloat(string(data[start:i]), 64); err != nil {
		return p.fail(start, Malformed, "a number overflows a double")
	}
	p.push(start, i, rewrite)
	return i
}

// canonicalNumber formats a number that the parser has accepted, and which is therefore finite.
func canonicalNumber(raw []byte) string {
	f, _ := strconv.ParseFloat(string(raw), 64)
	text, _ := jcs.NumberToJSON(f)
	return text
}
