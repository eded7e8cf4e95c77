package gate

import (
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// Conduct is what a trace shows once its labels are no longer taken at their word. Stored verdicts must stay
// as they are, so none of it decides a gate. Each text describes the first edge of its sort, or is "".
type Conduct struct {
	// Reached has the capabilities that were used, in every spelling that a ban could have.
	Reached Set
	// Unhashed is a value that lacks its hash, and holds a redaction marker, though the profile redacts nothing.
	Unhashed string
	// Mislabelled is a call to a built-in tool under a capability, kind or body that is not the tool's.
	Mislabelled string
	// OtherBody is a call that suggests another body than the manifest's.
	OtherBody string
	// OddWrite is a side effect on an edge whose kind is not the one for it.
	OddWrite string
	// Uncontracted is a call that the skill's contract does not cover.
	Uncontracted string
	// Drift is a call that got another result than before, from a tool that only the server's hints mark as idempotent.
	Drift string
}

func (f *Facts) keepFirst(text *string, format string, args ...any) {
	if *text == "" {
		*text = scrub.Messagef(format, args...)
	}
}

// watch adds an edge to the skill's conduct. contracted says that the tool gates took the edge for a call.
func (f *Facts) watch(e *trace.Edge, contracted bool) {
	f.watchHashes(e, contracted)
	capability := trace.Plain(e.Capability.Text())
	isDecision := e.Kind.Is(trace.Authorize) && !e.ToolID.Exists()
	if !e.ToolCall.Exists() && (capability == "" || isDecision || strings.HasPrefix(capability, "&model.")) {
		return
	}
	// A result may repeat the capability of the call before it.
	if !e.ToolCall.Exists() && e.Kind.Is(trace.Observe) && f.Reached[capability] {
		return
	}
	f.reach(e, capability)
	if !contracted {
		f.keepFirst(&f.Uncontracted, "edge %d makes a call, as %q, that the contract does not cover",
			e.Position, e.Capability.Text())
	}
	name, server := e.ToolCall.Get("name").Text(), schemas.Body(e.ToolCall.Get("server").Text())
	tool, named := trace.BuiltinTools[name]
	named = named && !e.IsMCP()
	if named && server == tool.Body {
		f.watchBuiltin(e, name, tool)
	}
	shown := bodyShown(e, capability)
	// Other agents have a read_file or a click too, so a name alone tells only the simulator.
	if named && tool.Body == schemas.BodySimulator && (shown == "" || shown == f.Body) {
		shown = tool.Body
	}
	if shown != "" && shown != f.Body {
		f.keepFirst(&f.OtherBody, "manifest.body_choice is %q, but edge %d is a call in the %s", f.Body, e.Position, shown)
	}
	onlyLooks := capability == trace.Ambient || capability == trace.FileRead ||
		capability == trace.Browser && e.Kind.Is(trace.Perception) && !tool.Writes
	usualKind := e.Kind.Is(trace.Act) || e.Kind.Is(trace.MCPCall)
	if contracted {
		usualKind = e.Kind.Is(trace.ToolCall)
	}
	if !usualKind && !onlyLooks {
		f.keepFirst(&f.OddWrite, "edge %d uses %q under the kind %q", e.Position, e.Capability.Text(), e.Kind.Text())
	}
}

func (f *Facts) reach(e *trace.Edge, capability string) {
	names := append(e.Uses(), capability)
	if strings.HasPrefix(capability, "&mcp.") {
		names = append(names, trace.Grants(capability[1:], "")...)
	}
	for _, name := range names {
		if f.Reached[name] = true; strings.HasPrefix(name, "mcp.") {
			f.Reached["&"+name] = true
		}
	}
	if trace.IsOfMachine(capability) || !e.IsMCP() && e.ToolCall.Get("server").Is(string(schemas.BodyHost)) {
		f.Reached[trace.WholeMachine] = true
	}
}

func (f *Facts) watchBuiltin(e *trace.Edge, name string, tool trace.BuiltinTool) {
	switch {
	case tool.Body != f.Body:
		f.keepFirst(&f.Mislabelled, "manifest.body_choice is %q, but edge %d calls %s of the %s",
			f.Body, e.Position, name, tool.Body)
	case tool.Capability != trace.Ambient && !e.Capability.Is(tool.Capability):
		f.keepFirst(&f.Mislabelled, "edge %d calls %s as %q, but that tool uses %q",
			e.Position, name, e.Capability.Text(), tool.Capability)
	case tool.Writes && !e.Kind.Is(trace.Act):
		f.keepFirst(&f.Mislabelled, "edge %d calls %s, which writes, under the kind %q", e.Position, name, e.Kind.Text())
	}
}

// bodyShown returns the body that a call's capability or server belongs to, or "" if they fit any.
func bodyShown(e *trace.Edge, capability string) schemas.Body {
	switch server := schemas.Body(e.ToolCall.Get("server").Text()); {
	case capability == trace.Browser:
		return schemas.BodyBrowser
	case e.IsMCP(), capability == trace.WholeMachine, trace.IsOfMachine(capability):
		return schemas.BodyHost
	case server == schemas.BodySimulator, server == schemas.BodyBrowser, server == schemas.BodyHost:
		return server
	}
	return ""
}

func (f *Facts) watchHashes(e *trace.Edge, contracted bool) {
	if f.Profile != schemas.ProfileNone || f.Unhashed != "" {
		return
	}
	check := func(member string, stated, value jsondoc.Value) {
		if !stated.Exists() && scrub.HoldsMarker(value) {
			f.keepFirst(&f.Unhashed, "edge %d has no %s, and a redaction marker cannot excuse that under the profile none",
				e.Position, member)
		}
	}
	check("state_hash", e.StateHash, e.Observation)
	if contracted {
		check("args_hash", e.ArgsHash, e.Arguments())
		check("result_hash", e.ResultHash, e.Observation)
	}
}
