package trace

import (
	"encoding/json"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// MCPRead is the kind of an edge that asks a server for its resources or prompts. It has no capability and no
// tool_call, so no gate takes it for work. Its observation holds the request too, so that one hash covers both.
const MCPRead = "mcp_read"

// IsRead reports whether the edge is a read. Anyone can write the kind, so it must not name a call as well.
func (e *Edge) IsRead() bool {
	return e.Kind.Is(MCPRead) && !e.ToolCall.Exists() && !e.ToolID.Exists() && !e.Capability.Exists()
}

// The methods of a read.
const (
	ListResources = "resources/list"
	ListTemplates = "resources/templates/list"
	ReadResource  = "resources/read"
	ListPrompts   = "prompts/list"
	GetPrompt     = "prompts/get"
)

// A Read is the observation of an [MCPRead] edge. Its Answer is a result, or a JSON-RPC error object.
type Read struct {
	Method         string
	Params, Answer jsondoc.Value
}

// ReadIn takes an observation apart. It is not well formed unless it has all three parts, and a method that only reads.
func ReadIn(observation jsondoc.Value) (r Read, isWellFormed bool) {
	r = Read{observation.Get("method").Text(), observation.Get("params"), observation.Get("answer")}
	return r, r.Params.Kind() == jsondoc.Object && r.Answer.Kind() == jsondoc.Object &&
		slices.Contains([]string{ListResources, ListTemplates, ReadResource, ListPrompts, GetPrompt}, r.Method)
}

// Observation puts the read together.
func (r Read) Observation() json.RawMessage {
	return slices.Concat([]byte(`{"method":`), jsondoc.Quote(r.Method), []byte(`,"params":`), r.Params.Raw(),
		[]byte(`,"answer":`), r.Answer.Raw(), []byte("}"))
}

// Title names the read for a person.
func (r Read) Title() string {
	if subject := r.Params.Get("uri").Text() + r.Params.Get("name").Text(); subject != "" {
		return r.Method + " " + subject
	}
	return r.Method
}

// Listed returns the array in the answer to a request for a list.
func (r Read) Listed() jsondoc.Value {
	return r.Answer.Get(map[string]string{
		ListResources: "resources", ListTemplates: "resourceTemplates", ListPrompts: "prompts",
	}[r.Method])
}
