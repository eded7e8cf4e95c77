package gate

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// tools decides the three gates about calls to an MCP server.
type tools struct {
	skill               *Skill
	compliance, version Result
	// stated is the gate, which goes by idempotent_tools. hinted has the tools that only the server's hints mark.
	stated, hinted *idempotence
	apply          bool

	listed      map[string]*listedTool
	checker     contract.Checker
	seenVersion string
}

// A listedTool holds what every call needs of a tool, so that its members are searched only once.
type listedTool struct {
	name          string
	readOnly      bool
	input, output jsondoc.Value
}

func newTools(skill jsondoc.Value, s *Skill) *tools {
	g := &tools{
		skill:      s,
		compliance: passing(ToolContract), version: passing(ToolVersion),
		stated: newIdempotence(&s.Facts), hinted: newIdempotence(&s.Facts),
		checker: contract.Checker{FirstEdition: s.Edition == 1},
	}
	if recorded := skill.Get("evidence", "mcp"); recorded.Exists() {
		g.start()
		g.readContract(recorded)
	}
	return g
}

func (g *tools) start() {
	g.apply, g.skill.Called = true, Set{}
}

func (g *tools) readContract(recorded jsondoc.Value) {
	const at = "/evidence/mcp"
	server := &Server{
		ID: recorded.Get("server_id").Text(), Version: recorded.Get("server_version").Text(),
		Fingerprint: recorded.Get("server_fingerprint").Text(), InvariantPackRef: recorded.Get("invariant_pack_ref").Text(),
	}
	g.skill.Server, g.seenVersion = server, server.Version
	if server.ID == "" || server.Version == "" {
		g.compliance.fail(at, "the contract needs a server_id and a server_version")
	}
	idempotent := recorded.Get("idempotent_tools")
	g.stated.tools = NewSet(idempotent.Texts())
	server.Idempotent = slices.Sorted(maps.Keys(g.stated.tools))
	if idempotent.Exists() && (idempotent.Kind() != jsondoc.Array || len(idempotent.Texts()) != idempotent.Len()) {
		g.stated.fail(at+"/idempotent_tools", "idempotent_tools is not a list of names")
	}

	listed, err := contract.Tools(recorded.Get("tools"))
	if members := recorded.Get("servers"); members.Exists() {
		g.readMembers(members, contract.ByServer(listed))
	}
	if err != nil {
		g.compliance.fail(at+"/tools", "%v", err)
		return
	}
	g.listed = make(map[string]*listedTool, len(listed))
	for name, tool := range listed {
		g.listed[name] = &listedTool{name, tool.ReadOnly(), tool.Get("inputSchema"), tool.Get("outputSchema")}
		if tool.Repeats() {
			server.Hinted = append(server.Hinted, name)
			if g.skill.Edition != 1 { // discover lists such a tool for its hints, which promise nothing of its results
				delete(g.stated.tools, name)
			}
			g.hinted.tools[name] = !g.stated.tools[name]
		}
	}
	slices.Sort(server.Hinted)
	server.Tools = slices.Sorted(maps.Keys(listed))
	member := "server_fingerprint"
	if recorded.Get("excerpt_fingerprint").Exists() {
		member, server.Excerpt = "excerpt_fingerprint", contract.Digests(listed)
	}
	server.ToolsHash = contract.Hash(listed)
	if stated := recorded.Get(member).Text(); stated != server.ToolsHash {
		g.compliance.fail(at+"/"+member, "%s is stated as %q, but the recorded tools hash to %s",
			member, stated, server.ToolsHash)
	}
}

// readMembers holds each server of a joint contract to its own tools.
func (g *tools) readMembers(stated jsondoc.Value, tools map[string]map[string]contract.Tool) {
	const at = "/evidence/mcp/servers"
	members := map[string]*Server{}
	for _, item := range stated.Items() {
		id := item.Get("server_id").Text()
		if members[id] != nil || !contract.IsJoinable(id) {
			g.compliance.fail(at, "the server_id %q is repeated, or cannot stand before a tool's name", id)
			continue
		}
		members[id] = &Server{ID: id, Version: item.Get("server_version").Text(), Fingerprint: contract.Hash(tools[id])}
		if !item.Get("server_fingerprint").Is(members[id].Fingerprint) {
			g.compliance.fail(at, "the tools of %q hash to %s, which is not its server_fingerprint", id, members[id].Fingerprint)
		}
	}
	if g.skill.Server.Members = members; len(members) < 2 || g.skill.Server.ID != contract.JointID(members) {
		g.compliance.fail(at, "these are not the several servers that the server_id %q joins", g.skill.Server.ID)
	}
}

// serverOf returns the one of several servers that an edge's tool_id names, or else the contract's own.
func (g *tools) serverOf(e *trace.Edge) *Server {
	if g.skill.Server == nil {
		return nil
	}
	id, _, _ := strings.Cut(e.ToolID.Text(), ".")
	return cmp.Or(g.skill.Server.Members[id], g.skill.Server)
}

// see reports whether the edge is a call to the contract's server.
func (g *tools) see(e *trace.Edge) bool {
	namesTool := e.ToolID.Exists() || bytes.HasPrefix(e.Capability.TextBytes(), []byte("mcp."))
	if namesTool && !g.apply {
		g.start()
		g.compliance.fail(e.Pointer(), "edge %d names an MCP tool, but evidence.mcp records no contract", e.Position)
	}
	if !g.apply || !g.isCall(e, namesTool) {
		return false
	}
	g.checkVersion(e)
	name, tool := g.identify(e)
	g.skill.Called[name] = true
	succeeded := e.Outcome.Is(trace.OK)
	sound := tool != nil && g.checkOutcome(e)
	if sound {
		g.checkHashes(e)
		g.checkSchemas(e, tool)
	}
	wrote := succeeded && (tool == nil || !tool.readOnly)
	if succeeded {
		g.skill.Answered = append(g.skill.Answered, Call{
			Edge: e.Position, Tool: name, Sound: sound, Writes: wrote,
			Probe:        e.Purpose.Is(string(schemas.PurposeProbe)),
			HasErrorFlag: contract.HasErrorFlag(e.Observation),
		})
	}
	g.stated.see(e, name, wrote)
	g.hinted.see(e, name, wrote && !contract.HasErrorFlag(e.Observation))
	return true
}

// isCall reports whether an edge calls the contract's server, even if its kind says that it is something else.
func (g *tools) isCall(e *trace.Edge, namesTool bool) bool {
	if e.Kind.Is(trace.Authorize) && !e.ToolCall.Exists() && !e.ToolID.Exists() {
		return false
	}
	server := g.skill.Server
	isOurs := func(id string) bool { return server != nil && (id == server.ID || server.Members[id] != nil) }
	granted, isWhole := strings.CutPrefix(e.Capability.Text(), "&mcp.")
	called := e.ToolCall.Get("server")
	return namesTool || e.Kind.Is(trace.ToolCall) || called.Kind() == jsondoc.String && isOurs(called.Text()) ||
		isWhole && isOurs(granted)
}

// identify returns the name of the tool that an edge calls, and the tool itself if the edge's members agree on it.
// If they disagree, the name is the edge's capability, so that the edge cannot pass for a call to an allowed tool.
func (g *tools) identify(e *trace.Edge) (string, *listedTool) {
	server, called := g.serverOf(e), e.ToolCall.Get("name").Text()
	if server == nil {
		return called, nil
	}
	name, hasPrefix := strings.CutPrefix(e.ToolID.Text(), server.ID+".")
	// Redaction may have changed tool_call, but never changes tool_id or capability.
	says := func(member, want string) bool {
		got := e.ToolCall.Get(member)
		return got.Is(want) || got.Is(scrub.Text(want))
	}
	if !hasPrefix || server.Members != nil || !e.Capability.Is("mcp."+e.ToolID.Text()) ||
		!says("server", server.ID) || !says("name", name) {
		g.compliance.fail(e.Pointer(),
			"edge %d: capability %q, tool_id %q and tool_call do not all name one tool of the server %q",
			e.Position, e.Capability.Text(), e.ToolID.Text(), server.ID)
		return e.Capability.Text(), nil
	}
	if server != g.skill.Server {
		name = server.ID + "/" + name
	}
	if g.listed[name] == nil {
		g.compliance.fail(e.Pointer(), "edge %d calls %q, which the contract does not list", e.Position, name)
	}
	return name, g.listed[name]
}

func (g *tools) checkOutcome(e *trace.Edge) bool {
	stated := e.Outcome.Text()
	switch {
	case stated != trace.OK && stated != trace.ToolError && stated != trace.ProtocolError:
		g.compliance.fail(e.Pointer(), "edge %d needs an outcome of ok, tool_error or protocol_error", e.Position)
	case g.skill.Profile == schemas.ProfileFull:
		return true
	case e.Observation.Kind() != jsondoc.Object:
		g.compliance.fail(e.Pointer(), "edge %d needs the server's result or error as its observation", e.Position)
	case stated != contract.Outcome(e.Observation):
		g.compliance.fail(e.Pointer()+"/outcome", "edge %d states the outcome %s, but its observation shows %s",
			e.Position, stated, contract.Outcome(e.Observation))
	default:
		return true
	}
	return false
}

func (g *tools) checkHashes(e *trace.Edge) {
	if g.skill.Profile == schemas.ProfileFull {
		return
	}
	check := func(member string, stated, value jsondoc.Value, digest jsondoc.Digest) {
		if !digest.IsStatedBy(stated) && (stated.Exists() || !scrub.HoldsMarker(value)) {
			g.compliance.fail(e.Pointer()+"/"+member, "edge %d states the %s %q, but the value hashes to %s",
				e.Position, member, stated.Text(), digest)
		}
	}
	check("args_hash", e.ArgsHash, e.Arguments(), e.Arguments().Hash())
	check("result_hash", e.ResultHash, e.Observation, e.ObservationHash())
}

func (g *tools) checkSchemas(e *trace.Edge, tool *listedTool) {
	if g.skill.Profile == schemas.ProfileFull {
		g.compliance.doubt(e.Pointer(), "the full profile removed the arguments and result of edge %d", e.Position)
		return
	}
	if e.Arguments().Kind() != jsondoc.Object {
		g.compliance.fail(e.Pointer()+"/tool_call", "the arguments of edge %d are not an object", e.Position)
		return
	}
	g.checkValue(e, "/tool_call/arguments", e.Arguments(), tool.input, "inputSchema", tool.name)
	if !tool.output.IsGiven() || !e.Outcome.Is(trace.OK) {
		return
	}
	if structured := e.Observation.Get("structuredContent"); structured.Exists() {
		g.checkValue(e, "/observation/structuredContent", structured, tool.output, "outputSchema", tool.name)
	} else {
		g.compliance.fail(e.Pointer()+"/observation",
			"edge %d has no structuredContent, though %q has an outputSchema", e.Position, tool.name)
	}
}

func (g *tools) checkValue(e *trace.Edge, member string, value, schema jsondoc.Value, schemaName, tool string) {
	if g.skill.Undecided != nil {
		return
	}
	switch fit, why := g.checker.Check(schema, value); fit {
	case contract.Breaks:
		g.compliance.fail(e.Pointer()+member, "edge %d breaks the %s of %q: %s", e.Position, schemaName, tool, why)
	case contract.TooCostly:
		g.skill.Undecided = &Fault{e.Pointer() + member, why}
		fallthrough
	case contract.Unknown:
		g.compliance.doubt(e.Pointer()+member, "edge %d cannot be checked against the %s of %q: %s",
			e.Position, schemaName, tool, why)
	}
}

func (g *tools) checkVersion(e *trace.Edge) {
	version := e.ServerVersion.Text()
	if member := g.serverOf(e); member != g.skill.Server {
		g.seenVersion = member.Version
	}
	g.seenVersion = cmp.Or(g.seenVersion, version)
	if version == "" || version != g.seenVersion {
		g.version.fail(e.Pointer()+"/server_version", "edge %d has the server_version %q, where the skill has %q",
			e.Position, version, g.seenVersion)
	}
}

func (g *tools) finish() []Result {
	if !g.apply {
		return nil
	}
	g.skill.Drift = g.hinted.Reason
	return []Result{g.compliance, g.stated.Result, g.version}
}
