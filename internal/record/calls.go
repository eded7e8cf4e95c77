package record

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// An openCall is one whose result is still to come.
type openCall struct {
	Call
	// held marks a call that has no edge yet. Its capability was refused earlier, and only its result can show
	// whether that refusal was lifted.
	held bool
}

func (c Call) addTo(t *Turn) error {
	c.Message = t.numbered(c.Message)
	if t.denied[c.Capability] {
		c.Arguments = bytes.Clone(c.Arguments)
		t.open = append(t.open, openCall{c, true})
		return nil
	}
	err := t.addCall(c)
	c.Arguments = nil // they point into a line, which may be huge and must be free to go
	t.open = append(t.open, openCall{c, false})
	return err
}

func (t *Turn) addCall(c Call) error { return t.trace.Add(c.edge()) }

func (c Call) edge() *schemas.Edge {
	kind := trace.Act
	if c.IsMCP {
		kind = trace.MCPCall
	}
	return &schemas.Edge{
		TS: stamp(c.At), Kind: kind, Capability: c.Capability, CallID: publicID(c.ID), Message: c.Message,
		ToolCall: &schemas.ToolCall{Server: c.Server, Name: c.Tool, Arguments: c.Arguments},
	}
}

func (r Result) addTo(t *Turn) error {
	n := slices.IndexFunc(t.open, func(c openCall) bool { return c.ID == r.CallID })
	if n < 0 {
		n = slices.IndexFunc(t.open, func(c openCall) bool { return c.ID == "" || r.CallID == "" })
	}
	if n < 0 {
		return t.trace.Add(r.observation())
	}
	call := t.open[n]
	t.open = slices.Delete(t.open, n, n+1)
	if err := t.answer(call, r); err != nil || len(t.open) > 0 {
		return err
	}
	return t.settle()
}

func (r Result) observation() *schemas.Edge {
	edge := &schemas.Edge{TS: stamp(r.At), Kind: trace.Observe, Observation: r.Content, CallID: publicID(r.CallID)}
	if r.Fate != Worked {
		edge.Outcome = trace.ToolError
	}
	return edge
}

func (t *Turn) answer(call openCall, r Result) error {
	edge := r.observation()
	if r.Fate == Refused {
		edge.Kind, edge.Outcome, edge.Decision, edge.DeniedCapability = trace.Authorize, "", trace.Deny, call.Capability
		t.denied[call.Capability] = true
		if call.held {
			edge.Observation = call.attempt(r.Content)
		}
	} else if call.held {
		delete(t.denied, call.Capability)
		allow := schemas.Edge{
			TS: stamp(call.At), Kind: trace.Authorize, Decision: trace.Allow, AllowedCapability: call.Capability,
		}
		if err := t.trace.Add(&allow); err != nil {
			return err
		}
		if err := t.addCall(call.Call); err != nil {
			return err
		}
	}
	return t.trace.Add(edge)
}

// attempt describes a call that never got an edge of its own, with the reason as JSON.
func (c Call) attempt(reason []byte) []byte {
	return fmt.Appendf(nil, `{"tool":%s,"arguments":%s,"reason":%s}`,
		jsondoc.Quote(c.Tool), c.Arguments, reason)
}

// settle marks the calls that are still open as unanswered, since one that may never have run is no step to repeat.
// Then it adds what the user said while they were open.
func (t *Turn) settle() error {
	for _, call := range t.open {
		edge := unanswered(stamp(call.At), publicID(call.ID))
		if call.held {
			edge.Observation = call.attempt(edge.Observation)
		}
		if err := t.trace.Add(&edge); err != nil {
			return err
		}
	}
	for _, said := range t.waiting {
		if err := t.trace.Add(said); err != nil {
			return err
		}
	}
	t.open, t.waiting = nil, nil
	return nil
}

func unanswered(at, callID string) schemas.Edge {
	return schemas.Edge{
		TS: at, Kind: trace.Observe, CallID: callID, Outcome: trace.ProtocolError,
		Observation: []byte(`"No result is on record, so the call may not have run."`),
	}
}

// publicID returns a call's id, or a digest of one that is unfit to publish: no profile redacts a call_id.
func publicID(id string) string {
	const longest = 128
	if len(id) <= longest && redact.Text(id) == id {
		return id
	}
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(id)))
}
