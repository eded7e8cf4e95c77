package compiler

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const (
	ellipsis = "…"
	withheld = "(withheld: it holds an authorization token)"
)

// A quoter makes a skill's text safe to show. Each of its limits is in bytes of output, and may be passed by a few.
type quoter struct {
	// tokens changes any text in which one of the skill's authorization tokens starts.
	tokens *strings.Replacer
	// exactIntegers keeps the digits of a long integer, which version 1 rounds as a hash does.
	exactIntegers bool
}

// A token is recognised by its start. One shorter than minToken would match ordinary words.
const minToken, tokenStart = 6, 24

func newQuoter(skill jsondoc.Value) quoter {
	var pairs []string
	for _, block := range skill.Get("proof", "authority_result", "authorization_blocks").Items() {
		if token := block.Get("authorization_token").Text(); len(token) >= minToken {
			pairs = append(pairs, token[:min(len(token), tokenStart)], "")
		}
	}
	return quoter{tokens: strings.NewReplacer(pairs...)}
}

// bytesRead is how much of a text decides its first n characters.
func bytesRead(n int) int { return utf8.UTFMax*(n+1) + tokenStart }

// runes decodes at least n characters, if there are so many. Unlike a conversion, it keeps lone surrogates.
func (q quoter) runes(text string, n int) []rune {
	text = text[:min(len(text), bytesRead(n))]
	if q.tokens.Replace(text) != text {
		text = withheld
	}
	runes := make([]rune, 0, min(len(text), n+1))
	for len(text) > 0 && len(runes) <= n {
		r, size := utf8.DecodeRuneInString(text)
		if size == 1 && len(text) >= 3 && text[0] == 0xed {
			r, size = 0xd000|rune(text[1]&0x3f)<<6|rune(text[2]&0x3f), 3
		}
		runes, text = append(runes, r), text[size:]
	}
	return runes
}

func isSpace(r rune) bool {
	return r <= ' ' || 0x2000 <= r && r <= 0x200a ||
		r >= utf8.RuneSelf && strings.ContainsRune("\u0085\u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff", r)
}

// spell writes each character as escape has it, and reports whether the limit cut the text short.
func spell(runes []rune, limit int, escape func(markdown.Place) string) (text string, cut bool) {
	var b strings.Builder
	b.Grow(len(runes))
	for p := range markdown.Places(runes) {
		if b.Len() >= limit {
			return b.String() + ellipsis, true
		}
		if markdown.IsAlphanumeric(p.Char) { // no escape changes these, and most of a text is nothing else
			b.WriteByte(byte(p.Char))
		} else {
			b.WriteString(escape(p))
		}
	}
	return b.String(), false
}

// line returns the start of the text as one line of visible characters.
func (q quoter) line(text string, n int) []rune {
	var words []string
	for word := range strings.FieldsFuncSeq(text, isSpace) {
		if words = append(words, word); len(words) > bytesRead(n) {
			break
		}
	}
	line := q.runes(strings.Join(words, " "), n)
	for at, r := range line {
		if markdown.IsHidden(r) {
			line[at] = utf8.RuneError
		}
	}
	return line
}

// prose is for Markdown text that does not start a line.
func (q quoter) prose(text string, limit int) string {
	text, _ = spell(q.line(text, limit), limit, markdown.Place.InProse)
	return text
}

// yaml returns a quoted scalar that every host accepts: at most 1,024 UTF-16 units, with no angle bracket and no "---".
func (q quoter) yaml(text string) string {
	const maxUnits = 1024
	runes := q.line(text, maxUnits)
	if units := utf16.Encode(runes); len(units) > maxUnits {
		runes = utf16.Decode(units[:maxUnits-1])
		runes[len(runes)-1] = '…' // in place of what may be half a pair
	}
	text, _ = spell(runes, len(`\u0000`)*maxUnits, func(p markdown.Place) string {
		switch {
		case p.Char == '<':
			return "‹"
		case p.Char == '>':
			return "›"
		case p == markdown.Place{Before: '-', Char: '-', After: '-'}:
			return `\u002d`
		}
		return p.InString()
	})
	return `"` + text + `"`
}

// code returns a name as a code span, spelt as inside a JSON string.
func (q quoter) code(name string) string {
	const limit = 130
	name, _ = spell(q.runes(name, limit), limit, func(p markdown.Place) string {
		if p.Char == '!' { // it could stand before the closing backtick
			return `\u0021`
		}
		return p.InString()
	})
	if strings.Trim(name, " ") == "" {
		name = `"` + name + `"`
	}
	return "`" + name + "`"
}

// example returns a value as a code span of valid JSON, which is exact unless a remark follows it.
func (q quoter) example(v jsondoc.Value, limit int) string {
	e := excerpt{quoter: q, limit: limit}
	e.value(v)
	if e.cut {
		return "`" + e.String() + "` (shortened)"
	}
	return "`" + e.String() + "`"
}

type excerpt struct {
	strings.Builder
	quoter
	limit int
	cut   bool
}

func (e *excerpt) value(v jsondoc.Value) {
	switch v.Kind() {
	case jsondoc.String:
		e.text(v.Text())
	case jsondoc.Array:
		e.WriteString("[")
		for n, item := range v.Items() {
			if !e.next(n, `"…"`) {
				break
			}
			e.value(item)
		}
		e.WriteString("]")
	case jsondoc.Object:
		e.object(v)
	default:
		if e.exactIntegers && !strings.ContainsAny(string(v.Raw()), ".eE") {
			e.Write(v.Compact())
		} else {
			e.Write(v.Canonical())
		}
	}
}

// text takes at most two thirds of the limit, so that one long string leaves room for the members after it.
func (e *excerpt) text(text string) {
	const least = 60
	limit := max(least, min(e.limit-e.Len(), e.limit*2/3))
	text, cut := spell(e.runes(text, limit), limit, markdown.Place.InString)
	e.cut = e.cut || cut
	e.WriteString(`"` + text + `"`)
}

// next starts the n-th element, or writes rest in place of all that remain.
func (e *excerpt) next(n int, rest string) bool {
	if n > 0 {
		e.WriteString(", ")
	}
	if e.Len() < e.limit {
		return true
	}
	e.cut = true
	e.WriteString(rest)
	return false
}

func (e *excerpt) object(v jsondoc.Value) {
	e.WriteString("{")
	for n, m := range result.Members(v) {
		if !e.next(n, `"…": "…"`) {
			break
		}
		e.text(m.Key)
		e.WriteString(": ")
		if result.NamesToken(m.Key) {
			e.text(withheld)
		} else {
			e.value(m.Value)
		}
	}
	e.WriteString("}")
}
