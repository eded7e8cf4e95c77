package verify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

// A gateCase is a skill on which the named gates, and no others, give a verdict because of one place.
type gateCase struct {
	name                    string
	skill                   object
	verdict, gates, pointer string
}

// runGateCases expects each skill to be unverifiable while its proof says pass, and failed once it admits the verdict.
func runGateCases(t *testing.T, cases []gateCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if c.verdict == "pass" {
				expect(t, check(seal(c.skill)), verify.Verified)
				return
			}
			gates := strings.Fields(c.gates)
			each := func(code string) []string { return slices.Repeat([]string{code + " " + c.pointer}, len(gates)) }
			expect(t, check(seal(c.skill)), verify.Unverifiable,
				append(each("skill.gate_verdict"), "skill.overall_verdict /proof/overall_verdict")...)
			expect(t, check(seal(admit(c.skill, c.verdict, gates...))), verify.Failed, each("skill.not_passed")...)
		})
	}
}

func TestGeneralGates(t *testing.T) {
	const (
		e0, e1, e2     = edges + "/0", edges + "/1", edges + "/2"
		pii, full      = profile + `"transcript_pii"`, profile + `"full"`
		bothCapability = "no_hidden_capability authority"
	)
	base := skill(says("hello"), act("&host.fs_write"))
	skeleton := edit(skill(edge(`{"kind":"user_message"}`), act("ambient")), full)
	deny := func(capability string) object {
		return object{"kind": "authorize", "decision": "deny", "denied_capability": capability}
	}
	allow := func(capability string) object {
		return object{"kind": "authorize", "decision": "allow", "allowed_capability": capability}
	}
	runGateCases(t, []gateCase{
		{"plain", base, "pass", "", ""},
		{"a kind of its own", edit(base, e0+`/kind="reflect"`), "pass", "", ""},
		{"index from 1", edit(skill(says("hello")), e0+"/index=1"), "fail", "trace_completeness", e0 + "/index"},
		{"index as text", edit(base, e1+`/index="1"`), "fail", "trace_completeness", e1},
		{"no ts", edit(base, e1+"/ts"), "fail", "trace_completeness", e1},
		{"kind under another case", edit(base, e1+"/kind", e1+`/Kind="act"`), "fail", "trace_completeness", e1},
		{"call without capability", edit(base, e1+"/capability"), "fail", "trace_completeness", e1},

		{"undeclared", skill(act("&body.os")), "fail", bothCapability, e0 + "/capability"},
		{"capability in a list", edit(base, e0+`/capability=["ambient"]`), "fail", bothCapability, e0 + "/capability"},
		{"secret as capability", skill(act(fakeKey)), "fail", bothCapability, e0 + "/capability"},
		{"denied and not used", skill(deny("&body.os"), act("ambient")), "pass", "", ""},
		{"used before the denial", skill(act("ambient"), deny("ambient")), "pass", "", ""},
		{"denied, allowed, used", skill(deny("ambient"), allow("ambient"), act("ambient")), "pass", "", ""},
		{"denied and used later", skill(deny("ambient"), says("go on"), act("ambient")), "fail", "authority", e2},
		{"another one allowed", skill(deny("ambient"), allow("&host.fs_read"), act("ambient")), "fail", "authority", e2},
		{"server denied", mcpSkill(deny("&mcp.notes"), add()), "fail", "authority", e1},

		{"secret under none", skill(says(fakeKey)), "pass", "", ""},
		{"key under pii", edit(skill(says("use "+fakeKey)), pii), "fail", "redaction_verify", e0 + "/observation"},
		{"email in arguments", edit(base, pii, e1+`/tool_call/arguments={"to":[["a@example.test"]]}`),
			"fail", "redaction_verify", e1 + "/tool_call"},
		{"only what the profile promises",
			edit(base, pii, e1+`/tool_call/arguments={"a@example.test":"AKIAABCDEFGHIJKLMNOP"}`),
			"pass", "", ""},
		{"key in the name", edit(base, pii, `/manifest/name="`+fakeKey+`"`), "fail", "redaction_verify", "/manifest/name"},
		{"key in the slug", edit(skeleton, `/manifest/slug="`+fakeKey+`"`), "fail", "redaction_verify", "/manifest/slug"},
		{"marker in the slug", edit(skeleton, `/manifest/slug="ta[REDACTED_API_KEY]"`), "pass", "", ""},
		{"observation under full", edit(base, full), "fail", "redaction_verify", e0 + "/observation"},
		{"arguments under full", edit(skeleton, e1+`/tool_call/arguments="rm"`),
			"fail", "redaction_verify", e1 + "/tool_call/arguments"},
		{"hash under full", edit(skeleton, e1+"/args_hash="+someHash), "fail", "redaction_verify", e1},

		{"edited observation", edit(base, e0+`/observation/content="bye"`), "fail", "replay_fidelity", e0 + "/state_hash"},
		{"marker with a stale hash", edit(base, e0+`/observation="[REDACTED_EMAIL]"`),
			"fail", "replay_fidelity", e0 + "/state_hash"},
		{"marker without a hash", edit(base, e0+`/observation="[REDACTED_EMAIL]"`, e0+"/state_hash"), "pass", "", ""},
		{"no hash", edit(base, e0+"/state_hash"), "fail", "replay_fidelity", e0},
		{"no observation", edit(base, e0+"/observation"), "fail", "replay_fidelity", e0},
	})
}

func TestToolGates(t *testing.T) {
	const (
		e0, e1, contract = edges + "/0", edges + "/1", "tool_contract_compliance"
		pii              = profile + `"transcript_pii"`
		failure          = `{"isError":true,"content":[],"structuredContent":{"n":"bad"}}`
	)
	base := mcpSkill(add())
	redacted := func(arguments string) object {
		return edit(mcpSkill(call("add", arguments, `{"content":[]}`, "ok")), pii, e0+"/args_hash")
	}
	runGateCases(t, []gateCase{
		{"calls beside a broken tool", mcpSkill(add(), count(1)), "pass", "", ""},
		{"no call", mcpSkill(says("hello")), "pass", "", ""},
		{"server declared with &", edit(base, `/manifest/capabilities_required=["&mcp.notes"]`), "pass", "", ""},
		{"tool declared", edit(base, `/manifest/capabilities_required=["mcp.notes.add"]`), "pass", "", ""},
		{"another server declared", edit(base, `/manifest/capabilities_required=["mcp.note"]`),
			"fail", "no_hidden_capability authority", e0 + "/capability"},
		{"tools in another order", edit(base, "/evidence/mcp/tools/1",
			`/evidence/mcp/tools/-={"name":"broken","inputSchema":{"$ref":"#/$defs/gone"}}`),
			"pass", "", ""},
		{"no contract", withToolGates(skill(add())), "fail", contract, e0},
		{"loosened schema", edit(base, "/evidence/mcp/tools/0/inputSchema={}"),
			"fail", contract, "/evidence/mcp/server_fingerprint"},
		{"tool listed twice", edit(mcpSkill(says("hello")), `/evidence/mcp/tools/-={"name":"add"}`),
			"fail", contract, "/evidence/mcp/tools"},
		{"unlisted tool", mcpSkill(call("drop", `{}`, `{}`, "ok")), "fail", contract, e0},
		{"tool_id differs", edit(base, e0+`/tool_id="notes.count"`), "fail", contract, e0},
		{"name differs", edit(base, e0+`/tool_call/name="count"`), "fail", contract, e0},
		{"server differs", edit(base, e0+`/tool_call/server="other"`), "fail", contract, e0},
		{"call dressed as an act", edit(base, e0+"/tool_id", e0+`/kind="act"`, e0+`/capability="ambient"`),
			"fail", contract, e0},
		{"no outcome", edit(base, e0+"/outcome"), "fail", contract, e0},
		{"error stated as ok", mcpSkill(call("count", `{}`, failure, "ok")), "fail", contract, e0 + "/outcome"},
		{"bad result stated as an error", edit(mcpSkill(count(0.5)), e0+`/outcome="tool_error"`),
			"fail", contract, e0 + "/outcome"},
		{"wrong args_hash", edit(base, e0+"/args_hash="+someHash), "fail", contract, e0 + "/args_hash"},
		{"no result_hash", edit(base, e0+"/result_hash"), "fail", contract, e0 + "/result_hash"},
		{"bad arguments", mcpSkill(call("add", `{}`, `{"content":[]}`, "ok")), "fail", contract, e0 + "/tool_call/arguments"},
		{"bad result", mcpSkill(count(0.5)), "fail", contract, e0 + "/observation/structuredContent"},
		{"no structuredContent", mcpSkill(call("count", `{}`, `{"content":[]}`, "ok")),
			"fail", contract, e0 + "/observation"},
		{"tool error with bad content", mcpSkill(call("count", `{}`, failure, "tool_error")), "pass", "", ""},
		{"protocol error", mcpSkill(call("count", `{}`, `{"code":-32603,"message":"no"}`, "protocol_error")), "pass", "", ""},
		{"dangling reference", mcpSkill(call("broken", `{}`, `{"content":[]}`, "ok")),
			"inconclusive", contract, e0 + "/tool_call/arguments"},
		{"harmless marker", redacted(`{"text":"[REDACTED_EMAIL]"}`), "pass", "", ""},
		{"marker breaks a pattern", redacted(`{"text":"","to":"[REDACTED_EMAIL]"}`),
			"inconclusive", contract, e0 + "/tool_call/arguments"},
		{"marker is no excuse", redacted(`{"to":"@[REDACTED_EMAIL]"}`), "fail", contract, e0 + "/tool_call/arguments"},
		{"full", fullyRedacted(base), "inconclusive", contract, e0},

		{"same answer", mcpSkill(count(1), count(1)), "pass", "", ""},
		{"a write between", mcpSkill(count(1), add(), count(2)), "pass", "", ""},
		{"not marked", edit(mcpSkill(count(1), count(2)), "/evidence/mcp/idempotent_tools=[]"), "pass", "", ""},
		{"different answer", mcpSkill(count(1), count(2)), "fail", "tool_idempotence", e1},
		{"a failed write between", mcpSkill(count(1), call("add", `{"text":""}`, failure, "tool_error"), count(2)),
			"fail", "tool_idempotence", edges + "/2"},
		{"marks that are no list", edit(base, `/evidence/mcp/idempotent_tools="count"`),
			"fail", "tool_idempotence", "/evidence/mcp/idempotent_tools"},

		{"version changes", edit(mcpSkill(add(), add()), e1+`/server_version="2.0"`),
			"fail", "tool_version_consistency", e1 + "/server_version"},
		{"version is not the contract's", edit(base, `/evidence/mcp/server_version="2.0"`),
			"fail", "tool_version_consistency", e0 + "/server_version"},
	})
}

// fullyRedacted applies the full redaction profile to a skill that has one call.
func fullyRedacted(s object) object {
	const e0 = edges + "/0"
	return edit(s, profile+`"full"`, e0+"/observation", e0+"/state_hash",
		e0+"/args_hash", e0+"/result_hash", e0+"/tool_call/arguments={}")
}

func TestGivingUpOnASchemaIsARefusalWhateverTheProofSays(t *testing.T) {
	s := mcpSkill(call("slow", strings.Repeat(`{"a":`, 60)+"1"+strings.Repeat("}", 60), `{"content":[]}`, "ok"))
	s = seal(admit(s, "inconclusive", "tool_contract_compliance"))
	expectOne(t, check(s), "skill.undecided "+edges+"/0/tool_call/arguments")
}

func TestSkillStatements(t *testing.T) {
	const gates = "/proof/proof_gates"
	base := skill(says("hello"))
	copied := "/evidence/trace=" + string(encode(base["interaction_trace"]))
	for _, c := range []struct {
		finding string
		edits   []string
	}{
		{"", []string{
			gates + `/5/level="semantic"`, gates + `/5/reason="mine"`,
			`/evidence/proof={"overall_verdict":"fail"}`, `/signature="x"`, copied,
		}},
		{"", []string{gates + `/4/verdict="n/a"`}},
		{"", []string{`/manifest/name="` + strings.Repeat("long ", 100) + `"`}},
		{"skill.gate_verdict " + gates + "/4", []string{gates + `/4/verdict="n/a"`, profile + `"transcript_pii"`}},
		{"skill.gate_verdict " + gates + "/3", []string{gates + `/3/verdict="n/a"`}},
		{"skill.gate_verdict " + gates + "/0", []string{gates + `/0/verdict="fail"`}},
		{"skill.overall_verdict /proof/overall_verdict", []string{`/proof/overall_verdict="partial"`}},
		{"skill.proof_gates " + gates, []string{gates + "/2"}},
		{"skill.proof_gates " + gates + "/6", []string{gates + `/-={"id":"gate.authority","verdict":"pass"}`}},
		{"skill.proof_gates " + gates + "/6", []string{gates + `/-={"id":"gate.nope","verdict":"pass"}`}},
		{"skill.proof_gates " + gates + "/6", []string{gates + `/-={"id":"gate.tool_idempotence","verdict":"pass"}`}},
		{"skill.identity /manifest/skill_id", []string{"/skill_id=" + someUUID}},
		{"skill.identity /manifest/derived_from_trace_id", []string{"/interaction_trace/trace_id=" + someUUID}},
		{"skill.evidence_trace /evidence/trace/edges", []string{copied, `/evidence/trace/edges/0/ts="later"`}},
		{"skill.evidence_trace /evidence/trace/edges", []string{`/evidence/trace={"edges":null}`}},
		{"artifact.schema /verified", []string{"/verified=true"}},
		{"artifact.schema", []string{"/bundle_version"}},
		{"artifact.schema /bundle_id", []string{`/bundle_id="1"`}},
		{"artifact.schema /created_at", []string{`/created_at="yesterday"`}},
		{"artifact.schema /manifest/slug", []string{`/manifest/slug="../` + fakeKey + `"`}},
		{"artifact.schema " + edges, []string{edges + "={}"}},
	} {
		t.Run(c.edits[0], func(t *testing.T) { expectOne(t, check(seal(edit(base, c.edits...))), c.finding) })
	}
	expectOne(t, check(edit(seal(base), "/skill_version=2")), "artifact.content_hash /content_hash")
}

func TestReplayLevel(t *testing.T) {
	for want, s := range map[string]object{"exact": skill(says("hello")), "structural": skill(act("ambient"))} {
		if got := check(seal(s)).Subjects[0].Gates[5].Level; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFindingsOfOneCodeAreCut(t *testing.T) {
	var trace []object
	for range 250 {
		trace = append(trace, edge(`{"kind":"observe","observation":1}`))
	}
	findings := check(seal(admit(skill(trace...), "fail", "replay_fidelity"))).Subjects[0].Findings
	if len(findings) != 101 || findings[100].Message != "150 more like these are not shown (250 in all)" {
		t.Errorf("got %d findings, the last %v", len(findings), findings[len(findings)-1])
	}
}
