package gate_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

const (
	tools = `[{"name":"read","inputSchema":{"properties":{"id":{"type":"integer"}}},"annotations":{"readOnlyHint":true}}]`
	// sound reads twice, after one edge that allows it. HASH(x) stands for the hash of x.
	sound = `{"manifest":{"name":"Read","capabilities_required":["mcp.notes.read"]},
	"proof":{"redaction_result":{"profile":"transcript_pii"}},
	"evidence":{"mcp":{"server_id":"notes","server_version":"1","idempotent_tools":["read"],
		"server_fingerprint":"HASH({"tools":` + tools + `})","tools":` + tools + `}},
	"interaction_trace":{"edges":[
		{"index":0,"ts":"t","kind":"authorize","decision":"allow","capability":"mcp.notes.read"},
		{"index":1,` + call + `},{"index":2,` + call + `}]}}`
	call = `"ts":"t","kind":"tool_call","capability":"mcp.notes.read","tool_id":"notes.read","server_version":"1",
		"tool_call":{"server":"notes","name":"read","arguments":{"id":7}},"args_hash":"HASH({"id":7})","outcome":"ok",
		"observation":{"content":["tea"]},"state_hash":"HASH({"content":["tea"]})","result_hash":"HASH({"content":["tea"]})"`
)

func parse(t *testing.T, text string) jsondoc.Value {
	t.Helper()
	v, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func hashed(t *testing.T, skill string) string {
	t.Helper()
	parts := strings.Split(skill, "HASH(")
	for n, part := range parts[1:] {
		value, rest, _ := strings.Cut(part, ")")
		parts[n+1] = parse(t, value).Hash().String() + rest
	}
	return strings.Join(parts, "")
}

func everywhere(old, with string) string { return strings.ReplaceAll(sound, old, with) }

func inLastCall(old, with string) string {
	at := strings.Index(sound, `{"index":2`)
	return sound[:at] + strings.ReplaceAll(sound[at:], old, with)
}

type verdicts map[string]schemas.Verdict

func failing(ids ...string) verdicts {
	v := verdicts{}
	for _, id := range ids {
		v[id] = schemas.Fail
	}
	return v
}

func TestEachFaultIsFoundByItsGateAlone(t *testing.T) {
	complete, contract := failing(gate.TraceCompleteness), failing(gate.ToolContract)
	for _, c := range []struct {
		name, skill string
		want        verdicts
		reason      string
	}{
		{"sound", sound, nil, ""},
		{"gap in the indexes", everywhere(`"index":2`, `"index":3`), complete, "edge 2 has index 3"},
		{"no time", inLastCall(`"ts":"t",`, ``), complete, "needs a string ts"},
		{"no edges", everywhere(`"edges"`, `"other"`), complete, "no edges"},
		{"undeclared capability", everywhere(`["mcp.notes.read"]`, `["mcp.other"]`),
			failing(gate.NoHiddenCapability, gate.Authority), "undeclared capability"},
		{"whole server declared", everywhere(`["mcp.notes.read"]`, `["mcp.notes"]`), nil, ""},
		{"use after denial", everywhere(`"allow"`, `"deny"`), failing(gate.Authority), "which edge 0 denied"},
		{"address in a result", everywhere(`tea`, `ann@example.com`), failing(gate.RedactionVerify), "in its observation"},
		{"address in the name", everywhere(`"Read"`, `"ann@example.com"`), failing(gate.RedactionVerify), "manifest's name"},
		{"unknown profile", everywhere(`transcript_pii`, `some`), failing(gate.RedactionVerify), "no redaction profile"},
		{"wrong state hash", inLastCall(`"state_hash":"HASH({"content":["tea"]})"`, `"state_hash":"HASH(0)"`),
			failing(gate.ReplayFidelity), "its observation hashes to"},
		{"no state hash", inLastCall(`"state_hash"`, `"other"`), failing(gate.ReplayFidelity), "no redaction marker"},
		{"no contract", everywhere(`"mcp":`, `"other":`), contract, "records no contract"},
		{"wrong fingerprint", everywhere(`HASH({"tools"`, `HASH({"other"`), contract, "the recorded tools hash to"},
		{"unlisted tool", everywhere(`[{"name":"read"`, `[{"name":"list"`), contract, "the contract does not list"},
		{"names disagree", inLastCall(`"name":"read"`, `"name":"drop"`), contract, "do not all name one tool"},
		{"error stated as ok", everywhere(`["tea"]`, `[],"isError":true`), contract, "its observation shows tool_error"},
		{"wrong hash of arguments", inLastCall(`HASH({"id":7})`, `HASH(0)`), contract, "states the args_hash"},
		{"arguments break the schema", everywhere(`"id":7`, `"id":"x"`), contract, "breaks the inputSchema"},
		{"no structured result", everywhere(`"annotations"`, `"outputSchema":{},"annotations"`),
			contract, "no structuredContent"},
		{"broken schema", everywhere(`"type":"integer"`, `"$ref":"#/gone"`),
			verdicts{gate.ToolContract: schemas.Inconclusive}, "does not compile"},
		{"answers differ", inLastCall(`tea`, `milk`), failing(gate.ToolIdempotence), "got different results"},
		{"version changes", inLastCall(`"server_version":"1"`, `"server_version":"2"`),
			failing(gate.ToolVersion), `where the skill has "1"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, got, overall := gate.ExamineUnsealed(parse(t, hashed(t, c.skill))), verdicts{}, schemas.Pass
			for _, result := range s.Gates {
				if result.Verdict == schemas.Pass {
					continue
				}
				if got[result.ID], overall = result.Verdict, schemas.Fail; result.Verdict == schemas.Inconclusive {
					overall = schemas.Partial
				}
				if !strings.Contains(result.Reason, c.reason) {
					t.Errorf("%s says %q", result.ID, result.Reason)
				}
			}
			if !maps.Equal(got, c.want) || s.Verdict != overall || len(s.Gates) != len(gate.All) {
				t.Errorf("got %v and %s, want %v", got, s.Verdict, c.want)
			}
		})
	}
}

func TestTheContentHashCoversAChange(t *testing.T) {
	skill := hashed(t, sound)
	sealed := fmt.Sprintf(`{"content_hash":"%s",%s`, parse(t, skill).ContentHash(), skill[1:])
	if s := gate.Examine(parse(t, sealed)); s.Verdict != schemas.Pass {
		t.Errorf("the sealed skill gives %v", s.Verdicts())
	}
	s := gate.Examine(parse(t, strings.Replace(sealed, `"Read"`, `"Write"`, 1)))
	if s.Verdict != schemas.Fail || s.Gate(gate.ContentHash).Verdict != schemas.Fail {
		t.Errorf("the changed skill gives %v", s.Verdicts())
	}
}

func TestASchemaOverItsLimitLeavesTheSkillUndecided(t *testing.T) {
	skill := everywhere(`"type":"integer"`, `"pattern":"`+strings.Repeat("a", 40_000)+`"`)
	if s := gate.ExamineUnsealed(parse(t, hashed(t, skill))); s.Undecided == nil || s.Verdict == schemas.Pass {
		t.Errorf("got %v", s.Verdicts())
	}
}
