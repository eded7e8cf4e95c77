package body_test

import (
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/check/charter"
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
