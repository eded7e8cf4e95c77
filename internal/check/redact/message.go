package redact

import (
	"fmt"
	"slices"
	"strings"
)

const (
	longestMessage = 1000
	// longestSearched keeps a huge value that many findings quote from being searched for each of them.
	longestSearched = 8 << 10
)

// Message makes text that quotes a document fit to report: it holds no secret, and is not endless.
func Message(text string) string {
	if len(text) > longestSearched {
		return opening(text[:longestSearched])
	}
	text = Text(text)
	if len(text) <= longestMessage {
		return text
	}
	return strings.ToValidUTF8(text[:longestMessage*2/3]+" … "+text[len(text)-longestMessage/3:], "")
}

// Messagef formats a [Message]. It cuts huge arguments first, so that the words around them survive.
func Messagef(format string, args ...any) string {
	args = slices.Clone(args)
	for n, arg := range args {
		if text, ok := arg.(string); ok && len(text) > longestMessage {
			args[n] = opening(text[:min(len(text), longestSearched)])
		} else if text, ok := arg.([]byte); ok && len(text) > longestMessage {
			args[n] = opening(string(text[:min(len(text), longestSearched)]))
		}
	}
	return Message(fmt.Sprintf(format, args...))
}

// Excerpt is the start of a [Message]. It redacts before it cuts, since half a secret would not be recognised.
func Excerpt(text string) string {
	const longest = 200
	if text = Message(text); len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + " …"
	}
	return text
}

// opening stays clear of the end of text, where a secret that was cut in two would not be recognised.
func opening(text string) string {
	const shown, margin = 200, 200
	text = Text(text)
	return strings.ToValidUTF8(text[:min(max(len(text)-margin, 0), shown)], "") + " …"
}
