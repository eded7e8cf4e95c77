package record

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// A Turn is what a user asked, and all that followed until they asked again.
type Turn struct {
	// Number counts from 1.
	Number int
	// Gap is set if some of the turn's work cannot be read. Such a turn must not become a skill.
	Gap error

	at, origin, title string
	preconditions     []string
	trace             seal.Trace
	models            []string
	// tokens holds the cost of each of the assistant's messages, by its id.
	tokens map[string]int64
	// messages has the number of each of them in the skill.
	messages map[int]int
	// open holds the calls that await their results, and waiting the messages that came meanwhile.
	open    []openCall
	waiting []*schemas.Edge
	// denied holds the capabilities whose latest call was refused.
	denied map[string]bool
}

// FirstLine returns the first line of a JSON string, for use as a title or a name.
// It cuts a long line only between words, since redaction would not recognise part of a secret.
func FirstLine(v jsondoc.Value) string {
	const longest = 8 << 10
	line, _, _ := bytes.Cut(bytes.TrimSpace(v.TextBytes()), []byte("\n"))
	if len(line) > longest {
		end := bytes.LastIndexFunc(line[:longest], func(r rune) bool { return unicode.IsSpace(r) || r >= utf8.RuneSelf })
		line = line[:max(end, 0)]
	}
	return strings.ToValidUTF8(string(bytes.TrimSpace(line)), "\ufffd")
}

// usage adds up the tokens of the turn's messages. If one count is unknown, so is the total.
func (t *Turn) usage() (usage schemas.Usage) {
	var total int64
	for _, tokens := range t.tokens {
		if tokens < 0 {
			return schemas.Usage{}
		}
		total += tokens
		usage.Tokens = &total
	}
	return usage
}

// Seal returns the turn as a skill. It empties the turn to save memory, so it can be called only once.
func (t *Turn) Seal(profile schemas.Profile) ([]byte, error) {
	draft := seal.Draft{
		Name: t.title, Description: t.title, Body: schemas.BodyHost, Profile: profile, Origin: t.origin, At: t.at,
		Preconditions: t.preconditions,
		Evidence:      schemas.Evidence{Model: strings.Join(t.models, ", "), Usage: t.usage()},
	}
	if profile != schemas.ProfileNone {
		draft.Evidence.Model = redact.Text(draft.Evidence.Model)
	}
	return t.trace.Seal(draft)
}

// HoldsLookAlike reports whether transcript_pii would damage ordinary text in a turn that has not been sealed.
func (t *Turn) HoldsLookAlike() bool { return t.trace.HoldsLookAlike() }

// A Summary is a turn as a list shows it. Its words are always redacted.
type Summary struct {
	Turn         int      `json:"turn"`
	Time         string   `json:"time"`
	Edges        int      `json:"edges"`
	Capabilities []string `json:"capabilities"`
	FirstWords   string   `json:"first_words"`
}

// Summary describes a turn that has not been sealed.
func (t *Turn) Summary() Summary {
	return Summary{t.Number, t.at, t.trace.Len(), append([]string{}, t.trace.Capabilities()...), firstWords(t.title)}
}

func firstWords(title string) string {
	const shown = 60
	words := []rune(redact.Text(strings.Join(strings.Fields(title), " ")))
	if len(words) > shown {
		words = append(words[:shown-1], '…')
	}
	return string(words)
}
