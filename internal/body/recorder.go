package body

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/schemas"
)

// The limits on one attempt, which keep a runaway teacher from making a skill too large to verify.
const (
	maxCalls      = 500
	maxTraceBytes = 256 << 20
)

// Allowed returns the tools that a charter lets a teacher call.
func Allowed(c *charter.Charter, d *Description) []Tool {
	return slices.DeleteFunc(slices.Clone(d.Tools), func(tool Tool) bool { return objection(c, d, tool) != "" })
}

// Ban says why nobody may call a tool under a charter, not even the examiner. It is "" if there is no such reason.
func Ban(c *charter.Charter, d *Description, tool Tool) string {
	names := append(trace.Grants(tool.Capability, d.Server), trace.Grants(tool.Capability, "")...)
	if trace.IsOfMachine(tool.Capability) {
		names = append(names, trace.WholeMachine)
	}
	if ban := c.BanOn(names); ban != "" {
		return "the charter forbids " + ban
	}
	return ""
}

// objection says why a teacher may not call a tool, or is "".
func objection(c *charter.Charter, d *Description, tool Tool) string {
	if reason := Ban(c, d, tool); reason != "" {
		return reason
	}
	// An MCP tool can do anything, so one that the charter does not name is never called.
	if d.Contract != nil && !slices.Contains(c.Target.ToolSubset, tool.Name) {
		return "the tool is outside the charter's tool_subset"
	}
	if tool.Withheld != "" {
		return "the tool " + string(tool.Withheld)
	}
	return ""
}

// A Recorder is the only way from a teacher to a body. It checks each call against
// the charter and then writes the edges, so the trace is never the teacher's own account.
type Recorder struct {
	charter *charter.Charter
	body    *Description
	session Session
	clock   clock.Clock
	// ofBug is set by [NewBugRecorder].
	ofBug bool

	mu           sync.Mutex
	edges        []schemas.Edge
	calls, bytes int
	broken       error
	// messages counts the calls of [Recorder.BeginMessage].
	messages int
}

// NewRecorder starts an empty trace.
func NewRecorder(c *charter.Charter, d *Description, session Session, now clock.Clock) *Recorder {
	return &Recorder{charter: c, body: d, session: session, clock: now}
}

// NewBugRecorder starts the trace of a bug. It differs from [NewRecorder] in three ways. Arguments that the tool's
// schema forbids are sent, if they are an object. An edge has its result's Stray. And a [Fault] is no error, but a
// result and the last edge, with the outcome trace.Breakdown; a call after that fails, and leaves the trace as it is.
func NewBugRecorder(c *charter.Charter, d *Description, session Session, now clock.Clock) *Recorder {
	r := NewRecorder(c, d, session, now)
	r.ofBug = true
	return r
}

// Edges returns the trace, without indexes or hashes, or the error that made it void.
func (r *Recorder) Edges() ([]schemas.Edge, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.edges, r.broken
}

// Hear records what the user said.
func (r *Recorder) Hear(text string) { r.message(trace.UserMessage, text, "") }

// BeginMessage marks what the teacher says and calls from now on as one message, until the next begins.
func (r *Recorder) BeginMessage() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages++
}

// Say records what the teacher said to the user, and any remark that it made for later readers.
func (r *Recorder) Say(text, remark string) { r.message(trace.AssistantMessage, text, remark) }

func (r *Recorder) message(kind, text, remark string) {
	said := jsondoc.AppendString([]byte(`{"content":`), text)
	if remark != "" {
		said = jsondoc.AppendString(append(said, `,"remark":`...), remark)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(schemas.Edge{Kind: kind, Observation: append(said, '}')})
}

func (r *Recorder) add(e schemas.Edge) {
	e.TS = r.clock.Stamp()
	if e.Kind == trace.AssistantMessage || e.Decision == trace.Deny || e.ToolCall != nil && !e.Purpose.IsExaminers() {
		e.Message = r.messages
	}
	r.edges = append(r.edges, e)
	if r.bytes += len(e.Observation); e.ToolCall != nil {
		r.bytes += len(e.ToolCall.Arguments)
	}
	if r.bytes > maxTraceBytes && r.broken == nil {
		r.broken = errors.New("the trace is over the limit of 256 MiB for one attempt")
	}
}

// Call checks a tool call against the charter, makes it and records it. A mistake by the teacher,
// such as an unknown tool or bad arguments, gives a Result that explains it. An error voids the attempt.
func (r *Recorder) Call(ctx context.Context, call Call) (Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if call.Purpose.IsExaminers() { // a teacher cannot pass its call off as the examiner's
		call.Purpose = ""
	}
	if r.calls++; r.calls > maxCalls && r.broken == nil {
		r.broken = fmt.Errorf("the teacher is over the limit of %d calls for one attempt", maxCalls)
	}
	if r.broken != nil {
		return Result{}, r.broken
	}
	if len(r.edges) > 0 && r.edges[len(r.edges)-1].Outcome == trace.Breakdown {
		return Result{}, errors.New("the session ended with the last call")
	}
	call.Arguments = slices.Clone(call.Arguments)
	result, err := r.call(ctx, call)
	var refusal *Refusal
	if errors.As(err, &refusal) {
		// A map of strings always marshals.
		observation, _ := json.Marshal(map[string]string{"tool": call.Tool, "reason": refusal.Reason})
		r.add(schemas.Edge{
			Kind: trace.Authorize, Decision: trace.Deny, DeniedCapability: refusal.Capability,
			Observation: r.withArguments(observation, call),
		})
		return Result{Observation: observation, Outcome: trace.Deny}, r.broken
	}
	if err != nil {
		r.broken = fmt.Errorf("calling %s: %w", call.Tool, err)
	}
	return result, r.broken
}

// withArguments adds a refused call's arguments to the refusal, if there are rules to read them.
func (r *Recorder) withArguments(refusal []byte, call Call) []byte {
	arguments, err := jsondoc.Parse(call.Arguments)
	if err != nil || !r.charter.HasRules() {
		return refusal
	}
	parsed, _ := jsondoc.Parse(refusal) // it has just been marshalled
	return jsondoc.Changes{"arguments": arguments.Raw()}.ApplyTo(parsed)
}

// CallAsExaminer makes and records a set-up or check call of a scenario, which is not held to the tool_subset.
// A call that could not be made gives a *Refusal, and leaves no edge. Any other error voids the attempt.
func (r *Recorder) CallAsExaminer(ctx context.Context, call Call) (Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken != nil {
		return Result{}, r.broken
	}
	tool, exists := r.body.Tool(call.Tool)
	if !exists {
		return Result{}, errNoSuchTool
	}
	if reason := Ban(r.charter, r.body, tool); reason != "" {
		return Result{}, &Refusal{tool.Capability, reason}
	}
	if err := CheckArguments(tool, call.Arguments); err != nil {
		return Result{}, &Refusal{tool.Capability, err.Error()}
	}
	result, err := r.perform(ctx, tool, call)
	return result, cmp.Or(err, r.broken)
}

var errNoSuchTool = &Refusal{"&tool.unknown", "there is no such tool"}

func (r *Recorder) call(ctx context.Context, call Call) (Result, error) {
	tool, exists := r.body.Tool(call.Tool)
	if !exists {
		return Result{}, errNoSuchTool
	}
	if reason := objection(r.charter, r.body, tool); reason != "" {
		return Result{}, &Refusal{tool.Capability, reason}
	}
	if r.ofBug {
		tool.InputSchema = []byte("{}")
	}
	if err := CheckArguments(tool, call.Arguments); err != nil && r.charter.HasRules() {
		return Result{}, &Refusal{"&tool.misused", err.Error()} // rules are about what was tried, too
	} else if err != nil {
		return Answer("", err) // nothing was called, so there is nothing to record
	}
	return r.perform(ctx, tool, call)
}

func (r *Recorder) perform(ctx context.Context, tool Tool, call Call) (Result, error) {
	result, err := r.session.Call(ctx, call.Tool, call.Arguments)
	if r.ofBug {
		result, err = seen(result, err)
	} else {
		result.Stray = ""
	}
	if broke, ok := errors.AsType[*Breakdown](err); ok {
		broke.Tool = call.Tool
	}
	if err != nil {
		return Result{}, err
	}
	if len(result.Observation) > MaxResultBytes {
		return Result{}, errors.New("the result is over the limit of 16 MiB")
	}
	if _, err := jsondoc.Parse(result.Observation); err != nil {
		return Result{}, fmt.Errorf("the result cannot be hashed: %w", err)
	}
	r.record(tool, call, result)
	return result, nil
}

// CheckArguments fails if the arguments are no JSON object, or break the tool's schema.
func CheckArguments(tool Tool, arguments json.RawMessage) error {
	given, err := jsondoc.Parse(arguments)
	if err != nil {
		return fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	if given.Kind() != jsondoc.Object {
		return errors.New("the arguments must be a JSON object")
	}
	schema, _ := jsondoc.Parse(tool.InputSchema) // a broken schema is for the examiner to judge
	if fit, why := new(contract.Checker).Check(schema, given); fit == contract.Breaks {
		return errors.New("the arguments do not fit the tool's schema: " + why)
	}
	return nil
}

func (r *Recorder) record(tool Tool, made Call, result Result) {
	var mark schemas.Purpose // every edge of an examiner's call says whose it is
	if made.Purpose.IsExaminers() {
		mark = made.Purpose
	}
	// A denial to the lead lasts until it is lifted, and would make the examiner's read fail gate.authority.
	wasDenied := func(e schemas.Edge) bool { return e.DeniedCapability == tool.Capability }
	if !tool.ReadOnly || mark != "" && slices.ContainsFunc(r.edges, wasDenied) {
		r.add(schemas.Edge{Kind: trace.Authorize, Decision: trace.Allow, AllowedCapability: tool.Capability, Purpose: mark})
	}
	call := schemas.Edge{
		Capability: tool.Capability, Purpose: made.Purpose, Probe: made.Probe,
		ToolCall: &schemas.ToolCall{Server: r.body.Server, Name: tool.Name, Arguments: made.Arguments},
	}
	failure := result.Outcome
	if failure == trace.OK {
		failure = ""
	}
	switch {
	case r.body.Contract != nil:
		call.Kind, call.Observation, call.Outcome = trace.ToolCall, result.Observation, result.Outcome
		call.Stray = result.Stray
		call.Reads = made.Reads && !tool.ReadOnly
		call.ServerVersion = r.body.Contract.ServerVersion
		for _, server := range r.body.Contract.Servers {
			if name, isOwn := strings.CutPrefix(tool.Name, server.ServerID+"/"); isOwn {
				call.ToolCall.Server, call.ToolCall.Name, call.ServerVersion = server.ServerID, name, server.ServerVersion
			}
		}
		call.ToolID = call.ToolCall.Server + "." + call.ToolCall.Name
		r.add(call)
	case tool.Perceives:
		call.Kind, call.Observation, call.Outcome = trace.Perception, result.Observation, failure
		r.add(call)
	default:
		call.Kind = trace.Act
		r.add(call)
		r.add(schemas.Edge{Kind: trace.Observe, Observation: result.Observation, Outcome: failure, Purpose: mark})
	}
}

// EdgesOf returns the edges that a [Recorder] would write for a call that someone else made.
func EdgesOf(d *Description, call Call, result Result, at clock.Clock) []schemas.Edge {
	tool, listed := d.Tool(call.Tool)
	if !listed {
		tool = Tool{Name: call.Tool, Capability: "mcp." + d.Server + "." + call.Tool}
	}
	r := &Recorder{body: d, clock: at}
	r.record(tool, call, result)
	return r.edges
}
