package record

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/schemas"
)

func (p Prompt) addTo(t *Turn) error {
	t.at, t.origin = stamp(p.At), fmt.Sprintf("%s:%d", p.Origin, t.Number)
	t.preconditions = slices.Clone(p.Preconditions)
	if len(p.Texts) == 0 {
		return t.trace.Add(message(p.At, trace.UserMessage, []byte(`""`)))
	}
	for _, text := range p.Texts {
		if t.title == "" {
			t.title = FirstLine(text)
		}
		if err := t.trace.Add(message(p.At, trace.UserMessage, text.Raw())); err != nil {
			return err
		}
	}
	return nil
}

// A user's message ends the search for results in a trace, so one that comes during a call waits for its result.
func (u UserText) addTo(t *Turn) error {
	t.waiting = append(t.waiting, message(u.At, trace.UserMessage, u.Text.Raw()))
	if len(t.open) > 0 {
		return nil
	}
	return t.settle()
}

func (a AssistantText) addTo(t *Turn) error {
	edge := message(a.At, trace.AssistantMessage, a.Text.Raw())
	edge.Message = t.numbered(a.Message)
	if len(t.waiting) > 0 { // it must not overtake what it answers
		t.waiting = append(t.waiting, edge)
		return nil
	}
	return t.trace.Add(edge)
}

func (u Usage) addTo(t *Turn) error { //nolint:unparam // Event requires the error
	if u.Model != "" && !slices.Contains(t.models, u.Model) {
		t.models = append(t.models, u.Model)
	}
	id := cmp.Or(u.MessageID, "\x00"+strconv.Itoa(len(t.tokens)))
	if earlier, seen := t.tokens[id]; !seen || u.Tokens > earlier {
		t.tokens[id] = u.Tokens
	}
	return nil
}

func (g Gap) addTo(t *Turn) error { //nolint:unparam // Event requires the error
	t.Gap = cmp.Or(t.Gap, g.Cause)
	return nil
}

// numbered counts the assistant's messages of a turn from 1.
func (t *Turn) numbered(message int) int {
	if t.messages[message] == 0 {
		t.messages[message] = len(t.messages) + 1
	}
	return t.messages[message]
}

func message(at time.Time, kind string, quoted []byte) *schemas.Edge {
	observation := slices.Concat([]byte(`{"content":`), quoted, []byte("}"))
	return &schemas.Edge{TS: stamp(at), Kind: kind, Observation: observation}
}

// stamp is "" for a time that is unknown.
func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return clock.Fixed(at).Stamp()
}
