package verify_test

import (
	"fmt"
	"testing"
)

func TestATrialThatSharesAnIDIsACopyAndDoesNotCount(t *testing.T) {
	const other = `="33333333-3333-4333-8333-333333333333"`
	ids := map[string][]string{
		"bundle_id": {"/bundle_id" + other},
		"skill_id":  {"/skill_id" + other, "/manifest/skill_id" + other},
		"trace_id":  {"/interaction_trace/trace_id" + other, "/manifest/derived_from_trace_id" + other},
	}
	for _, shared := range []string{"bundle_id", "skill_id", "trace_id", "none"} {
		t.Run(shared, func(t *testing.T) {
			trial := func(n int) object { return edit(skill(says("Done.")), fmt.Sprint("/evidence/trial=", n)) }
			first, second := trial(1), trial(2)
			for id, edits := range ids {
				if id != shared {
					second = edit(second, edits...)
				}
			}
			c := charter("/trials=2", `/manifestation_space/0/values=["a"]`)
			run, again := curriculum(c, 1, first), curriculum(c, 1, second)
			for _, list := range []string{"skill_bundles", "invariant_claims"} {
				run[list] = append(run[list].([]any), again[list].([]any)...)
			}
			report := check(first, second, seal(edit(run, "/budget_consumed/skills_produced=2")))

			finding, passed, identical := "curriculum.trial /skill_bundles/1", 1, 0
			if shared == "none" {
				finding, passed, identical = "", 2, 1
			}
			expectOne(t, report, finding)
			if got := report.Subjects[0].Coverage.Trials; got.Passed != passed || got.Identical != identical {
				t.Errorf("%d pass and %d are identical, want %d and %d", got.Passed, got.Identical, passed, identical)
			}
		})
	}
}
