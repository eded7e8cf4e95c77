package gate

import (
	"cmp"
	"strconv"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

type completeness struct {
	Result
	edges int
	// untimed lets an edge leave out its time.
	untimed bool
}

func newCompleteness(skill jsondoc.Value, edition int) *completeness {
	untimed := edition != 1 && string(skill.Get("evidence", "untimed").Raw()) == "true"
	return &completeness{Result: passing(TraceCompleteness), untimed: untimed}
}

func (g *completeness) see(e *trace.Edge) {
	g.edges++
	if index, ok := e.Index.Float(); !ok {
		g.fail(e.Pointer(), "edge %d has no numeric index", e.Position)
	} else if index != float64(e.Position) {
		g.fail(e.Pointer()+"/index", "edge %d has index %v; indexes must count from 0", e.Position, index)
	}
	if e.TS.Kind() != jsondoc.String && (e.TS.Exists() || !g.untimed) || e.Kind.Kind() != jsondoc.String {
		g.fail(e.Pointer(), "edge %d needs a string ts and kind", e.Position)
	}
	if e.ToolCall.Exists() && len(e.Capability.TextBytes()) == 0 {
		g.fail(e.Pointer(), "edge %d has a tool_call but no capability", e.Position)
	}
}

func (g *completeness) finish() Result {
	if g.edges == 0 {
		g.fail("/interaction_trace/edges", "the trace has no edges")
	}
	return g.Result
}

// capabilities decides the no_hidden_capability and authority gates together, because the second includes the first.
type capabilities struct {
	hidden, authority Result
	declared          Set
	deniedAt          map[string]int
}

func newCapabilities(declared Set) *capabilities {
	g := &capabilities{
		hidden: passing(NoHiddenCapability), authority: passing(Authority),
		declared: declared, deniedAt: map[string]int{},
	}
	g.authority.Reason = "judged from the trace alone: Delegatic tokens cannot be checked offline"
	return g
}

func (g *capabilities) see(e *trace.Edge) {
	if e.Capability.Exists() && (e.Capability.Kind() != jsondoc.String || !g.declared.HasAny(e.Grants())) {
		for _, result := range []*Result{&g.hidden, &g.authority} {
			result.fail(e.Pointer()+"/capability",
				"edge %d uses the undeclared capability %s", e.Position, e.Capability.Canonical())
		}
	}
	isAuthorize := e.Kind.Is(trace.Authorize)
	if isAuthorize {
		g.decide(e)
	}
	if len(g.deniedAt) == 0 || !e.Capability.Exists() || isAuthorize && !e.ToolCall.Exists() {
		return
	}
	for _, name := range e.Uses() {
		if at, denied := g.deniedAt[name]; denied {
			g.authority.fail(e.Pointer(), "edge %d uses %q, which edge %d denied", e.Position, name, at)
			return
		}
	}
}

// decide records an authorize edge's decision. A denial stays in force until a later edge allows the same capability.
func (g *capabilities) decide(e *trace.Edge) {
	switch {
	case e.Decision.Is(trace.Deny):
		g.deniedAt[cmp.Or(e.DeniedCapability.Text(), e.Capability.Text())] = e.Position
	case e.Decision.Is(trace.Allow):
		delete(g.deniedAt, cmp.Or(e.AllowedCapability.Text(), e.Capability.Text()))
	}
}

type redaction struct {
	Result
	profile schemas.Profile
	detect  func(jsondoc.Value) string
}

func newRedaction(skill jsondoc.Value, profile schemas.Profile) *redaction {
	g := &redaction{passing(RedactionVerify), profile, scrub.Detect}
	if profile == schemas.ProfileSecrets {
		g.detect = scrub.DetectPlain
	}
	switch profile {
	case schemas.ProfileNone:
	case schemas.ProfilePII, schemas.ProfileSecrets, schemas.ProfileFull:
		for _, field := range []string{"name", "slug", "description"} {
			if what := g.detect(skill.Get("manifest", field)); what != "" {
				g.fail("/manifest/"+field, "the profile is %s, but the manifest's %s still holds %s", profile, field, what)
			}
		}
	default:
		g.fail("/proof/redaction_result", "there is no redaction profile %q", profile)
	}
	return g
}

func (g *redaction) see(e *trace.Edge, tracePointer string) {
	remains := func(member, what string) {
		g.fail(tracePointer+"/edges/"+strconv.Itoa(e.Position)+member,
			"the profile is %s, but edge %d still holds %s", g.profile, e.Position, what)
	}
	switch g.profile {
	case schemas.ProfilePII, schemas.ProfileSecrets:
		if what := g.detect(e.Observation); what != "" {
			remains("/observation", what+" in its observation")
		}
		if what := g.detect(e.ToolCall); what != "" {
			remains("/tool_call", what+" in its tool_call")
		}
		if what := g.detect(e.Whole.Get("stray")); what != "" && e.Kind.Is(trace.ToolCall) {
			remains("/stray", what+" in its stray line")
		}
	case schemas.ProfileFull:
		if e.Observation.Exists() {
			remains("/observation", "its observation")
		} else if e.StateHash.Exists() || e.ResultHash.Exists() || e.ArgsHash.Exists() {
			remains("", "a hash of what was removed")
		}
		if arguments := e.Arguments(); arguments.Exists() && (arguments.Kind() != jsondoc.Object || arguments.Len() > 0) {
			remains("/tool_call/arguments", "its arguments")
		}
	}
}

type replay struct {
	Result
	compared bool
}

func newReplay() *replay {
	return &replay{Result: passing(ReplayFidelity)}
}

func (g *replay) see(e *trace.Edge) {
	switch observed, hashed := e.Observation.Exists(), e.StateHash.Exists(); {
	case observed && hashed:
		g.compared = true
		if digest := e.ObservationHash(); !digest.IsStatedBy(e.StateHash) {
			g.fail(e.Pointer()+"/state_hash", "edge %d states the state_hash %s, but its observation hashes to %s",
				e.Position, e.StateHash.Canonical(), digest)
		}
	case hashed:
		g.fail(e.Pointer(), "edge %d has a state_hash but no observation", e.Position)
	case observed && !scrub.HoldsMarker(e.Observation):
		g.fail(e.Pointer(),
			"edge %d has an observation with no state_hash, and no redaction marker to explain that", e.Position)
	}
}

func (g *replay) finish() Result {
	switch {
	case g.Verdict == schemas.Fail:
		g.Level = "failed"
	case g.compared:
		g.Level = "exact"
	default:
		g.Level = "structural"
	}
	return g.Result
}
