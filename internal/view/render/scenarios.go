package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

func scenariosOf(s *verify.Subject) []verify.ScenarioResult {
	if s.Coverage == nil {
		return nil
	}
	return s.Coverage.Scenarios
}

// scenarioSummary counts a curriculum's scenarios by status, and names those that never ran. It is "" if it has none.
func scenarioSummary(s *verify.Subject) string {
	results := scenariosOf(s)
	if len(results) == 0 {
		return ""
	}
	ids := map[verify.ScenarioStatus][]string{}
	for _, r := range results {
		ids[r.Status] = append(ids[r.Status], r.ID)
	}
	parts := []string{fmt.Sprintf("%d of %s passed", len(ids[verify.ScenarioPassed]), count(len(results), "scenario"))}
	for _, status := range []verify.ScenarioStatus{verify.ScenarioFailed, verify.ScenarioNotRun} {
		if len(ids[status]) > 0 {
			label := strings.ReplaceAll(string(status), "_", " ")
			parts = append(parts, label+": "+scrub.Message(strings.Join(ids[status], ", ")))
		}
	}
	return strings.Join(parts, "; ")
}

// addScenarios adds a test case for each of a curriculum's scenarios. One that never ran is an error and not
// skipped, since CI systems show a skipped test as no problem. So is a pass in a curriculum that is not to be trusted.
func (suite *junitSuite) addScenarios(s *verify.Subject) {
	for _, r := range scenariosOf(s) {
		c := junitCase{Name: terminal.Safe("scenario " + r.ID), Class: "supervisor.scenario"}
		reasons := slices.Clone(r.Reasons)
		if IsSuite(s) {
			reasons = PlainReasons(reasons)
		}
		for n := range reasons {
			reasons[n] = terminal.Safe(reasons[n])
		}
		switch {
		case len(reasons) > 0:
			problem := &junitProblem{Type: string(r.Status), Message: reasons[0], Text: strings.Join(reasons, "\n")}
			if c.Failure = problem; r.Status == verify.ScenarioNotRun {
				c.Failure, c.Error = nil, problem
			}
		case !s.Status.IsHonest():
			c.Error = &junitProblem{Type: string(s.Status), Message: "its curriculum is " + string(s.Status)}
		}
		suite.add(c)
	}
}
