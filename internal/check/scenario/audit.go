package scenario

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// An Audit is the judgement of [Gate] on one skill.
type Audit struct {
	Verdict schemas.Verdict
	// Failures are what did not pass, those that fail before those that are inconclusive.
	Failures []Outcome
	// Departs is set if the trace is no run of the scenario, whatever its checks would say.
	Departs bool
	// Examiners has the positions of the edges that belong to the scenario's own calls. An edge that only claims
	// to be the examiner's is not among them.
	Examiners map[int]bool
}

// An auditor reads a trace from its start, as the scenario says that it must go.
type auditor struct {
	Audit
	run *Run
	// rest has the edges that are still to be read.
	rest    []trace.Edge
	profile schemas.Profile
	body    string
	// namesRedacted is set once a result with a redaction marker has been given a name.
	namesRedacted bool
	// sources has the position of the edge that gave each variable its value.
	sources map[string]int
}

// Audit recomputes the gate from a skill: its trace must be the set-up, the goal, the lead's work and the checks, and
// nothing else, and every expect must hold.
func (s *Scenario) Audit(skill jsondoc.Value) *Audit {
	a := &auditor{
		Audit: Audit{Verdict: schemas.Pass, Examiners: map[int]bool{}}, run: s.Begin(), sources: map[string]int{},
		profile: schemas.Profile(skill.Get("proof", "redaction_result", "profile").Text()),
		body:    skill.Get("manifest", "body_choice").Text(),
	}
	for e := range trace.Of(skill) {
		a.rest = append(a.rest, *e)
	}
	if a.profile == schemas.ProfileFull {
		a.note(Outcome{Verdict: schemas.Inconclusive, Problem: "the full profile removed all that the checks look at"})
	}
	if a.calls(s.Setup) && a.goal() && a.work() && a.calls(s.Checks) && len(a.rest) > 0 {
		a.depart(nil, new(a.rest[0].Position), "edge %d follows the last check", a.rest[0].Position)
	}
	slices.SortStableFunc(a.Failures, func(x, y Outcome) int { return cmp.Compare(x.Verdict, y.Verdict) })
	return &a.Audit
}

func (a *auditor) note(o Outcome) {
	if o.Passed() {
		return
	}
	if a.Failures = append(a.Failures, o); a.Verdict != schemas.Fail {
		a.Verdict = o.Verdict
	}
}

// depart notes that the trace is not what the scenario says. It returns false, since nothing later can be placed.
func (a *auditor) depart(call *Call, edge *int, format string, args ...any) bool {
	// An examiner may stop at a failure, and that is no further fault.
	if len(a.rest) > 0 || a.Verdict != schemas.Fail {
		a.Departs = true
		a.note(Outcome{Call: call, Verdict: schemas.Fail, Problem: scrub.Messagef(format, args...), Edge: edge})
	}
	return false
}

func (a *auditor) calls(calls []*Call) bool {
	for _, call := range calls {
		if call.Tool == "" {
			a.judge(call, &trace.Edge{})
		} else if !a.call(call) {
			return false
		}
	}
	return true
}

func (a *auditor) call(call *Call) bool {
	arguments, err := a.run.Arguments(call)
	if err != nil && a.profile != schemas.ProfileFull && !a.namesRedacted {
		a.note(Outcome{Verdict: schemas.Fail, Problem: err.Error()})
		return false
	}
	made, answer, length := a.nextCall(call.Purpose)
	switch {
	case len(a.rest) == 0:
		return a.depart(call, nil, "the trace ends without it")
	case length == 0:
		return a.depart(call, new(a.rest[0].Position), "it should begin at edge %d, which begins no call marked %s",
			a.rest[0].Position, string(call.Purpose))
	case !a.isTo(made, call.Tool):
		return a.depart(call, new(made.Position), "edge %d calls %q of %q in its place",
			made.Position, made.ToolCall.Get("name").Text(), made.ToolCall.Get("server").Text())
	case !a.agrees(call, made.Position, "the arguments", made.Arguments(), parse(arguments)):
		return false
	}
	for _, e := range a.rest[:length] {
		a.Examiners[e.Position] = true
	}
	a.rest = a.rest[length:]
	a.judge(call, answer)
	return true
}

// nextCall reads the edges of one call by the examiner: perhaps its permission, the call, and for an act its answer.
// The length is 0 if the next edges are anything else.
func (a *auditor) nextCall(purpose schemas.Purpose) (made, answer *trace.Edge, length int) {
	take := func(kind string, isCall bool) *trace.Edge {
		if length == len(a.rest) {
			return nil
		}
		e := &a.rest[length]
		acts := e.ToolCall.Exists() || e.Capability.Exists() || e.ToolID.Exists()
		if !e.Kind.Is(kind) || !e.Purpose.Is(string(purpose)) || acts != isCall {
			return nil
		}
		length++
		return e
	}
	permission := take(trace.Authorize, false)
	if a.run.results.Server != "" {
		made = take(trace.ToolCall, true)
		answer = made
	} else if made = take(trace.Act, true); made != nil {
		answer = take(trace.Observe, false)
	} else {
		made = take(trace.Perception, true)
		answer = made
	}
	if answer == nil || !answer.Observation.Exists() && a.profile != schemas.ProfileFull || permission != nil &&
		(!permission.Decision.Is(trace.Allow) || !permission.AllowedCapability.Equal(made.Capability)) {
		return nil, nil, 0
	}
	return made, answer, length
}

// isTo reports whether every member of an edge agrees that it calls a tool of the scenario's server or body.
func (a *auditor) isTo(e *trace.Edge, tool string) bool {
	says := func(member, want string) bool {
		got := e.ToolCall.Get(member)
		return got.Is(want) ||
			a.profile != schemas.ProfileNone && got.Is(scrub.Text(want))
	}
	if a.run.results.Server != "" {
		server, name := a.run.results.Servers.Split(tool)
		return server != "" && says("name", name) && says("server", server) &&
			e.ToolID.Is(server+"."+name) && e.Capability.Is("mcp."+server+"."+name)
	}
	isMCP := e.ToolID.Exists() || strings.HasPrefix(strings.TrimPrefix(e.Capability.Text(), "&"), "mcp.")
	return says("name", tool) && says("server", a.body) && !isMCP
}

// agrees compares what an edge records with what the scenario asks for. It is false if they surely differ.
func (a *auditor) agrees(call *Call, edge int, what string, got, want jsondoc.Value) bool {
	same := got.Exists() && bytes.Equal(got.Compact(), want.Compact())
	switch {
	case a.profile == schemas.ProfileFull:
	case a.isRedacted(got) || !same && a.namesRedacted:
		a.note(Outcome{
			Call: call, Verdict: schemas.Inconclusive, Edge: &edge,
			Problem: scrub.Messagef("redaction hides %s of edge %d", what, edge),
		})
	case !same:
		return a.depart(call, &edge, "edge %d has %s %s, and the scenario has %s%s",
			edge, what, excerpt(got), excerpt(want), difference(got, want))
	}
	return true
}

func (a *auditor) isRedacted(v jsondoc.Value) bool {
	return a.profile != schemas.ProfileNone && scrub.HoldsMarker(v)
}

func (a *auditor) judge(call *Call, answer *trace.Edge) {
	if a.profile == schemas.ProfileFull {
		return
	}
	outcome := answer.Outcome.Text()
	if a.run.results.Server != "" {
		outcome = "" // an MCP result says itself whether it is an error
	}
	o := a.run.Judge(call, answer.Observation, outcome)
	if slices.ContainsFunc(o.Saw, func(r expr.Reading) bool { return a.isRedacted(r.Value) }) {
		o.Verdict, o.Problem, o.difference = schemas.Inconclusive, "redaction hides a part of what it looks at", ""
		if o.Expect != "" {
			o.Problem = "redaction hides a part of what `" + o.Expect + "` looks at"
		}
	}
	a.namesRedacted = a.namesRedacted || call.as != "" && a.isRedacted(answer.Observation)
	o.Edge = a.judgedEdge(call, answer, o.Saw)
	a.note(o)
}

// judgedEdge returns the edge that answers a call. For a check that makes no call, it returns the edge whose result
// or reply the check read first.
func (a *auditor) judgedEdge(call *Call, answer *trace.Edge, saw []expr.Reading) *int {
	if call.Tool != "" {
		for _, name := range []string{varResult, varText, varFailed, call.as} {
			a.sources[name] = answer.Position
		}
		return new(answer.Position)
	}
	for _, reading := range saw {
		variable := reading.Name[:strings.IndexAny(reading.Name+".", ".[")]
		if position, isKnown := a.sources[variable]; isKnown {
			return &position
		}
	}
	return nil
}

func (a *auditor) goal() bool {
	goal, err := a.run.Goal()
	switch {
	case err != nil && a.profile != schemas.ProfileFull && !a.namesRedacted:
		a.note(Outcome{Verdict: schemas.Fail, Problem: err.Error()})
		return false
	case len(a.rest) == 0:
		return a.depart(nil, nil, "the trace ends without the goal")
	}
	e := &a.rest[0]
	if !e.Kind.Is(trace.UserMessage) || e.IsExaminers() {
		return a.depart(nil, new(e.Position), "edge %d stands where the goal should, as a user_message", e.Position)
	}
	if !a.agrees(nil, e.Position, "the goal", e.Observation.Get("content"), jsondoc.Text(goal)) {
		return false
	}
	a.rest = a.rest[1:]
	return true
}

// work passes over what the lead did, and hears its last message.
func (a *auditor) work() bool {
	reply := ""
	for ; len(a.rest) > 0 && !a.rest[0].IsExaminers(); a.rest = a.rest[1:] {
		if e := &a.rest[0]; e.Kind.Is(trace.UserMessage) {
			return a.depart(nil, new(e.Position),
				"edge %d is a second user_message, and the lead may hear only the goal", e.Position)
		} else if e.Kind.Is(trace.AssistantMessage) {
			reply, a.sources[varReply] = e.Observation.Get("content").Text(), e.Position
		}
	}
	a.run.Hear(reply)
	return true
}
