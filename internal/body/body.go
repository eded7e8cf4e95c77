// Package body defines what a teacher acts through, and the recorder that stands between the two.
package body

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// MaxResultBytes is the limit on one tool result.
const MaxResultBytes = 16 << 20

// A Body lists tools, and opens sessions in which to call them. It is safe for concurrent use.
type Body interface {
	// Describe lists the body's tools. If the body cannot be used on this machine, the error says how to fix that.
	Describe(ctx context.Context) (*Description, error)
	// Open starts a session, from a fresh state.
	Open(ctx context.Context) (Session, error)
}

// A Description is what a body offers.
type Description struct {
	// Server is the name under which calls are recorded.
	Server string
	Tools  []Tool
	// Contract is set for an MCP server.
	Contract *schemas.Contract
	// InvariantPack is the document that the contract's invariant_pack_ref names, on one line.
	InvariantPack json.RawMessage
	// KnownState is set if each session of an MCP server begins alike, and holds nothing of the user's.
	KnownState *schemas.KnownState
	// Disposable is set for a built-in body whose sessions leave nothing behind.
	Disposable bool
}

// Tool finds a tool by its name.
func (d *Description) Tool(name string) (tool Tool, exists bool) {
	at := slices.IndexFunc(d.Tools, func(tool Tool) bool { return tool.Name == name })
	if at < 0 {
		return Tool{}, false
	}
	return d.Tools[at], true
}

// The placeholders for directories that differ between sessions or machines, in arguments and in results.
const (
	// ScratchDir is a session's own working directory.
	ScratchDir = "{scratch}"
	// HomeDir is the server's home directory, which is the session's own if it has a scratch directory.
	HomeDir = "{home}"
)

// A Tool is one thing that a body can do. Its JSON form is what a model is shown.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
	ReadOnly    bool            `json:"read_only"`
	Capability  string          `json:"-"`
	// Destructive marks an MCP tool that writes, unless it hints that it only adds.
	Destructive bool `json:"-"`
	// Withheld is set for an MCP tool that is not called, whatever the charter allows.
	Withheld Withholding `json:"-"`
	// Perceives marks a tool that only looks, although its capability could also act.
	Perceives bool `json:"-"`
}

// A Session is one attempt's use of a body.
type Session interface {
	// Call runs a listed tool on a JSON object. A tool that fails gives a Result. An error
	// is either a *Refusal, or means that the body broke and the attempt is void.
	Call(ctx context.Context, tool string, arguments json.RawMessage) (Result, error)
	Close() error
}

// A Reader is a session whose server may have resources and prompts.
type Reader interface {
	Offers() (resources, prompts bool)
	// Read makes a request with one of the methods of a [trace.Read].
	Read(ctx context.Context, method string, params json.RawMessage) (Result, error)
}

// Finish tells a session that its last call has been made, so that it can check that the calls are valid.
// An error means that the attempt is void.
func Finish(ctx context.Context, session Session) error {
	if finisher, ok := session.(interface{ Finish(context.Context) error }); ok {
		return finisher.Finish(ctx)
	}
	return nil
}

// A Call is a request to a tool, and why it is made, if the teacher says so.
type Call struct {
	Tool      string
	Arguments json.RawMessage
	Purpose   schemas.Purpose
	// Probe names the kind of awkward input that the call tries, if its purpose is to probe.
	Probe string
	// Reads is set if the caller takes the tool for one that only reads. It grants nothing.
	Reads bool
}

// A Result is what a call returned.
type Result struct {
	Observation json.RawMessage
	// Outcome is trace.OK, trace.ToolError or trace.ProtocolError; or trace.Deny from a [Recorder].
	Outcome string
	// Stray is the first line since the last call that an MCP server wrote to stdout, and that was no message.
	Stray string
}

// Answer makes a Result from a tool's return value, or from the error with which it failed.
func Answer[T any](value T, failure error) (Result, error) {
	if failure != nil {
		observation, err := json.Marshal(map[string]string{"error": failure.Error()})
		return Result{Observation: observation, Outcome: trace.ToolError}, err
	}
	observation, err := json.Marshal(value)
	return Result{Observation: observation, Outcome: trace.OK}, err
}

// StringsSchema returns the schema of arguments that are all required strings, from pairs of name and description.
func StringsSchema(pairs ...string) json.RawMessage {
	type property struct {
		Type        string `json:"type"`
		Description string `json:"description"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required"`
	}{"object", map[string]property{}, []string{}}
	for pair := range slices.Chunk(pairs, 2) {
		schema.Properties[pair[0]] = property{"string", pair[1]}
		schema.Required = append(schema.Required, pair[0])
	}
	encoded, _ := json.Marshal(schema) // it holds only strings
	return encoded
}
