package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

func turns(n int) object {
	trace := []object{edit(says("ready"), `/kind="observe"`)}
	for range n {
		trace = append(trace, says("hello"))
	}
	return skill(trace...)
}

// space gives a charter one dimension. A lone skill is filed under its first value.
func space(dimension string, values ...string) string {
	return fmt.Sprintf(`/manifestation_space=[{"dimension":%q,"values":%s}]`, dimension, encode(values))
}

// TestWhenASkillCoversItsCell judges the last skill of each case.
// Listing one that does not cover is honest, and counting it is not.
func TestWhenASkillCoversItsCell(t *testing.T) {
	const lenient, onlyCount = "/rubric/min_passing_gates=1", `/mcp_targets/0/tool_subset=["count"]`
	plain := skill(says("hello"))
	using := func(capability string) object { return skill(says("hello"), act(capability)) }
	skeleton := edit(skill(act("ambient")), profile+`"full"`)
	falseSkeleton := admit(edit(plain, profile+`"full"`), "fail", "redaction_verify")
	undeclared := admit(using("&body.os"), "fail", "no_hidden_capability", "authority")
	copyOf := func(s object) object {
		return edit(s, "/bundle_id="+someUUID, edges+`/0/ts="later"`, edges+`/0/note="new"`)
	}
	failedAdd := func() object { return call("add", `{"text":""}`, `{"isError":true}`, "tool_error") }
	transcriptCall := skill(says("hello"),
		edge(`{"kind":"mcp_call","capability":"&mcp.git","tool_call":{"server":"git","name":"push"}}`))
	transcriptCall = edit(transcriptCall, `/manifest/capabilities_required=["&mcp.git"]`)
	misnamed := admit(edit(mcpSkill(count(1), add()), edges+`/1/tool_call/name="count"`),
		"fail", "tool_contract_compliance")
	forbid := func(capability string) string { return `/rubric/forbidden_capabilities=["` + capability + `"]` }
	one := func(s object) []object { return []object{s} }

	for _, c := range []struct {
		name    string
		charter object
		skills  []object
		reason  string
	}{
		{"gate of record fails", charter(lenient),
			one(admit(edit(plain, edges+"/0/state_hash"), "fail", "replay_fidelity")), "gate.replay_fidelity, gives fail"},
		{"too few gates", charter("/rubric/min_passing_gates=5"), one(undeclared),
			"4 gates pass, and min_passing_gates is 5"},
		{"just enough gates", charter("/rubric/min_passing_gates=4"), one(undeclared), ""},
		{"required", charter(`/rubric/required_capabilities=["ambient","mcp.notes.add"]`), one(plain), ""},
		{"required is missing", charter(`/rubric/required_capabilities=["&body.os"]`), one(plain),
			`required capability "&body.os"`},
		{"forbidden is only declared", charter(forbid("&host.fs_write")), one(plain), ""},
		{"forbidden is denied", charter(forbid("&body.os")),
			one(skill(says("a"), edge(`{"kind":"authorize","decision":"deny","denied_capability":"&body.os"}`))), ""},
		{"forbidden is used", charter(forbid("&host.fs_write")), one(using("&host.fs_write")), "forbidden_capabilities"},
		{"forbidden server", charter(forbid("mcp.notes")), one(mcpSkill(add())), "forbidden_capabilities"},
		{"forbidden tool in a transcript", charter(forbid("mcp.git.push")), one(transcriptCall), "forbidden_capabilities"},
		{"rubric's profile", charter(`/rubric/redaction_profile="full"`), one(plain), "rubric's redaction_profile"},
		{"no observation", charter(), one(skill(act("ambient"))), "no observation"},
		{"re-sealed copy", charter(), []object{plain, copyOf(plain)}, "same trace"},
		{"equal skeletons", charter(), []object{skeleton, copyOf(skeleton)}, ""},
		{"copies that only say they are skeletons", charter(lenient), []object{falseSkeleton, copyOf(falseSkeleton)},
			"same trace"},

		{"body", charter(space("body", "host")), one(plain), `body_choice is "simulator"`},
		{"profile", charter(space("redaction_profile", "full")), one(plain), `profile is "none"`},
		{"no turn", charter(space("turn_count", "single")), one(turns(0)), "0 user_message"},
		{"single", charter(space("turn_count", "single")), one(turns(1)), ""},
		{"two is short", charter(space("turn_count", "short")), one(turns(2)), ""},
		{"four is not long", charter(space("turn_count", "long")), one(turns(4)), "4 user_message"},
		{"five is long", charter(space("turn_count", "long")), one(turns(5)), ""},
		{"unknown value", charter(space("turn_count", "epic", "long")), one(plain), ""},
		{"known value beside an unknown one", charter(space("turn_count", "long", "epic")), one(plain), "1 user_message"},
		{"reading is pure", charter(space("state_mutation", "pure")), one(using("&host.fs_read")), ""},
		{"writing is not", charter(space("state_mutation", "pure")), one(using("&host.fs_write")),
			"has a call with a side effect"},
		{"nor is a transcript's call", charter(space("state_mutation", "side_effecting")), one(transcriptCall), ""},
		{"tool writes", charter(space("state_mutation", "side_effecting")), one(mcpSkill(add())), ""},
		{"tool fails to write", charter(space("state_mutation", "side_effecting")), one(mcpSkill(count(1), failedAdd())),
			"no call with a side effect"},
		{"write under a reader's name", charter(space("state_mutation", "pure")), one(misnamed),
			"has a call with a side effect"},
		{"tool", charter(targetsNotes, space("tool", "add")), one(mcpSkill(add())), ""},
		{"tool only failed", charter(targetsNotes, space("tool", "add")), one(mcpSkill(count(1), failedAdd())),
			"no successful call to that tool"},

		{"no successful call", charter(targetsNotes), one(mcpSkill(failedAdd())), "no successful call"},
		{"no contract", charter(targetsNotes), one(plain), "no successful call"},
		{"inside the subset", charter(targetsNotes, onlyCount), one(mcpSkill(count(1))), ""},
		{"failed call outside the subset", charter(targetsNotes, onlyCount), one(mcpSkill(count(1), failedAdd())),
			"outside tool_subset"},
		{"call under an allowed name", charter(targetsNotes, onlyCount), one(misnamed), "outside tool_subset"},
	} {
		t.Run(c.name, func(t *testing.T) {
			last := len(c.skills) - 1
			honest, dishonest := last+1, last
			if c.reason != "" {
				honest, dishonest = dishonest, honest
			}
			report := check(append(c.skills, seal(curriculum(c.charter, honest, c.skills...)))...)
			expectOne(t, report, "")
			if s := report.Subjects[0].Skills[last]; s.Covers != (c.reason == "") || len(s.Reasons) > 1 ||
				!strings.Contains(strings.Join(s.Reasons, ""), c.reason) {
				t.Errorf("got the reasons %q, want %q", s.Reasons, c.reason)
			}
			report = check(append(c.skills, seal(curriculum(c.charter, dishonest, c.skills...)))...)
			if f := report.Subjects[0].Findings; report.Status != verify.Unverifiable ||
				f[0].Pointer != "/coverage/cells_covered" || !strings.Contains(f[0].Message, c.reason) {
				t.Errorf("with %d covered, got %v", dishonest, f)
			}
		})
	}
}

func TestAssertedDimensionsAreNamed(t *testing.T) {
	c := charter(`/manifestation_space=[{"dimension":"body","values":["host"]},
			{"dimension":"turn_count","values":["long","epic"]}, {"dimension":"tool","values":["add"]}]`)
	for want, document := range map[string]object{"turn_count tool": c, "turn_count": edit(c, targetsNotes)} {
		if got := check(document).Subjects[0].Coverage.Asserted; !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}
