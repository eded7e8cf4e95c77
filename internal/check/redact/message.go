package redact

import (
	"fmt"
	"slices"
	"strings"
)

const (
	longestMessage = 1000
	// longestSearched is how much of a text is searched for secrets, since many findings may quote one huge value.
	longestSearched = 8 << 10
)

// Message prepares text that quotes a document for a report. It removes secrets, and limits the length.
func Message(text string) string {
	if start, _ := affordable(text); len(start) < len(text) {
		return opening(start)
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
			args[n] = opening(text)
		} else if text, ok := arg.([]byte); ok && len(text) > longestMessage {
			args[n] = opening(string(text[:min(len(text), longestSearched)]))
		}
	}
	return Message(fmt.Sprintf(format, args...))
}

// Excerpt returns the start of a [Message]. It redacts before it cuts, since half a secret would not be recognised.
func Excerpt(text string) string {
	const longest = 200
	if text = Message(text); len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + " …"
	}
	return text
}

// opening returns the start of text that has been cut and redacted. It drops the end, where a secret that was cut
// in two would not have been recognised.
func opening(text string) string {
	const shown, margin = 200, 200
	text, _ = affordable(text)
	text = Text(text)
	return strings.ToValidUTF8(text[:min(max(len(text)-margin, 0), shown)], "") + " …"
}
