package seal

import (
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// A Trace gathers the edges of a skill as JSON, so that a long one is held only once. The zero value is empty.
type Trace struct {
	// Each edge is an array of one, as package trace reads them.
	edges [][]byte
	used  gate.Set
	// untimed is set once an edge has no time.
	untimed bool
}

// Add gives an edge its index and hashes, and appends a copy of it.
func (t *Trace) Add(e *schemas.Edge) error {
	e.Index = len(t.edges)
	if err := hashEdge(e); err != nil {
		return fmt.Errorf("edge %d cannot be hashed: %w", e.Index, err)
	}
	if t.used == nil {
		t.used = gate.Set{}
	}
	if e.Capability != "" {
		t.used[e.Capability] = true
	}
	t.untimed = t.untimed || e.TS == ""
	t.edges = append(t.edges, encodeEdge(*e))
	return nil
}

// Len counts the edges.
func (t *Trace) Len() int { return len(t.edges) }

// Capabilities lists what the edges use, sorted.
func (t *Trace) Capabilities() []string { return slices.Sorted(maps.Keys(t.used)) }

// HoldsLookAlike reports whether transcript_pii would damage ordinary text in the edges.
func (t *Trace) HoldsLookAlike() bool {
	var parser jsondoc.Parser
	return slices.ContainsFunc(t.edges, func(edge []byte) bool {
		v, _, err := parser.Next(edge)
		return err == nil && redact.HoldsLookAlike(v)
	})
}

func hashEdge(e *schemas.Edge) (err error) {
	if e.Observation != nil {
		e.StateHash, err = hash.Value(e.Observation)
	}
	switch {
	case err != nil:
	case e.ToolID != "":
		e.ResultHash = e.StateHash
		e.ArgsHash, err = hash.Value(e.ToolCall.Arguments)
	case e.ToolCall != nil && e.ToolCall.Arguments != nil:
		_, err = jsondoc.Parse(e.ToolCall.Arguments)
	}
	return err
}

// encodeEdge encodes an edge as an array of one. It splices in the observation and the arguments, which may be
// huge, because encoding/json would copy them several times.
func encodeEdge(e schemas.Edge) []byte {
	var parts [][]byte
	if e.Observation != nil {
		parts = append(parts, []byte(`,"observation":`), e.Observation)
	}
	if call := e.ToolCall; call != nil && call.Arguments != nil {
		parts = append(parts, []byte(`,"tool_call":{"server":`), encode(call.Server), []byte(`,"name":`), encode(call.Name),
			[]byte(`,"arguments":`), call.Arguments, []byte("}"))
		e.ToolCall = nil
	}
	e.Observation = nil
	rest := encode(e)
	return slices.Concat(slices.Concat([][]byte{[]byte("["), rest[:len(rest)-1]}, parts, [][]byte{[]byte("}]")})...)
}

// moveInto redacts the trace's edges, and returns the skill's JSON with them in its edge list, which must be empty.
// It leaves the trace empty. With no rules, it redacts nothing. It takes an edge from done if that has it.
func (t *Trace) moveInto(
	skill jsondoc.Value, profile schemas.Profile, rules *redact.Rules, done [][]byte,
) ([]byte, error) {
	edges := t.edges
	*t = Trace{}
	size := len(skill.Raw())
	var parser jsondoc.Parser
	for n := range edges {
		if n < len(done) {
			edges[n] = done[n]
		} else if one, _, err := parser.Next(edges[n]); err != nil {
			return nil, fmt.Errorf("edge %d cannot be sealed: %w", n, err)
		} else {
			for e := range trace.In(one) {
				if edges[n] = e.Whole.Raw(); rules != nil {
					edges[n] = redactEdge(e, profile, rules)
				}
			}
		}
		size += len(edges[n]) + 1
	}
	inside := skill.Get("interaction_trace", "edges").Offset() - skill.Offset() + 1
	document := append(make([]byte, 0, size), skill.Raw()[:inside]...)
	for n, edge := range edges {
		if n > 0 {
			document = append(document, ',')
		}
		document = append(document, edge...)
	}
	return append(document, skill.Raw()[inside:]...), nil
}

// Unsealed returns as much of a skill as holds some edges, just as they are.
func Unsealed(edges []schemas.Edge) (jsondoc.Value, error) {
	encoded := make([][]byte, len(edges))
	for n, e := range edges {
		one := encodeEdge(e)
		encoded[n] = one[1 : len(one)-1]
	}
	return jsondoc.Parse(slices.Concat([]byte(`{"interaction_trace":{"edges":`), Array(encoded), []byte("}}")))
}
