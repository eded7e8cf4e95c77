package render

import (
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/verify"
)

func TestPlainReasonsNameNoGate(t *testing.T) {
	got := PlainReasons([]string{
		"gate.goal_met gives fail: check 1 is false",
		"the gate of record, gate.tool_contract_compliance, gives inconclusive: edge 2 has no schema",
	})
	if want := []string{"check 1 is false", "inconclusive: edge 2 has no schema"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOutcomeCountsHollowAndUntestedTools(t *testing.T) {
	subjects := verify.Paths(nil, "../../../testdata/frozen/0.3.0/mcp-tests").Subjects
	tools := subjects[slices.IndexFunc(subjects, func(s *verify.Subject) bool { return Label(s) == "tool tests" })]
	got := OutcomeOf(tools, map[string]depth.Status{"get_task": depth.Hollow, "add_task": depth.Untested})
	if want := (Outcome{"1 known bug, 1 tool with no passing test, 1 hollow tool", true, true}); *got != want {
		t.Errorf("got %+v, want %+v", *got, want)
	}
}
