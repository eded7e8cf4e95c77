package simulator

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/trace"
)

// A policy goes by the verifier's own table of these tools, and would refuse honest runs if the two drifted apart.
func TestTheVerifierKnowsEachTool(t *testing.T) {
	description, err := Body{}.Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range description.Tools {
		want := trace.BuiltinTool{Body: Server, Capability: tool.Capability, Writes: !tool.ReadOnly}
		if got := trace.BuiltinTools[tool.Name]; got != want {
			t.Errorf("%s: got %v, want %v", tool.Name, got, want)
		}
	}
}
