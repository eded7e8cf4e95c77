package record

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// A Turn is what a user asked, and all that followed until they asked again.
type Turn struct {
	// Number counts from 1.
	Number int

	at, origin, title, branch string
	trace                     seal.Trace
	models                    []string
	// tokens has an entry for each message, which is -1 while its usage is unknown.
	tokens map[string]int64
}

func newTurn(number int, at string, record jsondoc.Value, blocks []block) *Turn {
	t := &Turn{
		Number: number, at: at, branch: firstLine(record.Get("gitBranch")), tokens: map[string]int64{},
		origin: fmt.Sprintf("transcript:%s:%s:%d", firstLine(record.Get("sessionId")), firstLine(record.Get("uuid")), number),
	}
	for _, b := range blocks {
		if t.title == "" && b.kind == textBlock {
			t.title = firstLine(b.value)
		}
	}
	return t
}

// firstLine cuts a long line only between words, since no pattern would find part of a secret.
func firstLine(v jsondoc.Value) string {
	const longest = 8 << 10
	line, _, _ := bytes.Cut(bytes.TrimSpace(v.TextBytes()), []byte("\n"))
	if len(line) > longest {
		end := bytes.LastIndexFunc(line[:longest], func(r rune) bool { return unicode.IsSpace(r) || r >= utf8.RuneSelf })
		line = line[:max(end, 0)]
	}
	return strings.ToValidUTF8(string(bytes.TrimSpace(line)), "\ufffd")
}

// account notes a message's model and usage. Each line of one message repeats its usage so far.
func (t *Turn) account(message jsondoc.Value) {
	model := firstLine(message.Get("model"))
	if model == "<synthetic>" { // Claude Code's own notices
		return
	}
	if model != "" && !slices.Contains(t.models, model) {
		t.models = append(t.models, model)
	}
	id := cmp.Or(message.Get("id").Text(), "\x00"+strconv.Itoa(len(t.tokens)))
	tokens := tokensOf(message.Get("usage"))
	if earlier, seen := t.tokens[id]; !seen || tokens > earlier {
		t.tokens[id] = tokens
	}
}

func tokensOf(usage jsondoc.Value) int64 {
	total := int64(-1)
	for _, counter := range []string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"} {
		if value := usage.Get(counter); isGiven(value) {
			count, err := strconv.ParseUint(string(value.Raw()), 10, 32)
			if err != nil {
				return -1
			}
			total = max(total, 0) + int64(count)
		}
	}
	return total
}

// usage is unknown if that of any message is.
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

// Seal returns the turn as a skill, and uses it up.
func (t *Turn) Seal(profile schemas.Profile) ([]byte, error) {
	draft := seal.Draft{
		Name: t.title, Description: t.title, Body: schemas.BodyHost, Profile: profile, Origin: t.origin, At: t.at,
		Evidence: schemas.Evidence{Model: strings.Join(t.models, ", "), Usage: t.usage()},
	}
	if profile != schemas.ProfileNone {
		draft.Evidence.Model = redact.Text(draft.Evidence.Model)
	}
	if t.branch != "" {
		draft.Preconditions = []string{"git branch: " + t.branch}
	}
	return t.trace.Seal(draft)
}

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
	const shown = 60
	words := []rune(redact.Text(strings.Join(strings.Fields(t.title), " ")))
	if len(words) > shown {
		words = append(words[:shown-1], '…')
	}
	return Summary{t.Number, t.at, t.trace.Len(), append([]string{}, t.trace.Capabilities()...), string(words)}
}
