package body_test

import (
	"context"
	"encoding/json"
	"io"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/schemas"
)

func TestOnlyTheExaminerMarksEdgesAsItsOwn(t *testing.T) {
	description, _ := simulator.Body{}.Describe(t.Context())
	session, _ := simulator.Body{}.Open(t.Context())
	recorder := body.NewRecorder(&charter.Charter{}, description, session, clock.Clock{})
	call := body.Call{
		Tool: simulator.Write, Arguments: []byte(`{"key":"a","value":"b"}`), Purpose: schemas.PurposeExaminerCheck,
	}
	if _, err := recorder.Call(t.Context(), call); err != nil {
		t.Fatal(err)
	}
	if _, err := recorder.CallAsExaminer(t.Context(), call); err != nil {
		t.Fatal(err)
	}
	const edgesOfAWrite = 3
	edges, _ := recorder.Edges()
	if len(edges) != 2*edgesOfAWrite {
		t.Fatalf("there are %d edges", len(edges))
	}
	for n, e := range edges {
		if e.Purpose.IsExaminers() != (n >= edgesOfAWrite) {
			t.Errorf("edge %d has the purpose %q", n, e.Purpose)
		}
	}
}

func TestADenialToTheLeadDoesNotBindTheExaminer(t *testing.T) {
	description, _ := simulator.Body{}.Describe(t.Context())
	session, _ := simulator.Body{}.Open(t.Context())
	description.Contract = &schemas.Contract{} // so that the tool_subset applies
	c := &charter.Charter{Target: &schemas.MCPTarget{ToolSubset: []string{simulator.Write}}}
	recorder := body.NewRecorder(c, description, session, clock.Clock{})
	call := body.Call{Tool: simulator.Read, Arguments: []byte(`{"key":"a"}`), Purpose: schemas.PurposeExaminerCheck}
	_, _ = recorder.Call(t.Context(), call)
	_, _ = recorder.CallAsExaminer(t.Context(), call)
	edges, _ := recorder.Edges()
	if len(edges) != 3 || edges[0].DeniedCapability == "" || edges[1].AllowedCapability != edges[0].DeniedCapability {
		t.Errorf("the denial is not lifted before the check: %+v", edges)
	}
}

// A dying session answers its first call with a stray line, and breaks down over the next.
type dying struct{ calls int }

func (d *dying) Call(context.Context, string, json.RawMessage) (body.Result, error) {
	if d.calls++; d.calls == 1 {
		return body.Result{Observation: []byte("{}"), Outcome: trace.OK, Stray: "saving"}, nil
	}
	seen := body.Result{Observation: []byte("{}"), Outcome: trace.Breakdown}
	return body.Result{}, &body.Fault{Cause: io.EOF, Seen: seen}
}

func (*dying) Close() error { return nil }

func TestABugsTraceHasForbiddenCallsAndEndsInTheBreakdown(t *testing.T) {
	description := &body.Description{Contract: &schemas.Contract{}, Tools: []body.Tool{
		{Name: "get", ReadOnly: true, InputSchema: body.StringsSchema("id", "")}, {Name: "other"},
	}}
	c, session := &charter.Charter{Target: &schemas.MCPTarget{ToolSubset: []string{"get"}}}, new(dying)
	recorder := body.NewBugRecorder(c, description, session, clock.Clock{})
	for _, call := range [][2]string{{"other", "{}"}, {"get", "[]"}, {"get", "{}"}, {"get", "{}"}, {"get", "{}"}} {
		_, _ = recorder.Call(t.Context(), body.Call{Tool: call[0], Arguments: []byte(call[1])})
	}
	edges, err := recorder.Edges()
	if err != nil || session.calls != 2 || len(edges) != 3 ||
		edges[0].Decision != trace.Deny || edges[1].Stray != "saving" || edges[2].Outcome != trace.Breakdown {
		t.Errorf("%d calls gave %+v and the error %v", session.calls, edges, err)
	}
}
