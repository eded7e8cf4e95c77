package markdown

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// IsAlphanumeric reports whether a character is an ASCII letter or digit.
func IsAlphanumeric(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' }

// isInvisible has its own list, because package unicode's tables grow with each release of Go.
func isInvisible(r rune) bool {
	return r < ' ' || 0x7f <= r && r <= 0x9f || r == 0x61c || r == 0x200b || r == 0x200e || r == 0x200f ||
		0x2028 <= r && r <= 0x202e || 0x2060 <= r && r <= 0x206f || r == 0xfeff || 0xe0000 <= r && r <= 0xe0fff
}

// IsHidden reports whether a character is a control, reorders a line, or carries text that people cannot see.
func IsHidden(r rune) bool {
	return isInvisible(r) || utf16.IsSurrogate(r) || 0xfff9 <= r && r <= 0xfffb || r == 0xfffe || r == 0xffff
}

// A Place is one character with its neighbours, which are 0 at either end.
type Place struct{ Before, Char, After rune }

// Places returns each character of a text in its place.
func Places(text []rune) iter.Seq[Place] {
	return func(yield func(Place) bool) {
		for n, r := range text {
			p := Place{Char: r}
			if n > 0 {
				p.Before = text[n-1]
			}
			if n+1 < len(text) {
				p.After = text[n+1]
			}
			if limits.Reached() || !yield(p) {
				return
			}
		}
	}
}

// isActive reports whether a skill's host could take the character as part of a command (!`cmd`),
// a substitution ($1), an attachment (@path) or a tag.
func (p Place) isActive() bool {
	return p.Char == '`' || p.Char == '$' || p.Char == '@' && !IsAlphanumeric(p.Before) ||
		p.Char == '<' && p.After != ' '
}

// InProse spells the character for the text of a SKILL.md, anywhere but at the start of a line.
func (p Place) InProse() string {
	switch {
	case IsHidden(p.Char):
		return string(utf8.RuneError)
	case p.isActive():
		return fmt.Sprintf("&#%d;", p.Char)
	case strings.ContainsRune(`\*[]~#`, p.Char), p.Char == '&' && p.After != ' ',
		p.Char == '_' && (!IsAlphanumeric(p.Before) || !IsAlphanumeric(p.After)):
		return `\` + string(p.Char)
	}
	return string(p.Char)
}

// InString spells the character inside a JSON string of a SKILL.md, or a double-quoted YAML one.
func (p Place) InString() string {
	if short := strings.IndexRune("\"\\\n\r\t", p.Char); short >= 0 {
		return `\` + `"\nrt`[short:short+1]
	}
	switch {
	case !p.isActive() && !IsHidden(p.Char):
		return string(p.Char)
	case p.Char > 0xffff:
		high, low := utf16.EncodeRune(p.Char)
		return fmt.Sprintf(`\u%04x\u%04x`, high, low)
	}
	return fmt.Sprintf(`\u%04x`, p.Char)
}
