package limits

import (
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

// shortText is the most bytes that any pattern of an allowed size gets through in a moment.
const shortText = 4 << 10

// Match is [regexp.Regexp.MatchString] for a stranger's pattern. It gives up at the backstop, since matching can take
// as long as the sizes of pattern and text multiplied.
func Match(pattern *regexp.Regexp, text string) bool {
	if len(text) <= shortText {
		return !Reached() && pattern.MatchString(text)
	}
	return pattern.MatchReader(runes{strings.NewReader(text)})
}

// TrySearch is for a library that is about to search a text, for the first match or all, and cannot be stopped. It
// makes the same search in a way that can, and reports whether to go on.
func TrySearch(source, text string, all bool) bool {
	if len(text) <= shortText {
		return !Reached()
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return true // the library will say so
	}
	// A later search starts a character early, which ^ and \b look at.
	later, err := regexp.Compile(`(?s:.)(?:` + source + `)`)
	if err != nil {
		later, err = regexp.Compile(`(?s:.)(?:` + source + `\E)`) // it ends inside \Q
	}
	for at, before := 0, 0; err == nil && !Reached(); pattern = later {
		match := pattern.FindReaderIndex(runes{strings.NewReader(text[at-before:])})
		if match == nil || !all || at == len(text) {
			break
		}
		_, width := utf8.DecodeRuneInString(text[at:])
		at = max(at-before+match[1], at+width)
		_, before = utf8.DecodeLastRuneInString(text[:at])
	}
	return err == nil && !Reached()
}

// runes end early at the backstop.
type runes struct{ text *strings.Reader }

func (r runes) ReadRune() (rune, int, error) {
	if Reached() {
		return 0, 0, io.EOF
	}
	return r.text.ReadRune()
}
