// Package trace is a view of a skill's edges that copies nothing out of the document.
package trace

import (
	"iter"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// The kinds of edge that have a meaning here. Others are allowed.
const (
	UserMessage      = "user_message"
	AssistantMessage = "assistant_message"
	Act              = "act"
	Observe          = "observe"
	Perception       = "perception"
	Authorize        = "authorize"
	MCPCall          = "mcp_call"  // a call taken from a transcript, with no contract
	ToolCall         = "tool_call" // a call that the skill's contract covers
)

// The outcomes of a call.
const (
	OK            = "ok"
	ToolError     = "tool_error"
	ProtocolError = "protocol_error"
	// Breakdown is the outcome of a call over which the server died, hung or broke the protocol.
	Breakdown = "breakdown"
)

// The decisions of an authorize edge.
const (
	Allow = "allow"
	Deny  = "deny"
)

// The capabilities that change nothing.
const (
	Ambient  = "ambient"
	FileRead = "&host.fs_read"
)

// An Edge holds the members of one edge, of whatever type they turned out to be.
type Edge struct {
	Position int
	Whole    jsondoc.Value

	Index, TS, Kind, Capability, ToolCall, Observation, StateHash jsondoc.Value
	ToolID, ServerVersion, ArgsHash, ResultHash, Outcome          jsondoc.Value
	Decision, AllowedCapability, DeniedCapability, Purpose        jsondoc.Value

	observationHash jsondoc.Digest
	hashed          bool
}

// Of yields a skill's edges. The *Edge is reused, so it is valid only until the next one is yielded.
func Of(skill jsondoc.Value) iter.Seq[*Edge] { return In(skill.Get("interaction_trace", "edges")) }

// In is like [Of], for an array of edges.
func In(edges jsondoc.Value) iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		e := new(Edge)
		for n, item := range edges.Items() {
			*e = Edge{Position: n, Whole: item}
			for key, value := range item.Members() {
				if member := e.member(key.TextBytes()); member != nil {
					*member = value
				}
			}
			if !yield(e) {
				return
			}
		}
	}
}

func (e *Edge) member(key []byte) *jsondoc.Value {
	switch string(key) {
	case "index":
		return &e.Index
	case "ts":
		return &e.TS
	case "kind":
		return &e.Kind
	case "capability":
		return &e.Capability
	case "tool_call":
		return &e.ToolCall
	case "observation":
		return &e.Observation
	case "state_hash":
		return &e.StateHash
	case "tool_id":
		return &e.ToolID
	case "server_version":
		return &e.ServerVersion
	case "args_hash":
		return &e.ArgsHash
	case "result_hash":
		return &e.ResultHash
	case "outcome":
		return &e.Outcome
	case "purpose":
		return &e.Purpose
	case "decision":
		return &e.Decision
	case "allowed_capability":
		return &e.AllowedCapability
	case "denied_capability":
		return &e.DeniedCapability
	}
	return nil
}

// IsExaminers reports whether the edge is marked as a part of a scenario's set-up or checks. Anyone can write the mark.
func (e *Edge) IsExaminers() bool { return schemas.Purpose(e.Purpose.Text()).IsExaminers() }

// IsCall reports whether the edge makes a call of any kind, and does not just answer or authorize one.
func (e *Edge) IsCall() bool {
	return e.ToolCall.Exists() && !e.Kind.Is(Observe) && !e.Kind.Is(Authorize)
}

// Pointer returns where the edge stands in its skill.
func (e *Edge) Pointer() string { return "/interaction_trace/edges/" + strconv.Itoa(e.Position) }

// Arguments returns the arguments of the edge's call.
func (e *Edge) Arguments() jsondoc.Value { return e.ToolCall.Get("arguments") }

// ObservationHash returns the hash of the edge's observation, which it computes only once.
func (e *Edge) ObservationHash() jsondoc.Digest {
	if !e.hashed {
		e.observationHash, e.hashed = e.Observation.Hash(), true
	}
	return e.observationHash
}

// Grants lists the capabilities whose declaration covers the edge: its own and, for an MCP tool, its server's.
func (e *Edge) Grants() []string {
	return Grants(e.Capability.Text(), e.ToolCall.Get("server").Text())
}

// Grants lists a capability and, for mcp.SERVER.TOOL, the two ways to name its server.
// A server's name may hold dots, so the caller passes it if it is known.
func Grants(capability, server string) []string {
	rest, isMCP := strings.CutPrefix(capability, "mcp.")
	if !isMCP {
		return []string{capability}
	}
	if tool, isOwn := strings.CutPrefix(rest, server); server == "" || !isOwn || !strings.HasPrefix(tool, ".") {
		server, _, _ = strings.Cut(rest, ".")
	}
	return []string{capability, "mcp." + server, "&mcp." + server}
}

// Uses lists every capability name that a charter's ban or a denial could use for what the edge did. It is wider
// than [Edge.Grants], so that spelling an MCP call another way does not get it past a ban.
func (e *Edge) Uses() []string {
	capability, names := e.Capability.Text(), e.Grants()
	rest, isMCP := strings.CutPrefix(strings.TrimPrefix(capability, "&"), "mcp.")
	if !isMCP && !e.ToolID.Exists() && !e.Kind.Is(MCPCall) {
		return names
	}
	if isMCP {
		names = append(names, Grants("mcp."+rest, "")...)
	}
	if server := e.ToolCall.Get("server").Text(); server != "" {
		names = append(names, Grants("mcp."+server+"."+e.ToolCall.Get("name").Text(), server)...)
	}
	return names
}
