package scrub

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A Search removes secrets from what a message quotes. It never has a part in a verdict or a compiled file.
type Search interface {
	Text(text string) string
	// Value returns compact JSON.
	Value(v jsondoc.Value) string
}

var search Search = fixedRule{}

// Register replaces [Text] by a wider search in all messages. It may be called only from an init function.
//
// A search has to see a text before it is cut or quoted, since half a secret, or one without its name, would not be
// recognised. So it cannot wait until a report is printed.
func Register(wider Search) { search = wider }

type fixedRule struct{}

func (fixedRule) Text(text string) string { return Text(text) }

func (fixedRule) Value(v jsondoc.Value) string { return Text(string(v.Compact())) }

const (
	longestMessage = 1000
	// longestSearched is how much of a text is searched for secrets, since many findings may quote one huge value.
	longestSearched = 8 << 10
)

// short has the messages that each of many skills may repeat, such as a tool's name.
var short lazy.Cache[string, string]

// Message prepares text that quotes a document for a report. It removes secrets, and limits the length.
func Message(text string) string {
	const longestKept = 128
	if len(text) > longestKept {
		return message(text)
	}
	clean, _ := short.Get(text, func() (string, error) { return message(text), nil })
	return clean
}

func message(text string) string {
	if len(text) > longestSearched {
		return opening(text)
	}
	text = search.Text(text)
	if len(text) <= longestMessage {
		return text
	}
	// The result is within the limit, so that it keeps its end when another message quotes it.
	const gap = " … "
	return strings.ToValidUTF8(text[:longestMessage*2/3-len(gap)]+gap+text[len(text)-longestMessage/3:], "")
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

// Excerpt returns the start of a [Message].
func Excerpt(text string) string {
	const longest = 200
	if text = Message(text); len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + " …"
	}
	return text
}

// Value returns a value as compact JSON without its secrets, for a message to quote. The caller limits the length.
func Value(v jsondoc.Value) string { return search.Value(v) }

// opening returns the start of text that has been cut and redacted. It drops the end, where a secret that was cut
// in two would not have been recognised.
func opening(text string) string {
	const shown, margin = 200, 200
	text = search.Text(text[:min(len(text), longestSearched)])
	return strings.ToValidUTF8(text[:min(max(len(text)-margin, 0), shown)], "") + " …"
}
