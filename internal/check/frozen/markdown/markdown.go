// Package markdown escapes untrusted text, so that Markdown shows it as plain text.
//
// Packs and guides are checked by compiling them again, so what this package returns may never change.
package markdown

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// Text returns text as one line that is safe anywhere in a paragraph, heading or table cell,
// except at the start of a line. It forms no markup, link, mention or formula, and hides nothing.
func Text(text string) string {
	var b strings.Builder
	for n, r := range text {
		switch {
		case limits.Reached(): // escapes can make a long text seven times longer
			return ""
		case isInvisible(r):
			fmt.Fprintf(&b, `\\u%04x`, r)
		case r == '_' && n > 0 && n+1 < len(text) && IsAlphanumeric(rune(text[n-1])) && IsAlphanumeric(rune(text[n+1])):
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
