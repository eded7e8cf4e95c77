package guide

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// spelledOut gives ASCII spellings for the Latin letters that Unicode decomposition leaves unchanged.
var spelledOut = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'ł': "l", 'ı': "i",
}

// slugOf returns at most maxLen lower-case ASCII letters, digits and single hyphens between them.
// Accents are folded away. The result is "" if nothing is left.
func slugOf(text string, maxLen int) string {
	var b strings.Builder
	gap := ""
	for _, r := range norm.NFKD.String(text) {
		r = unicode.ToLower(r)
		letters := spelledOut[r]
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			letters = string(r)
		}
		if letters != "" {
			b.WriteString(gap + letters)
			gap = ""
		} else if b.Len() > 0 && !unicode.Is(unicode.Mn, r) {
			gap = "-"
		}
	}
	return strings.TrimSuffix(b.String()[:max(0, min(b.Len(), maxLen))], "-")
}
