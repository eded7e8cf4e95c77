package charter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const sound = `{"charter_id":"tea","spec_version":"0.1","model":"builtin","budget":{"max_skills":4},
	"invariant_ref":{"table_uri":"urn:tea","invariant_id":"authority","family":"governance"},
	"manifestation_space":[{"dimension":"scenario","values":["a","b"]}],"rubric":{"min_passing_gates":6}}`

func parse(t *testing.T, text string) jsondoc.Value {
	t.Helper()
	v, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// with returns the sound charter with one member set.
func with(t *testing.T, member, value string) string {
	t.Helper()
	return string(jsondoc.Changes{member: []byte(value)}.ApplyTo(parse(t, sound)))
}

// list makes an array of n items. In each, # stands for its number.
func list(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return "[" + strings.Join(items, ",") + "]"
}

// found returns each finding as its code and pointer.
func found(findings *finding.List) string {
	var all []string
	for _, f := range findings.All() {
		all = append(all, f.Code+" "+f.Pointer)
	}
	return strings.Join(all, "; ")
}

func TestEachFaultGivesOneFindingAtItsPlace(t *testing.T) {
	const space, excludes = "manifestation_space", "manifestation_excludes"
	scenarios := func(ids ...string) string {
		const rest = `","goal":"Go.","checks":[{"expect":"true"}]}`
		return `[{"id":"` + strings.Join(ids, rest+`,{"id":"`) + rest + `]`
	}
	hash := `"sha256:` + strings.Repeat("0", 64) + `"`
	for _, c := range []struct{ name, member, value, want string }{
		{"sound", "trials", `2`, ""},
		{"sound scenarios", "scenarios", scenarios("a", "b"), ""},
		{"wrong type", "charter_id", `1`, "artifact.schema /charter_id"},
		{"unknown gate", "invariant_ref", `{"table_uri":"urn:tea","invariant_id":"autority","family":"governance"}`,
			"charter.unknown_gate /invariant_ref/invariant_id"},
		{"tool gates without a server", "rubric", `{"min_passing_gates":7}`, "charter.rubric /rubric/min_passing_gates"},
		{"repeated dimension", space, list(2, `{"dimension":"d","values":["#"]}`),
			"charter.repeat /manifestation_space/1/dimension"},
		{"repeated value", space, `[{"dimension":"d","values":["a","a"]}]`, "charter.repeat /manifestation_space/0/values/1"},
		{"too many cells", space, list(20, `{"dimension":"d#","values":["a","b"]}`), "input.limit /manifestation_space"},
		{"cells too long", space, list(19, `{"dimension":"`+strings.Repeat("d", 60)+`#","values":["a","b"]}`),
			"input.limit /manifestation_space"},
		{"too many witnesses", space, list(33, `{"dimension":"d#","values":["a"],"witness":"true"}`),
			"input.limit /manifestation_space/32/witness"},
		{"broken witness", space, `[{"dimension":"d","values":["a"],"witness":"cell.e == 'a'"}]`,
			"charter.expression /manifestation_space/0/witness"},
		{"idle exclusion", excludes, `[{"scenario":"c"}]`, "charter.exclusion /manifestation_excludes/0"},
		{"all excluded", excludes, `[{"scenario":"a"},{"scenario":"b"}]`, "charter.exclusion /manifestation_excludes"},
		{"shadowing gate", "gates", `[{"id":"gate.authority","expr":"true"}]`, "charter.repeat /gates/0/id"},
		{"gate is no condition", "gates", `[{"id":"gate.own","expr":"1"}]`, "charter.expression /gates/0/expr"},
		{"error pattern is not RE2", "mcp_targets", `[{"server_id":"s","error_pattern":"(?=a)"}]`,
			"charter.error_pattern /mcp_targets/0/error_pattern"},
		{"trials over the budget", "trials", `3`, "charter.trials /budget/max_skills"},
		{"repeated scenario", "scenarios", scenarios("a", "b", "a"), "charter.repeat /scenarios/2/id"},
		{"cell without a scenario", "scenarios", scenarios("a"), "charter.scenario /manifestation_space/0/values/1"},
		{"scenario without a cell", "scenarios", scenarios("a", "b", "c"), "charter.scenario /scenarios/2/id"},
		{"repeated counterexample", "repair", `{"parent_curriculum":` + hash + `,"parent_charter":` + hash +
			`,"counterexamples":` + list(2, hash) + `,"rationale":"Why."}`, "charter.repeat /repair/counterexamples/1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := &finding.List{}
			checked := charter.Check(parse(t, with(t, c.member, c.value)), findings)
			if got := found(findings); got != c.want || (checked != nil) != (c.want == "") {
				t.Errorf("got %q, want %q: %v", got, c.want, findings.Err())
			}
		})
	}
}

func TestACurriculumMayHaveAnIdleExclusion(t *testing.T) {
	findings, source := &finding.List{}, with(t, "manifestation_excludes", `[{"scenario":"c"},{"scenario":"a"}]`)
	if c := charter.InCurriculum(parse(t, `{"charter":`+source+`}`), findings); c == nil || c.Grid.Total() != 1 {
		t.Errorf("got %v: %v", c, findings.Err())
	}
}

func TestEachFaultOfAnInvariantPackGivesOneFinding(t *testing.T) {
	const invariant = `{"invariant_id":"i","family":"governance","proof_gate":"gate.authority","applies_to_tools":["t"]}`
	const pack = `{"spec_version":"0.1","server_id":"s","server_version":"1","tools":[{"name":"t"}],
		"invariants":[` + invariant + `]}`
	for _, c := range []struct{ old, with, want string }{
		{"", "", ""},
		{`{"name":"t"}`, `{"name":"t"},{"name":"t"}`, "charter.repeat /tools/1/name"},
		{invariant, invariant + "," + invariant, "charter.repeat /invariants/1/invariant_id"},
		{"gate.authority", "gate.own", "charter.unknown_gate /invariants/0/proof_gate"},
		{`["t"]`, `["u"]`, "charter.unknown_tool /invariants/0/applies_to_tools/0"},
	} {
		findings := &finding.List{}
		checked := charter.CheckInvariantPack(parse(t, strings.Replace(pack, c.old, c.with, 1)), findings)
		if got := found(findings); got != c.want || (checked != nil) != (c.want == "") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
