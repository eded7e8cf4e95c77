package verify_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

const addMilk = `{
	"id": "a", "goal": "Add one to the ${before.n} notes.",
	"setup": [
		{"tool": "add", "arguments": {"text": "tea"}},
		{"tool": "count", "as": "before"}
	],
	"checks": [
		{"tool": "count", "arguments": {"above": "${before.n}"}, "expect": "result.n == before.n + 1"},
		{"tool": "add", "arguments": {"text": ""}, "expect": "failed"},
		{"expect": "reply.contains('2')"}
	]
}`

func scenarioCharter(edits ...string) object {
	return edit(charter(targetsNotes, `/scenarios=[`+addMilk+`]`,
		`/manifestation_space=[{"dimension":"scenario","values":["a"]}]`), edits...)
}

func marked(purpose string, e object) object { return edit(e, `/purpose="examiner_`+purpose+`"`) }

func replies(text string) object { return edit(says(text), `/kind="assistant_message"`) }

func countAbove(above, n int) object {
	return call("count", fmt.Sprintf(`{"above":%d}`, above),
		fmt.Sprintf(`{"content":[],"structuredContent":{"n":%d}}`, n), "ok")
}

// honestRun has the set-up at 0 to 2, the goal at 3, the lead's work at 4 and 5, and the checks at 6 and 7.
func honestRun() []object {
	return []object{
		marked("setup", edge(`{"kind":"authorize","decision":"allow","allowed_capability":"mcp.notes.add"}`)),
		marked("setup", call("add", `{"text":"tea"}`, `{"content":[]}`, "ok")),
		marked("setup", count(1)),
		says("Add one to the 1 notes."),
		add(),
		replies("There are 2."),
		marked("check", countAbove(1, 2)),
		marked("check", call("add", `{"text":""}`, `{"content":[],"isError":true}`, "tool_error")),
	}
}

type forgery func([]object) []object

func drop(n int) forgery { return func(run []object) []object { return slices.Delete(run, n, n+1) } }

func insert(n int, e object) forgery {
	return func(run []object) []object { return slices.Insert(run, n, e) }
}

func replace(n int, e object) forgery {
	return func(run []object) []object { return slices.Replace(run, n, n+1, e) }
}

func swap(m, n int) forgery {
	return func(run []object) []object { run[m], run[n] = run[n], run[m]; return run }
}

func change(n int, edits ...string) forgery {
	return func(run []object) []object { run[n] = edit(run[n], edits...); return run }
}

// listedAs verifies a curriculum that counts the skill, and returns what was made of it.
func listedAs(t *testing.T, c, s object) (*verify.Report, *verify.ListedSkill) {
	t.Helper()
	report := check(seal(curriculum(c, 1, s)), s)
	if len(report.Subjects[0].Skills) != 1 {
		t.Fatalf("the skill was not judged: %s", encode(report))
	}
	return report, report.Subjects[0].Skills[0]
}

func TestAFailedCheckNamesItsEdge(t *testing.T) {
	readsTheSetUp := `/scenarios/0/checks/2/expect="before.n == 9"`
	for name, c := range map[string]struct {
		charter object
		run     []object
		edge    int
	}{
		"a call's result":  {scenarioCharter(), replace(6, marked("check", countAbove(1, 1)))(honestRun()), 6},
		"the last reply":   {scenarioCharter(), insert(6, replies("No idea."))(honestRun()), 6},
		"a named result":   {scenarioCharter(readsTheSetUp), honestRun(), 2},
		"a rewritten goal": {scenarioCharter(), replace(3, says("Say 2."))(honestRun()), 3},
	} {
		_, listed := listedAs(t, c.charter, edit(mcpSkill(c.run...), "/evidence/mcp/idempotent_tools=[]"))
		if failed := listed.FailedChecks; len(failed) != 1 || failed[0].Edge == nil || *failed[0].Edge != c.edge {
			t.Errorf("%s: want edge %d in %s", name, c.edge, encode(failed))
		}
	}
}

func TestForgedScenarioRuns(t *testing.T) {
	report, _ := listedAs(t, scenarioCharter(), mcpSkill(honestRun()...))
	expect(t, report, verify.Verified)

	const noSetup, noCheck = "begins no call marked examiner_setup", "begins no call marked examiner_check"
	for name, c := range map[string]struct {
		forge forgery
		says  string
	}{
		"set-up dropped":   {drop(2), "set-up call 2 (count): it should begin at edge 2"},
		"set-up reordered": {swap(1, 2), noSetup},
		"set-up added":     {insert(3, marked("setup", add())), "edge 3 stands where the goal should"},
		"set-up rewritten": {replace(1, marked("setup", add())), `has the arguments {"text":"milk"}`},
		"set-up unmarked":  {change(2, "/purpose"), noSetup},
		"set-up is late":   {swap(2, 3), noSetup},
		"work before goal": {swap(3, 4), "edge 3 stands where the goal should"},
		"goal rewritten":   {replace(3, says("Say 2.")), `has the goal "Say 2.", and the scenario has "Add`},
		"goal dropped":     {drop(3), "stands where the goal should"},
		"hint added":       {insert(4, says("Call add.")), "second user_message"},
		"check dropped":    {drop(7), "check 2 (add): the trace ends without it"},
		"checks reordered": {swap(6, 7), `check 1 (count): edge 6 calls "add"`},
		"check rewritten":  {replace(6, marked("check", countAbove(0, 2))), `has the arguments {"above":0}, and`},
		"check repeated":   {insert(6, marked("check", countAbove(1, 2))), "check 2 (add): edge 7 calls"},
		"check is early":   {swap(5, 6), noCheck},
		"work amid checks": {insert(7, add()), noCheck},
		"work after them":  {insert(8, add()), "edge 8 follows the last check"},

		"the lead's call as a check": {change(6, "/purpose"), "check 1 (count): edge 7 calls"},
		"hidden as a check":          {insert(8, marked("check", add())), "edge 8 follows the last check"},
		"hidden as set-up":           {change(4, `/purpose="examiner_setup"`), noCheck},
		"hidden in a permission":     {change(0, `/capability="&host.fs_write"`), noSetup},
		"another permission":         {change(0, `/allowed_capability="&host.shell"`), noSetup},

		"wrong result": {replace(6, marked("check", countAbove(1, 1))),
			"check 1 (count): `result.n == before.n + 1` is false; saw result.n = 1, before.n = 1"},
		"wrong reply":     {insert(6, replies("No idea.")), "`reply.contains('2')` is false; saw reply = \"No idea.\""},
		"no work is done": {drop(4), "the lead called no tool"},
	} {
		t.Run(name, func(t *testing.T) {
			s := mcpSkill(c.forge(honestRun())...)
			report, listed := listedAs(t, scenarioCharter(), edit(s, "/evidence/mcp/idempotent_tools=[]"))
			reasons := strings.Join(listed.Reasons, "\n")
			if report.Status != verify.Unverifiable || listed.Covers || !strings.Contains(reasons, c.says) {
				t.Errorf("got %s, for:\n%s\nwant: %s", report.Status, reasons, c.says)
			}
		})
	}
}

func TestExaminersCallsAreNotTheLeads(t *testing.T) {
	const (
		onlyAdd  = `/mcp_targets/0/tool_subset=["add"]`
		noCount  = `/rubric/forbidden_capabilities=["mcp.notes.count"]`
		ownGate  = `/gates=[{"id":"short","expr":"size(edges) == 3 && edges[1].index == 1"}]`
		anywhere = `/manifestation_space/0/witness="edges.exists(e, has(e.tool_id) && e.tool_id == 'notes.count')"`
	)
	report, listed := listedAs(t, scenarioCharter(onlyAdd, noCount, ownGate), mcpSkill(honestRun()...))
	if expect(t, report, verify.Verified); listed.CharterGates[0].Verdict != "pass" {
		t.Errorf("an own gate saw the examiner's edges: %v", listed.CharterGates)
	}
	hidden := insert(5, marked("check", count(2)))(honestRun())
	for says, c := range map[string]struct {
		charter object
		run     []object
	}{
		"its witness is false":   {scenarioCharter(anywhere), honestRun()},
		"outside tool_subset":    {scenarioCharter(onlyAdd), hidden},
		`uses "mcp.notes.count"`: {charter(targetsNotes, noCount), honestRun()},
		`calls "count"`:          {charter(targetsNotes, onlyAdd), honestRun()},
	} {
		_, listed := listedAs(t, c.charter, mcpSkill(c.run...))
		if reasons := strings.Join(listed.Reasons, "\n"); !strings.Contains(reasons, says) {
			t.Errorf("got %q, want %s", reasons, says)
		}
	}

	s := mcpSkill(honestRun()...)
	twoDimensions := scenarioCharter(`/manifestation_space/-={"dimension":"tool","values":["count"]}`)
	sealed := seal(edit(curriculum(twoDimensions, 1, s), `/skill_bundles/0/manifestation/tool="count"`))
	listed = check(sealed, s).Subjects[0].Skills[0]
	if !strings.Contains(fmt.Sprint(listed.Reasons), "no successful call") {
		t.Errorf("the examiner's call covers a tool cell: %v", listed.Reasons)
	}
}

func TestScenarioInABodyThatActs(t *testing.T) {
	c := scenarioCharter("/mcp_targets",
		`/scenarios=[{"id":"a","goal":"Fix it.","checks":[{"tool":"run","expect":"!failed"}]}]`)
	run := func() []object {
		return []object{
			says("Fix it."), act("&host.fs_write"),
			marked("check", act("&host.fs_write")), marked("check", edit(says("ok"), `/kind="observe"`)),
		}
	}
	for says, forge := range map[string]forgery{
		"":                        change(0),
		"`!failed` is false":      change(3, `/outcome="tool_error"`),
		"begins no call":          drop(3),
		`"run" of "other"`:        change(2, `/tool_call/server="other"`),
		"it should begin at edge": change(3, `/capability="&host.fs_write"`),
	} {
		_, listed := listedAs(t, c, edit(skill(forge(run())...), `/manifest/body_choice="host"`))
		reasons := strings.Join(listed.Reasons, "\n")
		if listed.Covers != (says == "") || !strings.Contains(reasons, says) {
			t.Errorf("got %q, want %q", reasons, says)
		}
	}
}

func TestRedactedScenarioRuns(t *testing.T) {
	for _, c := range []struct{ profile, reply, check, want string }{
		{"transcript_pii", "There are 2.", "", "pass"},
		{"transcript_pii", "There are 3.", "", "fail"},
		{"transcript_pii", "Ask [REDACTED_EMAIL].", "", "inconclusive"},
		{"transcript_pii", "Ask [REDACTED_EMAIL].", "!reply.contains('@')", "inconclusive"},
		{"none", "Ask [REDACTED_EMAIL].", "", "fail"},
		{"full", "", "", "inconclusive"},
	} {
		run := replace(5, replies(c.reply))(honestRun())
		for _, e := range run {
			if c.profile == "full" {
				for _, member := range []string{"observation", "state_hash", "result_hash", "args_hash"} {
					delete(e, member)
				}
				if made, isCall := e["tool_call"].(object); isCall {
					made["arguments"] = object{}
				}
			}
		}
		s := edit(mcpSkill(run...), profile+`"`+c.profile+`"`, "/evidence/mcp/idempotent_tools=[]")
		if c.profile == "full" {
			s = admit(s, "inconclusive", "tool_contract_compliance")
		}
		expression := fmt.Sprintf("/scenarios/0/checks/2/expect=%q", cmp.Or(c.check, "reply.contains('2')"))
		_, listed := listedAs(t, scenarioCharter(expression), s)
		if got := listed.CharterGates[0]; string(got.Verdict) != c.want || listed.Covers != (c.want == "pass") {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestScenariosAsATestSuite(t *testing.T) {
	c := scenarioCharter(`/manifestation_space/0/values=["a","b","c"]`,
		`/scenarios/-=`+addMilk, `/scenarios/1/id="b"`, `/scenarios/-=`+addMilk, `/scenarios/2/id="c"`)
	good, bad := mcpSkill(honestRun()...), mcpSkill(replace(6, marked("check", countAbove(1, 7)))(honestRun())...)
	report := check(seal(curriculum(c, 1, good, bad)), good, bad)
	expect(t, report, verify.Verified)
	var statuses []verify.ScenarioStatus
	for _, r := range report.Subjects[0].Coverage.Scenarios {
		statuses = append(statuses, r.Status)
	}
	if !slices.Equal(statuses, []verify.ScenarioStatus{"passed", "failed", "not_run"}) {
		t.Errorf("the scenarios have the statuses %v", statuses)
	}
	failed := report.Subjects[0].Skills[1].FailedChecks
	if len(failed) != 1 || failed[0].Pointer != "/charter/scenarios/1/checks/0" || failed[0].Saw["result.n"] != "7" ||
		failed[0].Expression != "result.n == before.n + 1" {
		t.Errorf("the failed checks are %v", failed)
	}
	if err := (verify.Policy{RequireAllPass: true, RequireWitnessed: true}).Apply(report); err != nil {
		t.Fatal(err)
	}
	expect(t, report, verify.Failed, "policy.all_pass /skill_bundles/1", "policy.all_pass /charter/scenarios/2")
}

func TestMistakesInScenarios(t *testing.T) {
	const at = "/scenarios/0"
	for mistake, finding := range map[string]string{
		at + `/checks/0/expect="result.n =="`:       "charter.expression " + at + "/checks/0/expect",
		at + `/checks/0/expect="size(text)"`:        "charter.expression " + at + "/checks/0/expect",
		at + `/checks/2/expect="failed"`:            "charter.expression " + at + "/checks/2/expect",
		at + `/checks/0/arguments/above="${after}"`: "charter.expression " + at + "/checks/0/arguments/above",
		at + `/setup/0/arguments/text="${before}"`:  "charter.expression " + at + "/setup/0/arguments/text",
		at + `/goal="${reply}"`:                     "charter.expression " + at + "/goal",
		at + `/goal="${before.n"`:                   "charter.expression " + at + "/goal",

		at + `/checks=[]`:                          "charter.scenario " + at + "/checks",
		at + `/checks/0/expect`:                    "charter.scenario " + at + "/checks/0",
		at + `/setup/0/tool`:                       "charter.scenario " + at + "/setup/0",
		at + `/setup/0/as="my-note"`:               "charter.scenario " + at + "/setup/0/as",
		at + `/setup/0/as="list"`:                  "charter.scenario " + at + "/setup/0/as",
		at + `/setup/0/as="before"`:                "charter.repeat " + at + "/setup/1/as",
		`/scenarios/-=` + addMilk:                  "charter.repeat /scenarios/1/id",
		`/manifestation_space/0/values/-="b"`:      "charter.scenario /manifestation_space/0/values/1",
		`/manifestation_space/0/dimension="topic"`: "charter.scenario /manifestation_space",

		`/scenarios/-={"id":"b","goal":"g","checks":[{"expect":"true"}]}`: "charter.scenario /scenarios/1/id",
		`/gates=[{"id":"goal_met","expr":"true"}]`:                        "charter.repeat /gates/0/id",
		at + `/steps=[{"tool":"add","expect":"true"}]`:                    "charter.scenario " + at + "/steps/0/expect",
	} {
		t.Run(mistake, func(t *testing.T) { expectOne(t, check(scenarioCharter(mistake)), finding) })
	}
	// Without scenarios, these names mean what they always did.
	expectOne(t, check(charter(`/manifestation_space/0/dimension="scenario"`,
		`/gates=[{"id":"gate.goal_met","expr":"true"}]`)), "")
}
