package verify_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/verify"
	"github.com/supervisor/supervisor/wilson"
)

// The fixtures are built here without the gates, so that each verdict they state is the test's own.

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(v any) []byte { return must(json.Marshal(v)) }

func decode(text string) (v any) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		panic(fmt.Sprint(text, ": ", err))
	}
	return v
}

func hashOf(v any) string { return must(hash.Value(encode(v))) }

func seal(document object) object {
	document["content_hash"] = must(hash.Content(encode(document)))
	return document
}

// edit returns a copy with edits applied: "POINTER=JSON" sets, a last token "-" appends, and a bare pointer removes.
func edit(document object, edits ...string) object {
	root := decode(string(encode(document)))
	for _, e := range edits {
		pointer, value, _ := strings.Cut(e, "=")
		root = set(root, strings.Split(pointer, "/")[1:], value)
	}
	return root.(object)
}

func set(node any, path []string, value string) any {
	if len(path) == 0 {
		return decode(value)
	}
	remove := len(path) == 1 && value == ""
	if members, ok := node.(object); ok {
		if _, present := members[path[0]]; remove && !present {
			panic("nothing to remove at " + path[0])
		} else if remove {
			delete(members, path[0])
		} else {
			members[path[0]] = set(members[path[0]], path[1:], value)
		}
		return members
	}
	items := node.([]any)
	if path[0] == "-" {
		return append(items, decode(value))
	}
	n := must(strconv.Atoi(path[0]))
	if remove {
		return slices.Delete(items, n, n+1)
	}
	items[n] = set(items[n], path[1:], value)
	return items
}

var gateNames = []string{
	"content_hash", "trace_completeness", "no_hidden_capability", "authority", "redaction_verify", "replay_fidelity",
	"tool_contract_compliance", "tool_idempotence", "tool_version_consistency",
}

const (
	edges    = "/interaction_trace/edges"
	profile  = "/proof/redaction_result/profile="
	fakeKey  = "sk-fake0123456789abcdefghij"
	someHash = `"sha256:0000000000000000000000000000000000000000000000000000000000000000"`
	someUUID = `"00000000-0000-4000-8000-000000000000"`
)

func edge(text string) object { return decode(text).(object) }

func says(text string) object {
	observation := object{"content": text}
	return object{"kind": "user_message", "observation": observation, "state_hash": hashOf(observation)}
}

func act(capability string) object {
	return object{"kind": "act", "capability": capability, "tool_call": edge(
		`{"server":"host","name":"run","arguments":{}}`)}
}

// skill states that the general gates pass, and is not yet sealed.
func skill(trace ...object) object {
	const now = "2026-01-01T00:00:00Z"
	const id, traceID = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
	for n, e := range trace {
		e["index"], e["ts"] = n, now
	}
	var gates []object
	for _, name := range gateNames[:6] {
		gates = append(gates, object{"id": "gate." + name, "verdict": "pass"})
	}
	return edit(object{
		"bundle_version": "0.1.0", "bundle_id": id, "skill_id": id, "skill_version": 1,
		"created_at": now, "workbench_version": "", "evidence": object{},
		"manifest": object{
			"schema": "https://opensentience.org/spec/skill-manifest/v0.1", "skill_id": id,
			"name": "Sort notes", "slug": "sort-notes", "description": "Sort notes.",
			"version": 1, "derived_from_trace_id": traceID, "body_choice": "simulator",
			"inputs": []any{}, "outputs": []any{}, "preconditions": []any{},
			"binding": "portable", "capabilities_required": []string{"ambient", "&host.fs_read", "&host.fs_write", "mcp.notes"},
			"created_at": now, "updated_at": now,
		},
		"interaction_trace": object{"trace_id": traceID, "edges": trace},
		"proof": object{
			"schema": "https://opensentience.org/spec/proof-result/v0.1", "verifier_version": "",
			"computed_at": now, "overall_verdict": "pass", "proof_gates": gates,
			"invariant_results": []any{}, "authority_result": object{"decision": "allow"},
			"redaction_result":  object{"profile": "none"},
			"replay_result":     object{"status": "not_run", "fidelity_level": "exact"},
			"conformance_check": object{"spec_version": "0.1"},
		},
	})
}

// admit makes a skill's proof state that some gates give a verdict other than pass.
func admit(s object, verdict string, gates ...string) object {
	edits := []string{`/proof/overall_verdict="` + strings.Replace(verdict, "inconclusive", "partial", 1) + `"`}
	for _, name := range gates {
		edits = append(edits, fmt.Sprintf("/proof/proof_gates/%d/verdict=%q", slices.Index(gateNames, name), verdict))
	}
	return edit(s, edits...)
}

// tools is sorted by name, as a fingerprint needs.
const tools = `[
	{"name": "add", "inputSchema": {"type": "object", "required": ["text"], "properties": {"to": {"pattern": "@"}}}},
	{"name": "broken", "inputSchema": {"$ref": "#/$defs/gone"}},
	{"name": "count", "inputSchema": {}, "annotations": {"readOnlyHint": true},
			"outputSchema": {"properties": {"n": {"type": "integer"}}}},
	{"name": "slow", "inputSchema": {"allOf": [{"additionalProperties": {"$ref": "#"}},
			{"additionalProperties": {"$ref": "#"}}]}}
]`

var fingerprint = hashOf(object{"tools": decode(tools)})

func call(tool, arguments, result, outcome string) object {
	args, observation := decode(arguments), decode(result)
	return object{
		"kind": "tool_call", "capability": "mcp.notes." + tool, "tool_id": "notes." + tool,
		"server_version": "1.0", "outcome": outcome,
		"tool_call": object{"server": "notes", "name": tool, "arguments": args}, "args_hash": hashOf(args),
		"observation": observation, "state_hash": hashOf(observation), "result_hash": hashOf(observation),
	}
}

func add() object { return call("add", `{"text":"milk"}`, `{"content":[]}`, "ok") }

func count(n any) object {
	return call("count", `{}`, fmt.Sprintf(`{"content":[],"structuredContent":{"n":%v}}`, n), "ok")
}

func withToolGates(s object) object {
	for _, name := range gateNames[6:] {
		s = edit(s, `/proof/proof_gates/-={"id":"gate.`+name+`","verdict":"pass"}`)
	}
	return s
}

func mcpSkill(trace ...object) object {
	return edit(withToolGates(skill(trace...)), fmt.Sprintf(
		`/evidence/mcp={"server_id":"notes","server_version":"1.0","server_fingerprint":%q,`+
			`"tools":%s,"idempotent_tools":["count"]}`, fingerprint, tools))
}

// charter has the cells topic=a, topic=b and topic=c.
func charter(edits ...string) object {
	return edit(edge(`{
		"charter_id": "notes", "spec_version": "0.1", "model": "builtin",
		"invariant_ref": {"table_uri": "https://example.test/table", "invariant_id": "replay_fidelity",
			"family": "embodiment"},
		"manifestation_space": [{"dimension": "topic", "values": ["a", "b", "c"]}],
		"budget": {"max_skills": 3}, "rubric": {"min_passing_gates": 6}
	}`), edits...)
}

const targetsNotes = `/mcp_targets=[{"server_id":"notes"}]`

// curriculum seals the skills, files them under the cells of a one-dimensional charter in
// order, and states that the first few cover. It is not yet sealed itself.
func curriculum(charter object, covered int, skills ...object) object {
	dimension := charter["manifestation_space"].([]any)[0].(object)
	listings, claims, frontier := []any{}, []any{}, []any{}
	values := dimension["values"].([]any)
	for n, value := range values {
		cell := object{dimension["dimension"].(string): value}
		if n >= covered {
			frontier = append(frontier, cell)
		}
		if n < len(skills) {
			sum, stored := seal(skills[n])["content_hash"], skills[n]["proof"].(object)["proof_gates"].([]any)[5].(object)
			listings = append(listings, object{"content_hash": sum, "manifestation": cell})
			claims = append(claims, object{
				"skill_content_hash": sum, "invariant_id": "replay_fidelity", "gate": stored["id"],
				"passed": stored["verdict"] == "pass", "evidence_ref": "/proof/proof_gates/5",
			})
		}
	}
	return object{
		"curriculum_id": "run", "spec_version": "0.1", "charter": charter, "charter_ref": hashOf(charter),
		"skill_bundles": listings, "invariant_claims": claims,
		"coverage": object{
			"cells_total": len(values), "cells_visited": len(skills), "cells_covered": covered,
			"wilson_lower_bound": wilson.Lower(covered, len(values)), "frontier_remaining": frontier,
		},
		"budget_consumed": object{"skills_produced": len(skills), "wallclock_seconds": 1},
		"sealed_at":       "2026-01-01T00:00:00Z",
	}
}

func stream(documents ...object) (data []byte) {
	for _, document := range documents {
		data = append(append(data, encode(document)...), '\n')
	}
	return data
}

func check(documents ...object) *verify.Report {
	return verify.Bytes("run.jsonl", stream(documents...))
}

// found lists a report's findings as "CODE POINTER".
func found(report *verify.Report) (all []string) {
	for _, s := range report.Subjects {
		for _, f := range s.Findings {
			all = append(all, strings.TrimSpace(f.Code+" "+f.Pointer))
		}
	}
	return all
}

// expect asserts the status and exactly these findings, and that the report holds no secret.
func expect(t *testing.T, report *verify.Report, status verify.Status, findings ...string) {
	t.Helper()
	text := string(encode(report))
	if got := found(report); report.Status != status || !slices.Equal(got, findings) || strings.Contains(text, fakeKey) {
		t.Errorf("got %s with %q, want %s with %q\n%s", report.Status, got, status, findings, text)
	}
}

// expectOne expects the input to be verified if finding is "", and else to be unverifiable for that alone.
func expectOne(t *testing.T, report *verify.Report, finding string) {
	t.Helper()
	if finding == "" {
		expect(t, report, verify.Verified)
	} else {
		expect(t, report, verify.Unverifiable, strings.Split(finding, ", ")...)
	}
}
