package verify_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

// TestCurriculumRules starts from two skills that cover two of three cells. The numbers are those of docs/formats.md.
func TestCurriculumRules(t *testing.T) {
	const (
		claim0, listing0 = "/invariant_claims/0", "/skill_bundles/0"
		frontier, spent  = "/coverage/frontier_remaining", "/budget_consumed"
		halt             = spent + "/halt_reason="
		falseHalt        = "curriculum.halt_reason " + spent + "/halt_reason"
		excludeD         = `/charter/manifestation_excludes=[{"topic":"d"}]`
		valueD           = `/charter/manifestation_space/0/values/-="d"`
	)
	a, b := edit(skill(says("a")), `/evidence/manifestation={"topic":"a"}`), skill(says("b"))
	base := curriculum(charter(), 2, a, b)
	claim := func(id, gate string, passed bool, ref string) string {
		return fmt.Sprintf(
			`/invariant_claims/-={"skill_content_hash":%q,"invariant_id":%q,"gate":%q,"passed":%t,"evidence_ref":%q}`,
			a["content_hash"], id, gate, passed, ref)
	}
	listAgain := fmt.Sprintf(`/skill_bundles/-={"content_hash":%q,"manifestation":{"topic":"b"}}`, b["content_hash"])
	for _, c := range []struct {
		rule    int
		finding string
		edits   []string
	}{
		{1, "", []string{`/signature="unchecked"`}},
		{1, "artifact.schema /score", []string{"/score=1"}},
		{1, "artifact.schema /charter/manifestation_space/0/witness", []string{`/charter/manifestation_space/0/witness=1`}},
		{1, "artifact.schema " + frontier + "/1", []string{frontier + `/-={"topic":1}`}},
		{1, "artifact.schema /coverage/cells_total", []string{"/coverage/cells_total=1e30"}},
		{1, "charter.repeat /charter/manifestation_space/0/values/3",
			[]string{`/charter/manifestation_space/0/values/-="a"`}},
		{1, "charter.repeat /charter/manifestation_space/1/dimension",
			[]string{`/charter/manifestation_space/-={"dimension":"topic","values":["z"]}`}},
		{1, "charter.unknown_gate /charter/invariant_ref/proof_gate",
			[]string{`/charter/invariant_ref/proof_gate="gate.nope"`}},
		{1, "", []string{excludeD}},
		{2, "", []string{listing0 + `/skill_slug="sort-notes"`, listing0 + `/verdict="pass"`}},
		{2, "curriculum.listing " + listing0 + "/skill_slug", []string{listing0 + `/skill_slug=""`}},
		{2, "curriculum.listing " + listing0 + "/verdict", []string{listing0 + `/verdict="fail"`}},
		{2, "curriculum.missing_skill " + listing0,
			[]string{listing0 + "/content_hash=" + someHash, claim0 + "/skill_content_hash=" + someHash}},
		{3, "curriculum.duplicate_skill /skill_bundles/2", []string{listAgain, spent + "/skills_produced=3"}},
		{4, "curriculum.cell /skill_bundles/1/manifestation",
			[]string{`/skill_bundles/1/manifestation/extra="x"`, "/coverage/cells_visited=1"}},
		{4, "curriculum.cell /skill_bundles/1/manifestation",
			[]string{`/skill_bundles/1/manifestation/topic="d"`, "/coverage/cells_visited=1", valueD, excludeD}},
		{4, "curriculum.cell " + listing0 + "/manifestation",
			[]string{listing0 + `/manifestation/topic="c"`, frontier + `/0/topic="a"`}},
		{5, "", []string{
			claim0 + `/evidence_ref="#/proof/gates/5"`,
			`/invariant_claims/1/evidence_ref="/proof/gates/replay_fidelity"`,
		}},
		{5, "", []string{
			claim("x", "gate.authority", true, "/proof/gates/gate.authority"),
			claim("y", "gate.tool_idempotence", false, "/proof"),
		}},
		{5, "curriculum.claim /invariant_claims/2/gate", []string{claim("nope", "gate.nope", true, "/proof")}},
		{5, "curriculum.claim /invariant_claims/2/passed", []string{claim("x", "gate.tool_idempotence", true, "/proof")}},
		{5, "curriculum.claim /invariant_claims/2/gate",
			[]string{claim("replay_fidelity", "gate.authority", true, "/proof/gates/3")}},
		{5, "curriculum.claim /invariant_claims/2",
			[]string{claim("replay_fidelity", "gate.replay_fidelity", true, "/proof/gates/5")}},
		{5, "curriculum.claim /invariant_claims/2/skill_content_hash",
			[]string{claim("x", "gate.authority", true, ""), "/invariant_claims/2/skill_content_hash=" + someHash}},
		{5, "curriculum.claim " + claim0 + "/passed", []string{claim0 + "/passed=false"}},
		{5, "curriculum.claim " + claim0 + "/evidence_ref", []string{claim0 + `/evidence_ref="/proof"`}},
		{5, "curriculum.claim " + claim0 + "/invariant_id", []string{claim0 + `/invariant_id="other"`}},
		{5, "curriculum.claim " + claim0 + "/panel_verdict/examiner",
			[]string{claim0 + `/panel_verdict={"examiner":"fail"}`}},
		{5, "curriculum.claim " + claim0 + "/critic_dissent",
			[]string{claim0 + `/panel_verdict={"advocate":"dissent"}`, claim0 + "/critic_dissent=false"}},
		{5, "curriculum.claim " + listing0, []string{claim0}},
		{6, "curriculum.coverage /coverage/cells_total", []string{"/coverage/cells_total=2"}},
		{6, "curriculum.coverage /coverage/cells_visited", []string{"/coverage/cells_visited=1"}},
		{6, "curriculum.coverage /coverage/cells_covered", []string{"/coverage/cells_covered=1"}},
		{6, "", []string{"/coverage/wilson_lower_bound=0.207654955"}},
		{6, "curriculum.coverage /coverage/wilson_lower_bound", []string{"/coverage/wilson_lower_bound=0.20765496"}},
		{6, "curriculum.coverage " + frontier, []string{frontier + "=[]"}},
		{6, "curriculum.coverage " + frontier + "/1", []string{frontier + `/-={"topic":"c"}`}},
		{6, "curriculum.coverage " + frontier + "/1", []string{frontier + `/-={"topic":"a"}`}},
		{6, "curriculum.coverage " + frontier + "/1", []string{frontier + `/-={}`}},
		{6, "", []string{`/coverage/intentionally_excluded=[{"topic":"d"}]`, valueD, excludeD}},
		{6, "curriculum.coverage /coverage/intentionally_excluded",
			[]string{`/coverage/intentionally_excluded=[]`, valueD, excludeD}},
		{6, "curriculum.coverage /coverage/intentionally_excluded/0",
			[]string{`/coverage/intentionally_excluded=[{"topic":"c"}]`}},
		{6, "", []string{`/prism_scores={"gate.authority":1,"gate.tool_idempotence":0}`}},
		{6, "curriculum.scores /prism_scores/gate.authority", []string{`/prism_scores={"gate.authority":0.5}`}},
		{6, "curriculum.scores /prism_scores/gate.nope", []string{`/prism_scores={"gate.nope":0}`}},
		{6, "", []string{
			`/panel_summary={"skills_total":2,"examiner_pass":2,"advocate_consent":0,"advocate_dissent":1}`,
			claim0 + "/critic_dissent=true",
		}},
		{6, "curriculum.scores /panel_summary/advocate_dissent",
			[]string{`/panel_summary={"advocate_dissent":0}`, claim0 + "/critic_dissent=true"}},
		{6, "curriculum.scores /panel_summary/advocate_consent",
			[]string{`/panel_summary={"advocate_consent":1}`, claim0 + `/panel_verdict={"advocate":"inconclusive"}`}},
		{6, "curriculum.scores /panel_summary/examiner_pass", []string{`/panel_summary={"examiner_pass":12}`}},
		{6, "curriculum.scores /panel_summary/skills_total", []string{`/panel_summary={"skills_total":3}`}},
		{7, "curriculum.budget " + spent + "/skills_produced", []string{spent + "/skills_produced=3"}},
		{7, "curriculum.budget /skill_bundles", []string{"/charter/budget/max_skills=1"}},
		{7, "curriculum.budget " + spent + "/dollars_spent",
			[]string{spent + "/dollars_spent=0.01", "/charter/budget/max_dollars=0"}},
		{7, "curriculum.budget " + spent + "/tokens_consumed",
			[]string{spent + "/tokens_consumed=11", "/charter/budget/max_tokens=10"}},
		{7, "curriculum.overrun " + spent + "/dollars_spent",
			[]string{spent + "/dollars_spent=2", "/charter/budget/max_dollars=1", halt + `"max_dollars_reached"`}},
		{7, "curriculum.overrun " + spent + "/tokens_consumed",
			[]string{spent + "/tokens_consumed=11", "/charter/budget/max_tokens=10", halt + `"max_tokens_reached"`}},
		{7, "", []string{halt + `"max_tokens_reached"`, spent + "/tokens_consumed=10", "/charter/budget/max_tokens=10"}},
		{7, "", []string{halt + `"max_skills_reached"`, "/charter/budget/max_skills=2"}},
		{7, "", []string{halt + `"max_seconds_reached"`, "/charter/budget/max_seconds=60"}},
		{7, "", []string{halt + `"coverage_target_reached"`, "/charter/rubric/coverage_target=0.2"}},
		{7, falseHalt, []string{halt + `"coverage_target_reached"`, "/charter/rubric/coverage_target=0.21"}},
		{7, falseHalt, []string{halt + `"coverage_target_reached"`}},
		{7, falseHalt, []string{halt + `"max_skills_reached"`}},
		{7, falseHalt, []string{halt + `"max_dollars_reached"`}},
		{7, falseHalt, []string{halt + `"max_tokens_reached"`}},
		{7, falseHalt, []string{halt + `"max_seconds_reached"`}},
		{7, falseHalt, []string{halt + `"frontier_empty"`}},
		{8, "curriculum.contract /mcp_targets_resolved", []string{
			`/mcp_targets_resolved=[{"server_id":"notes","server_version":"1.0","server_fingerprint":` + someHash + `}]`,
		}},
	} {
		t.Run(fmt.Sprintf("%d %.60s", c.rule, c.edits[0]), func(t *testing.T) {
			edited := edit(base, c.edits...)
			edited["charter_ref"] = hashOf(edited["charter"])
			if report := check(a, seal(edited), b); strings.HasPrefix(c.finding, "curriculum.overrun") {
				expect(t, report, verify.Failed, c.finding)
			} else {
				expectOne(t, report, c.finding)
			}
		})
	}

	expectOne(t, check(a, b, edit(seal(base), `/curriculum_id="other"`)), "artifact.content_hash /content_hash")
	expectOne(t, check(a, b, seal(edit(base, `/charter/model="other"`))), "curriculum.charter_ref /charter_ref")
	// An edited copy spoils the curriculum even beside the true skill, since a reader might open either.
	expectOne(t, check(a, b, edit(b, "/skill_version=2"), base),
		"curriculum.unverifiable_skill /skill_bundles/1, artifact.content_hash /content_hash")
	for ref, finding := range map[string]string{
		`"` + hashOf(charter()) + `"`: "", someHash: "curriculum.charter_ref " + listing0,
	} {
		taught := edit(b, "/evidence/charter_ref="+ref)
		expectOne(t, check(seal(curriculum(charter(), 1, taught)), taught), finding)
	}
}

func TestACurriculumAndItsSkillsDescribeOneServer(t *testing.T) {
	const (
		resolved, target = "/mcp_targets_resolved/0", "/charter/mcp_targets/0"
		first, second    = "curriculum.contract /skill_bundles/0", "curriculum.contract /skill_bundles/1"
	)
	one, two := mcpSkill(add()), mcpSkill(count(1))
	met := fmt.Sprintf(`/mcp_targets_resolved=[{"server_id":"notes","server_version":"1.0",
			"server_fingerprint":%q,"tools_observed":["add"]}]`, fingerprint)
	newer := edit(two, `/evidence/mcp/server_version="2.0"`, edges+`/0/server_version="2.0"`)
	broken := func(s object, edits ...string) object {
		return admit(edit(s, edits...), "fail", "tool_contract_compliance")
	}
	pack := edge(`{"spec_version":"0.1","server_id":"notes","server_version":"1.0",
			"tools":[{"name":"count","idempotent":true}],
		"invariants":[{"invariant_id":"stable","family":"topological","proof_gate":"gate.tool_idempotence",
			"applies_to_tools":["count"]}]}`)
	packed := edit(two, `/evidence/mcp/invariant_pack_ref="`+hashOf(pack)+`"`)
	for _, c := range []struct {
		name, finding string
		skills        []object
		edits         []string
	}{
		{"agreement", "", []object{one, two},
			[]string{met, target + `/server_version="1.0"`, target + `/server_fingerprint="` + fingerprint + `"`}},
		{"pinned version", first, []object{one}, []string{target + `/server_version="2.0"`}},
		{"pinned fingerprint", first, []object{one}, []string{target + "/server_fingerprint=" + someHash}},
		{"resolved against a skill", first, []object{one}, []string{met, resolved + "/server_fingerprint=" + someHash}},
		{"resolved against the charter", "curriculum.contract " + resolved, nil,
			[]string{met, resolved + `/server_id="other"`}},
		{"observed tool", "curriculum.contract " + resolved + "/tools_observed/1", []object{one},
			[]string{met, resolved + `/tools_observed/-="drop"`}},
		{"versions differ", second, []object{one, newer}, nil},
		{"first has no version", second, []object{broken(one, "/evidence/mcp/server_version"), newer}, nil},
		{"idempotent_tools differ", second, []object{one, edit(two, "/evidence/mcp/idempotent_tools=[]")}, nil},
		{"pinned fingerprint on other tools", first, []object{broken(one, "/evidence/mcp/tools/3")}, []string{met}},
		{"pack agrees", "", []object{packed}, nil},
		{"pack marks more", first, []object{edit(packed, "/evidence/mcp/idempotent_tools=[]")}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			edited := edit(curriculum(charter(targetsNotes), len(c.skills), c.skills...), c.edits...)
			edited["charter_ref"] = hashOf(edited["charter"])
			expectOne(t, check(append(c.skills, seal(edited), pack)...), c.finding)
		})
	}
	empty := broken(mcpSkill(says("hello")), "/evidence/mcp/tools", "/evidence/mcp/server_fingerprint")
	expectOne(t, check(seal(curriculum(charter(targetsNotes), 0, empty)), empty), first)
}

func TestChartersAndInvariantPacks(t *testing.T) {
	pack := edge(`{"spec_version":"0.1","server_id":"notes","server_version":"1.0","tools":[{"name":"add"}],
		"invariants":[{"invariant_id":"fits","family":"governance","proof_gate":"gate.authority",
			"applies_to_tools":["add"]}]}`)
	var huge []string
	for n := range 20 {
		huge = append(huge, fmt.Sprintf(`/manifestation_space/-={"dimension":"d%d","values":["x","y"]}`, n))
	}
	for n, c := range []struct {
		finding  string
		document object
	}{
		{"", charter("/rubric/min_passing_gates=9", targetsNotes)},
		{"charter.rubric /rubric/min_passing_gates", charter("/rubric/min_passing_gates=7")},
		{"charter.unknown_gate /invariant_ref/invariant_id", charter(`/invariant_ref/invariant_id="nope"`)},
		{"charter.unknown_gate /invariant_ref/proof_gate", charter(`/invariant_ref/proof_gate=""`)},
		{"charter.exclusion /manifestation_excludes/0", charter(`/manifestation_excludes=[{"topic":"d"}]`)},
		{"charter.exclusion /manifestation_excludes", charter(`/manifestation_excludes=[{}]`)},
		{"input.limit /manifestation_space", charter(huge...)},
		{"", pack},
		{"charter.repeat /tools/1/name", edit(pack, `/tools/-={"name":"add"}`)},
		{"charter.unknown_gate /invariants/0/proof_gate", edit(pack, `/invariants/0/proof_gate="gate.nope"`)},
		{"charter.unknown_tool /invariants/0/applies_to_tools/0", edit(pack, `/tools/0/name="put"`)},
	} {
		t.Run(fmt.Sprint(n), func(t *testing.T) { expectOne(t, check(c.document), c.finding) })
	}
}

func TestBoundCountsEachCellOnce(t *testing.T) {
	a, b, c := skill(says("a")), skill(says("b")), skill(says("c"))
	stated := edit(curriculum(charter(), 2, a, b, c),
		`/skill_bundles/2/manifestation/topic="a"`, "/coverage/cells_visited=2")
	report := check(a, b, c, seal(stated))
	expectOne(t, report, "")
	// (2/3 + 3.8416/6 - 1.96 * sqrt(2/27 + 3.8416/36)) / (1 + 3.8416/3)
	if got := report.Subjects[0].Coverage; got.CellsCovered != 2 || math.Abs(got.WilsonLowerBound-0.207655) > 1e-6 {
		t.Errorf("got %+v", got)
	}
}
