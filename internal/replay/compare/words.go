package compare

import (
	"strings"

	"github.com/supervisor/supervisor/internal/check/wordform"
)

// A word is a time, a run of letters and digits, or any other single character that is no space.
type word struct {
	// space is what stands before it.
	space, text string
	isTime      bool
}

func split(text string) (words []word) {
	end := 0
	for _, at := range wordform.Pattern().FindAllStringSubmatchIndex(text, -1) {
		words = append(words, word{text[end:at[0]], text[at[0]:at[1]], at[2] >= 0})
		end = at[1]
	}
	return words
}

func join(words []word) string {
	var text strings.Builder
	for n, w := range words {
		if n > 0 {
			text.WriteString(w.space)
		}
		text.WriteString(w.text)
	}
	return text.String()
}

const digits = "0123456789"

func isDigits(text string) bool { return text != "" && strings.Trim(text, digits) == "" }

func hasDigit(text string) bool { return strings.ContainsAny(text, digits) }

func isSeparator(c byte) bool { return c == '-' || c == '_' || c == '.' }

// maxParts keeps the pieces of a word few.
const maxParts = 12

// pieces lists the ranges of a word that begin and end at its separators, the longer first from each start. They are
// where an id may stand in a name such as note-4f2a9c.md.
func pieces(text string) (ranges [][2]int) {
	starts, ends := []int{0}, []int{}
	for n := range len(text) {
		if isSeparator(text[n]) {
			starts, ends = append(starts, n+1), append(ends, n)
		}
	}
	if ends = append(ends, len(text)); len(ends) > maxParts {
		return [][2]int{{0, len(text)}}
	}
	for _, start := range starts {
		for n := len(ends) - 1; n >= 0 && ends[n] > start; n-- {
			ranges = append(ranges, [2]int{start, ends[n]})
		}
	}
	return ranges
}

// labelBefore returns the word that introduces the nth, as "ID" does in "ID: 7". A "#" introduces an id too.
func labelBefore(words []word, n int) string {
	for back := n - 1; back >= max(0, n-5); back-- {
		switch text := words[back].text; {
		case text == "#":
			return "id"
		case len(text) > 1:
			return text
		}
	}
	return ""
}
