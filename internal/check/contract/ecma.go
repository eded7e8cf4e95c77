package contract

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// The insides of character classes. Each ends with a range, so that a hyphen after it stays a hyphen.
const (
	spaces    = " \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff\t-\r"
	nonSpaces = "\x00-\x08\x0e-\x1f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e" +
		"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
	anything = "\x00-\U0010ffff"
)

var (
	// These find the classes, escapes and dots of a pattern. Outside ECMA-262, a class may open with "]" or hold
	// [:alpha:], and \Q quotes.
	ecmaTokens  = lazy.Regexp(`(?s)\[(\\.|[^\]\\])*\]|\\.|\.`)
	otherTokens = lazy.Regexp(`(?s)\[\^?\]?(\[:\^?\w+:\]|\\.|[^\]\\])*\]|\\Q.*?(\\E|$)|\\.|\.`)
	classTokens = lazy.Regexp(`(?s)-?\\[sS]|\\.|\[`)
	dotAllFlag  = lazy.Regexp(`\(\?[imU]*s`)
)

// spellOut rewrites what RE2 reads otherwise than ECMA-262 does into a form that both read alike. A pattern that is
// not valid ECMA-262 was written for another engine, and keeps that engine's syntax.
func spellOut(pattern string, isValid bool) string {
	tokens, dotTakesAll := otherTokens(), dotAllFlag().MatchString(pattern)
	if isValid {
		tokens = ecmaTokens()
	}
	return tokens.ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == "." && !dotTakesAll:
			return "[^\n\r\u2028\u2029]"
		case token == "[^]":
			return "[" + anything + "]"
		case token == "[]":
			return "[^" + anything + "]"
		case token == `\s`, token == `\S`:
			return "[" + spellEscape(token) + "]"
		case token[0] != '[':
			return spellEscape(token)
		}
		return "[" + classTokens().ReplaceAllStringFunc(token[1:], func(inner string) string {
			if inner[0] == '-' || inner == "[" && isValid {
				return `\` + inner[:1] + spellEscape(inner[1:])
			}
			return spellEscape(inner)
		})
	})
}

func spellEscape(token string) string {
	switch {
	case token == `\s`:
		return spaces
	case token == `\S`:
		return nonSpaces
	case len(token) == 2 && strings.ContainsAny(token[1:], " !\"#%&',-:;<=>@_`~"): // the u flag refuses these escapes
		return fmt.Sprintf(`\x%02x`, token[1])
	}
	return token
}
