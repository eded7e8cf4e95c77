// Package markdown escapes untrusted text, so that Markdown shows it as plain text.
//
// A pack's index is checked by compiling it again, so what [Text] returns may never change.
package markdown

import (
	"fmt"
	"strings"
)

// Text returns text as one line that is safe anywhere in a paragraph, heading or table cell,
// except at the start of a line. It forms no markup, link, mention or formula, and hides nothing.
func Text(text string) string {
	var b strings.Builder
	for n, r := range text {
		switch {
		case isInvisible(r):
			fmt.Fprintf(&b, `\\u%04x`, r)
		case r == '_' && n > 0 && n+1 < len(text) && isAlphanumeric(text[n-1]) && isAlphanumeric(text[n+1]):
			b.WriteRune(r)
		case strings.ContainsRune("`$@<>|", r):
			fmt.Fprintf(&b, "&#%d;", r) // skill hosts and tables act on these even after a backslash
		case strings.ContainsRune(`\*_[]~#&`, r), strings.HasPrefix(text[n:], "://"),
			r == '.' && strings.EqualFold(text[max(0, n-3):n], "www"):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// isInvisible reports whether a character shows as nothing. It has its own list, because package unicode's tables
// grow with each release of Go, and the output must not change.
func isInvisible(r rune) bool {
	return r < ' ' || 0x7f <= r && r <= 0x9f || r == 0x61c || r == 0x200b || r == 0x200e || r == 0x200f ||
		0x2028 <= r && r <= 0x202e || 0x2060 <= r && r <= 0x206f || r == 0xfeff || 0xe0000 <= r && r <= 0xe0fff
}
