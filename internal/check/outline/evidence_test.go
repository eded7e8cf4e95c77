package outline

import (
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

func TestOnlyAScenarioThatPassedIsSaidTo(t *testing.T) {
	run := usageOf(t, Taught, `main add {} -> ok`).Skills[0].Document
	run, _ = jsondoc.Parse([]byte(strings.Replace(string(run.Raw()), `"edges": [`,
		`"edges": [{"kind": "user_message", "observation": {"content": "Add one"}},`, 1)))
	document, _ := jsondoc.Parse([]byte(`{"charter": {"mcp_targets": [{"server_id": "s"}]}}`))
	for about, c := range map[string]struct {
		scenarios int
		covers    bool
		want      string
	}{
		"a scenario that passed":          {1, true, "These calls passed the task `\"Add one\"`:"},
		"one that broke a rule":           {1, false, ""},
		"a dimension that is only a name": {0, true, "Calls that led up to `add`:"},
	} {
		skill := evidence.Skill{Document: evidence.Held("", "h", run), Verdict: schemas.Pass, Covers: c.covers}
		skill.Skill = &evidence.SkillFacts{IsScenario: true}
		curriculum := &evidence.Curriculum{Document: evidence.Held("", "c", document), Skills: []evidence.Skill{skill}}
		curriculum.Charter = &charter.Charter{}
		curriculum.Charter.Scenarios = make([]schemas.Scenario, c.scenarios)
		e, err := Read(&evidence.Set{Curricula: []*evidence.Curriculum{curriculum}})
		if err != nil {
			t.Fatal(err)
		}
		line, _ := e.Line(Statement{Kind: Workflow, Skill: "h", Edges: []int{1}})
		if got, _, _ := strings.Cut(line.Text, "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", about, got, c.want)
		}
	}
}
