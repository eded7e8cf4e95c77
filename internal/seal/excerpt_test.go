package seal_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

const (
	putTool = `{"name":"put","inputSchema":{"type":"object","maxProperties":0},"annotations":{"readOnlyHint":false}}`
	getTool = `{"name":"get","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	once    = `,"tool_list":"once"`
)

func parsed(t *testing.T, text []byte, err error) jsondoc.Value {
	t.Helper()
	v, parseErr := jsondoc.Parse(text)
	if err != nil || parseErr != nil {
		t.Fatal(err, parseErr)
	}
	return v
}

// shelf states the true fingerprint, whatever it lists as the tool put.
func shelf(t *testing.T, put string, idempotent ...string) *schemas.Contract {
	t.Helper()
	tools, _ := contract.Tools(parsed(t, []byte("["+getTool+","+putTool+"]"), nil))
	return &schemas.Contract{
		ServerID: "shelf", ServerVersion: "1", ServerFingerprint: contract.Fingerprint(tools),
		Tools: []json.RawMessage{[]byte(getTool), []byte(put)}, IdempotentTools: append([]string{}, idempotent...),
	}
}

func shelfCharter(t *testing.T, dimension, value, targetMembers string) *charter.Charter {
	t.Helper()
	source := fmt.Appendf(nil, `{"charter_id":"c","spec_version":"0.1","model":"builtin",
		"invariant_ref":{"table_uri":"urn:t","invariant_id":"content_hash","family":"governance"},
		"manifestation_space":[{"dimension":%q,"values":[%q]}],"budget":{"max_skills":1},"rubric":{"min_passing_gates":1},
		"mcp_targets":[{"server_id":"shelf","server_fingerprint":%q%s}]}`,
		dimension, value, shelf(t, putTool).ServerFingerprint, targetMembers)
	c, err := charter.Load("charter", docfile.Document{Value: parsed(t, source, nil)})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func shelfCall(tool, answer string, purpose schemas.Purpose) schemas.Edge {
	return schemas.Edge{
		TS: at, Kind: "tool_call", Capability: "mcp.shelf." + tool, ToolID: "shelf." + tool, ServerVersion: "1",
		Outcome: "ok", Purpose: purpose, ToolCall: &schemas.ToolCall{Server: "shelf", Name: tool, Arguments: []byte(`{}`)},
		Observation: fmt.Appendf(nil, `{"content":[{"type":"text","text":%q}]}`, answer),
	}
}

func audited(t *testing.T, c *charter.Charter, list *schemas.ToolList, draft seal.Draft) *verify.Subject {
	t.Helper()
	draft.Name, draft.Body, draft.At = "Shelve", schemas.BodyHost, at
	line, err := seal.Skill(draft)
	skill := parsed(t, line, err)
	curriculum := seal.NewCurriculum(c)
	curriculum.ToolList = list
	curriculum.List(seal.Examine(c, 0, skill))
	line, err = curriculum.Seal(schemas.BudgetConsumed{}, at)
	return verify.Bytes("run.jsonl", slices.Concat(skill.Raw(), parsed(t, line, err).Raw())).Subjects[0]
}

// Each forgery has all its hashes right, so only the comparison with the pinned list can find it.
func TestAnExcerptIsHeldToThePinnedList(t *testing.T) {
	c, edges := shelfCharter(t, "tool", "put", once), []schemas.Edge{shelfCall("put", "Done", "")}
	honest := shelf(t, putTool)
	flipped := shelf(t, strings.Replace(putTool, "false", "true", 1))
	weakened := shelf(t, strings.Replace(putTool, `,"maxProperties":0`, "", 1))
	for name, test := range map[string]struct {
		charter     *charter.Charter
		skill, list *schemas.Contract
		want        string
	}{
		"honest":             {c, honest, honest, ""},
		"weaker schema":      {c, weakened, honest, `"put" that is not the one`},
		"weaker list too":    {c, weakened, weakened, "the tools hash to"},
		"flipped hint":       {c, flipped, honest, `"put" that is not the one`},
		"tool left out":      {c, shelf(t, `{"name":"other"}`), honest, `lacks the tool "put"`},
		"idempotence hidden": {c, honest, shelf(t, putTool, "put"), "idempotent_tools"},
		"no list":            {c, honest, nil, "no sound tool_list"},
		"older charter":      {shelfCharter(t, "tool", "put", ""), honest, honest, "no tool_list: once"},
	} {
		findings := audited(t, test.charter, seal.ToolListFor(c, test.list), seal.Draft{
			Profile: schemas.ProfileNone, Edges: slices.Clone(edges),
			Evidence: schemas.Evidence{MCP: seal.ContractFor(c, test.skill, edges)},
		}).Findings
		found := slices.ContainsFunc(findings, func(f verify.Finding) bool {
			return f.Code == finding.Contract && strings.Contains(f.Message, test.want)
		})
		if test.want == "" && len(findings) > 0 || test.want != "" && !found {
			t.Errorf("%s: got %v, want %q", name, findings, test.want)
		}
	}
}

func TestWhichCallsCount(t *testing.T) {
	const pattern = `,"error_pattern":"^Error"`
	const none, full = schemas.ProfileNone, schemas.ProfileFull
	worked, failed := shelfCall("put", "Done", ""), shelfCall("put", "Error: full", "")
	probe := shelfCall("put", "Done", schemas.PurposeProbe)
	for name, test := range map[string]struct {
		dimension, value, target string
		profile                  schemas.Profile
		put                      schemas.Edge
		covers                   bool
	}{
		"a success":              {"tool", "put", pattern, none, worked, true},
		"error text":             {"tool", "put", pattern, none, failed, false},
		"a redacted result":      {"tool", "put", pattern, full, failed, false},
		"error text, no pattern": {"tool", "put", "", none, failed, false},
		"a success, no pattern":  {"tool", "put", "", none, worked, true},
		"a probe":                {"tool", "put", "", none, probe, false},
		"a write":                {"state_mutation", "side_effecting", pattern, none, worked, true},
		"a failed write":         {"state_mutation", "side_effecting", pattern, none, failed, false},
		"a probe that writes":    {"state_mutation", "pure", pattern, none, probe, false},
	} {
		s := audited(t, shelfCharter(t, test.dimension, test.value, test.target), nil, seal.Draft{
			Profile: test.profile, Edges: []schemas.Edge{shelfCall("get", "Empty", ""), test.put},
			Evidence: schemas.Evidence{MCP: shelf(t, putTool)},
		})
		if s.Status != verify.Verified || s.Skills[0].Covers != test.covers {
			t.Errorf("%s: %s, with %v, %q and %+v", name, s.Status, s.Findings, s.Notes, s.Coverage)
		}
	}
}
