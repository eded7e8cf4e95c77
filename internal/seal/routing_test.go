package seal_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func routingCharter(t *testing.T) *charter.Charter {
	t.Helper()
	text, err := os.ReadFile("../../examples/routing.charter.yaml")
	if err != nil {
		t.Fatal(err)
	}
	doc, err := docfile.One("routing.charter.yaml", bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	c, err := charter.Load("routing.charter.yaml", doc)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func retrieval(t *testing.T, routing string, kappa int) jsondoc.Value {
	t.Helper()
	const tool = `{"name":"retrieve","inputSchema":{"type":"object"}}`
	list, _ := jsondoc.Parse([]byte("[" + tool + "]"))
	tools, _ := contract.Tools(list)
	line, err := seal.Skill(seal.Draft{
		Name: "Retrieve", Body: schemas.BodyHost, Profile: schemas.ProfileNone, At: at,
		Evidence: schemas.Evidence{MCP: &schemas.Contract{
			ServerID: "graphonomous", ServerVersion: "1", ServerFingerprint: contract.Fingerprint(tools),
			Tools: []json.RawMessage{[]byte(tool)}, IdempotentTools: []string{},
		}},
		Edges: []schemas.Edge{{
			TS: at, Kind: "tool_call", Capability: "mcp.graphonomous.retrieve", ToolID: "graphonomous.retrieve",
			ServerVersion: "1", Outcome: "ok",
			ToolCall:    &schemas.ToolCall{Server: "graphonomous", Name: "retrieve", Arguments: []byte(`{"action":"context"}`)},
			Observation: fmt.Appendf(nil, `{"structuredContent":{"topology":{"routing":%q,"kappa":%d}}}`, routing, kappa),
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	skill, _ := jsondoc.Parse(line)
	return skill
}

// The producer judges with expressions that are always true, but seals the real charter.
func TestTheRoutingExampleIsRecomputed(t *testing.T) {
	const deliberateCell = 1
	for name, test := range map[string]struct {
		skill jsondoc.Value
		code  string
	}{
		"holds":           {retrieval(t, "deliberate", 2), ""},
		"is broken":       {retrieval(t, "deliberate", 0), finding.Claim},
		"is never tested": {retrieval(t, "fast", 0), finding.Coverage},
	} {
		lenient := routingCharter(t)
		lenient.OwnGates[0] = alwaysTrue(t)
		lenient.Witnesses["routing"] = alwaysTrue(t)
		curriculum := seal.NewCurriculum(lenient)
		curriculum.List(seal.Examine(lenient, deliberateCell, test.skill))
		line, err := curriculum.Seal(schemas.BudgetConsumed{}, at)
		if err != nil || curriculum.Covered != 1 {
			t.Fatalf("%s: %v, with %d covered", name, err, curriculum.Covered)
		}
		findings := verify.Bytes("run.jsonl", slices.Concat(test.skill.Raw(), line)).Subjects[0].Findings
		if (len(findings) == 0) != (test.code == "") || len(findings) > 0 && findings[0].Code != test.code {
			t.Errorf("the invariant %s, and the findings are %v; want %q first", name, findings, test.code)
		}
	}
}

func alwaysTrue(t *testing.T) *expr.Expression {
	t.Helper()
	compiled, err := expr.Compile("true", nil)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}
