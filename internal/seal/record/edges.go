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
		return t.addMessage(p.At, trace.UserMessage, []byte(`""`))
	}
	for _, text := range p.Texts {
		if t.title == "" {
			t.title = FirstLine(text)
		}
		if err := t.addMessage(p.At, trace.UserMessage, text.Raw()); err != nil {
			return err
		}
	}
	return nil
}

func (u UserText) addTo(t *Turn) error { return t.addMessage(u.At, trace.UserMessage, u.Text.Raw()) }

func (a AssistantText) addTo(t *Turn) error {
	return t.addMessage(a.At, trace.AssistantMessage, a.Text.Raw())
}

func (c Call) addTo(t *Turn) error {
	kind := trace.Act
	if c.IsMCP {
		kind = trace.MCPCall
	}
	return t.trace.Add(&schemas.Edge{
		TS: stamp(c.At), Kind: kind, Capability: c.Capability,
		ToolCall: &schemas.ToolCall{Server: c.Server, Name: c.Tool, Arguments: c.Arguments},
	})
}

func (r Result) addTo(t *Turn) error {
	return t.trace.Add(&schemas.Edge{TS: stamp(r.At), Kind: trace.Observe, Observation: r.Content})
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

func (t *Turn) addMessage(at time.Time, kind string, quoted []byte) error {
	observation := slices.Concat([]byte(`{"content":`), quoted, []byte("}"))
	return t.trace.Add(&schemas.Edge{TS: stamp(at), Kind: kind, Observation: observation})
}

func stamp(at time.Time) string { return clock.Fixed(at).Stamp() }
