package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// challenged returns a run in which the first skill covers the only cell, and the second challenges it.
func challenged(c object, skills ...object) []object {
	run := curriculum(c, 1, skills[0])
	for _, s := range skills[1:] {
		other := curriculum(c, 1, s)
		run = edit(run, "/skill_bundles/-="+string(encode(other["skill_bundles"].([]any)[0])),
			"/invariant_claims/-="+string(encode(other["invariant_claims"].([]any)[0])))
	}
	run = edit(run, fmt.Sprint("/budget_consumed/skills_produced=", len(skills)),
		fmt.Sprintf(`/counterexample_searches=[{"strategy":"","proposed":1,"skills":[%q]}]`, skills[1]["content_hash"]))
	return append(skills, seal(run))
}

func TestWhatSupportNeeds(t *testing.T) {
	const unlisted = "a skill that was taught for this charter is not listed"
	c := charter(`/manifestation_space/0/values=["a"]`, "/budget/max_dollars=2")
	plain, hard := skill(says("plain")), skill(says("hard"))
	skeleton := edit(skill(says("hard")), profile+`"full"`, edges+"/0/observation", edges+"/0/state_hash")
	// The gate of record of this charter cannot be evaluated on the undecided skill.
	undecided := skill(says("third"))
	own := edit(c, `/invariant_ref/proof_gate="gate.own"`,
		`/gates=[{"id":"gate.own","expr":"edges[0].observation.content != 'third' || edges[9].kind == ''"}]`)
	underOwnGate := func(skills ...object) []object {
		run := challenged(own, skills...)[len(skills)]
		for n := range skills {
			at := fmt.Sprint("/invariant_claims/", n)
			run = edit(run, at+`/gate="gate.own"`, at+`/evidence_ref="/charter/gates/0"`, fmt.Sprint(at, "/passed=", n < 2))
		}
		return append(skills, seal(run))
	}
	taught := func(s, c object, cell string) object {
		return seal(edit(s, fmt.Sprintf(`/evidence={"charter_ref":%q,"manifestation":{"topic":%q}}`, hashOf(c), cell)))
	}
	beside := func(s, taughtFor object, cell string) []object {
		return append(challenged(c, plain, hard), taught(s, taughtFor, cell))
	}
	for name, test := range map[string]struct {
		documents []object
		because   string
	}{
		"a challenge":               {challenged(c, plain, hard), ""},
		"a copy":                    {challenged(c, plain, edit(plain, "/bundle_id="+someUUID)), "the trace of another"},
		"a redacted challenge":      {challenged(c, plain, skeleton), "1 of 1 cells, and fully redacted"},
		"a redacted ordinary skill": {challenged(c, skeleton, hard), "1 of 1 cells, and fully redacted"},
		"an inconclusive skill":     {underOwnGate(plain, hard, undecided), "inconclusive on gate.own"},
		"an unstated overrun":       {challenged(c, plain, edit(hard, `/evidence/usage={"dollars":3}`)), "over its budget"},
		"an unlisted failure":       {beside(falsifier(), c, "a"), unlisted},
		"one under a wrong cell":    {beside(falsifier(), c, "z"), unlisted},
		"an unlisted inconclusive":  {append(underOwnGate(plain, hard), taught(undecided, own, "a")), unlisted},
		"an unlisted pass":          {beside(skill(says("more")), c, "a"), ""},
		"another charter's failure": {beside(falsifier(), charter(), "a"), ""},
	} {
		report := check(test.documents...)
		s := report.Subjects[0]
		overspent := test.because == "over its budget"
		if (s.Status == verify.Verified) == overspent ||
			(s.Coverage.Disposition == schemas.Supported) != (test.because == "") ||
			!strings.Contains(s.Coverage.UnresolvedBecause, test.because) {
			t.Errorf("%s: %s because %q, with %v", name, s.Coverage.Disposition, s.Coverage.UnresolvedBecause, s.Findings)
		}
		if err := (verify.Policy{RequireSupported: true}).Apply(report); err != nil {
			t.Fatal(err)
		}
		if refused := slices.Contains(found(report), finding.PolicySupported); refused != (test.because != "") {
			t.Errorf("%s: under the policy, got %q", name, found(report))
		}
	}
	c = edit(c, "/budget/max_dollars")
	expectNote(t, check(challenged(c, skeleton, edit(skeleton, "/bundle_id="+someUUID))...),
		"only fully redacted traces cover 1 of the 1 covered cells")
	expectNote(t, check(challenged(c, skeleton, hard)...), "")
}

// expectNote expects the first subject to have one note, which holds the text, or none if that is "".
func expectNote(t *testing.T, report *verify.Report, text string) {
	t.Helper()
	notes := report.Subjects[0].Notes
	if len(notes) != min(len(text), 1) || !strings.Contains(strings.Join(notes, ""), text) {
		t.Errorf("got the notes %q, want %q", notes, text)
	}
}

func TestSpendingIsComparedWithTheSkills(t *testing.T) {
	const dollars, tokens = "/budget_consumed/dollars_spent=", "/budget_consumed/tokens_consumed="
	for _, test := range []struct {
		first, second, limit, stated, note string
		refused                            bool
	}{
		{`{"dollars":0.1}`, `{"dollars":0.2}`, `max_dollars=2`, dollars + "0.3", "", false},
		{`{"dollars":1}`, `{"dollars":1}`, `max_skills=3`, dollars + "1.5", "is stated as 1.5, but the listed", true},
		{`{"dollars":9}`, `{"dollars":-9}`, `max_dollars=2`, dollars + "0", "skills record 9", true},
		{`{"tokens":9e18}`, `{"tokens":9e18}`, `max_tokens=5`, tokens + "5", "tokens_consumed is stated as 5", true},
		{`{"tokens":3}`, `{"tokens":3}`, `max_tokens=5`, dollars + "0", "record 6, over the budget's max_tokens", true},
		{`{"dollars":1}`, `{}`, `max_dollars=2`, tokens + "0", "dollars_spent is left out, so nothing shows", false},
		{`{"dollars":1}`, `{}`, `max_skills=3`, tokens + "0", "", false},
		{`{}`, `{}`, `max_seconds=5`, "/budget_consumed/wallclock_seconds=6", "over the budget's max_seconds", false},
	} {
		a, b := edit(skill(says("a")), "/evidence/usage="+test.first), edit(skill(says("b")), "/evidence/usage="+test.second)
		run := seal(edit(curriculum(charter("/budget/"+test.limit), 2, a, b), test.stated))
		report := check(a, b, run)
		if !test.refused {
			expect(t, report, verify.Verified)
			expectNote(t, report, test.note)
			continue
		}
		if f := report.Subjects[0].Findings; len(f) != 1 || report.Status != verify.Failed ||
			f[0].Code != "curriculum.hidden_spending" || !strings.Contains(f[0].Message, test.note) {
			t.Errorf("got %v, want %q", f, test.note)
		}
		want := verify.Unverifiable
		if strings.Contains(test.note, "over the budget") { // nothing false is stated
			want = verify.Failed
		}
		if got := check(a, b, seal(edit(run, `/supervisor_version="0.2.0+edition.2"`))).Status; got != want {
			t.Errorf("%s: edition 2 is %s, want %s", test.note, got, want)
		}
	}
}

func TestARepairAnswersForItsAncestorsSpending(t *testing.T) {
	parent := seal(edit(curriculum(charter("/budget/max_dollars=2"), 0, falsifier()),
		"/budget_consumed/dollars_spent=500", `/budget_consumed/halt_reason="max_dollars_reached"`))
	second := seal(edit(falsifier(), "/bundle_id="+someUUID, "/skill_id="+someUUID, "/manifest/skill_id="+someUUID,
		"/interaction_trace/trace_id="+someUUID, "/manifest/derived_from_trace_id="+someUUID,
		edges+`/0/observation/content="again"`, `/evidence/usage={"tokens":7}`))
	child := seal(edit(curriculum(repairing(parent), 0, second), "/budget_consumed/tokens_consumed=0"))
	named := edit(repairing(child), fmt.Sprintf("/repair/counterexamples=[%q]", second["content_hash"]))
	report := check(falsifier(), parent, second, child, seal(curriculum(named, 0)))
	const overrun = "curriculum.overrun /charter/repair/parent_curriculum"
	expect(t, report, verify.Failed, overrun, "curriculum.hidden_spending /charter/repair/parent_curriculum")
}

func TestAProofThatContradictsItsGatesGetsANote(t *testing.T) {
	for change, note := range map[string]string{
		`replay_result/status="success"`:                                   "",
		`authority_result/decision="deny"`:                                 "decision is deny, but gate.authority gives pass",
		`authority_result/denials=[{"capability":"x","reason":"no"}]`:      "has denials",
		`replay_result/status="halted"`:                                    "status is halted, but gate.replay_fidelity",
		`replay_result={"status":"success","fidelity_level":"structural"}`: "reaches the level exact",
		`proof_gates/5/level="structural"`:                                 "another level",
		`invariant_results=[{"id":"inv.x","held":false}]`:                  "did not hold",
		`redaction_result/post_redaction_hash_matches=false`:               "is false",
		`conformance_check/fixtures_failed=["x"]`:                          "failed fixtures",
	} {
		report := check(seal(edit(skill(says("a")), "/proof/"+change)))
		expect(t, report, verify.Verified)
		expectNote(t, report, note)
	}
	expectNote(t, check(seal(edit(falsifier(), `/proof/replay_result/status="success"`))), "gives fail")
}
