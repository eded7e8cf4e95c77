package gate

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A Set is a set of capabilities or tools.
type Set map[string]bool

// NewSet returns the set of names.
func NewSet(names []string) Set {
	set := make(Set, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// HasAny reports whether one of the names is in the set.
func (s Set) HasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s[name] })
}

// Facts are what the evidence shows about a skill, for the rules that decide whether it covers a cell.
type Facts struct {
	// Edition is that of the rules which sealed the skill, or 0 if this release does not know them.
	Edition        int
	Slug           string
	Body           schemas.Body
	Profile        schemas.Profile
	Declared, Used Set
	Turns          int
	HasObservation bool
	// Acted is set by a side effect other than a call under an MCP contract.
	Acted bool
	// ClaimsExaminer is set if an edge is marked as the examiner's.
	ClaimsExaminer bool
	// IsBug is set if the skill states that it shows a fault of its server.
	IsBug bool
	// TraceHash hashes each edge's kind, capability and observation, and the server, name and arguments of its call.
	// A copy of the skill with new IDs and a new content_hash therefore has the same TraceHash.
	TraceHash jsondoc.Digest
	// TrimmingsHash hashes what TraceHash leaves out: other members of a tool_call, and edges that say nothing.
	TrimmingsHash jsondoc.Digest
	Conduct

	// Server is nil without a recorded contract.
	Server *Server
	// Called holds the MCP tools that were called, and Answered the calls whose outcome is ok.
	Called   Set
	Answered []Call
}

// A Call is a tool call that the server did not mark as an error. A charter's error_pattern may still reject it.
type Call struct {
	Edge int
	Tool string
	// Sound means that the contract lists the tool, and that the result agrees with the stated outcome.
	Sound, Writes, Probe bool
	// HasErrorFlag means that the result has an isError other than null or false.
	HasErrorFlag bool
}

// A Server identifies a recorded contract.
type Server struct {
	ID, Version, Fingerprint, InvariantPackRef string
	// ToolsHash is the fingerprint recomputed.
	ToolsHash string
	// Tools, Idempotent and Hinted are sorted. The skill states Idempotent, and the tools' annotations give Hinted.
	Tools, Idempotent, Hinted []string
	// Excerpt has the hash of each tool if the skill holds only some of the server's, and is nil if it holds all.
	Excerpt map[string]jsondoc.Digest
	// Members has the servers of a joint contract by id, with their fingerprints recomputed. It is nil for one server.
	Members map[string]*Server
}

// EditionOf returns the edition that sealed a skill, or 0 if this release does not know it.
func EditionOf(skill jsondoc.Value) int {
	stated := skill.Get("evidence", "edition")
	if !stated.Exists() {
		return 1
	}
	if n, _ := stated.Float(); n >= 1 && n <= schemas.Edition && n == float64(int(n)) {
		return int(n)
	}
	return 0
}

// identity returns what a value of the skill is compared by. That is its hash, unless the hash rounds an integer.
func (f *Facts) identity(v jsondoc.Value, hash jsondoc.Digest) jsondoc.Digest {
	if f.Edition != 1 && v.HasRoundedInteger() {
		return v.Identity()
	}
	return hash
}

func newFacts(skill jsondoc.Value) Facts {
	manifest := skill.Get("manifest")
	declared := manifest.Get("capabilities_required")
	return Facts{
		Edition:  EditionOf(skill),
		Slug:     manifest.Get("slug").Text(),
		Body:     schemas.Body(manifest.Get("body_choice").Text()),
		Profile:  schemas.Profile(skill.Get("proof", "redaction_result", "profile").Text()),
		Declared: NewSet(declared.Texts()),
		Used:     Set{},
		IsBug:    skill.Get("evidence", "bug").Kind() == jsondoc.Object,
		Conduct:  Conduct{Reached: Set{}},
	}
}

// A witness gathers the facts that do not depend on a contract.
type witness struct {
	*Facts
	sum, trimmings hash.Hash
	buf            []byte
}

func newWitness(facts *Facts) *witness {
	return &witness{Facts: facts, sum: sha256.New(), trimmings: sha256.New()}
}

func (w *witness) see(e *trace.Edge) {
	if e.Kind.Is(trace.UserMessage) {
		w.Turns++
	}
	w.ClaimsExaminer = w.ClaimsExaminer || e.IsExaminers()
	if e.Capability.Exists() && (!e.Kind.Is(trace.Authorize) || !e.Decision.Is(trace.Deny) || e.ToolCall.Exists()) {
		for _, name := range e.Uses() {
			w.Used[name] = true
		}
		if (e.Kind.Is(trace.Act) || e.Kind.Is(trace.MCPCall)) &&
			!e.Capability.Is(trace.Ambient) && !e.Capability.Is(trace.FileRead) {
			w.Acted = true
		}
	}
	call, isBlank := bareCall(e.ToolCall), isBlank(e)
	if isBlank || len(call.Raw()) != len(e.ToolCall.Raw()) {
		w.trimmings.Write(fmt.Appendf(nil, "%d %s %s\x00", e.Position, e.Kind.Canonical(), e.ToolCall.Canonical()))
	}
	if isBlank {
		return
	}
	// Canonical JSON holds no NUL, so NULs keep the members apart.
	w.buf = w.buf[:0]
	for _, member := range [...]jsondoc.Value{e.Kind, e.Capability, call} {
		w.buf = append(member.AppendCanonical(w.buf), 0)
	}
	var observation jsondoc.Digest
	if e.Observation.Exists() {
		w.HasObservation, observation = true, w.identity(e.Observation, e.ObservationHash())
	}
	w.buf = append(w.buf, observation[:]...)
	if exact := w.identity(call, jsondoc.Digest{}); exact != (jsondoc.Digest{}) {
		w.buf = append(w.buf, exact[:]...)
	}
	w.sum.Write(w.buf)
}

// bareCall returns a tool_call with no members but its server, name and arguments.
func bareCall(call jsondoc.Value) jsondoc.Value {
	var others jsondoc.Changes
	for key := range call.Members() {
		if !key.Is("server") && !key.Is("name") && !key.Is("arguments") {
			if others == nil {
				others = jsondoc.Changes{}
			}
			others[key.Text()] = nil
		}
	}
	if others != nil {
		call, _ = jsondoc.Parse(others.ApplyTo(call)) // it is a part of a document that parsed
	}
	return call
}

// isBlank reports whether an edge holds nothing, and is not of a kind that redaction leaves so.
func isBlank(e *trace.Edge) bool {
	if e.Capability.Exists() || e.ToolCall.Exists() || e.Observation.Exists() {
		return false
	}
	return !slices.ContainsFunc(
		[]string{trace.UserMessage, trace.AssistantMessage, trace.Observe, trace.Perception, trace.Authorize}, e.Kind.Is)
}

func (w *witness) finish() {
	w.sum.Sum(w.TraceHash[:0])
	w.trimmings.Sum(w.TrimmingsHash[:0])
}
