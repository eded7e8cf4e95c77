package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/verify"
)

// A review sets evidence beside the live server and the user's files, and builds the outcome of a run.
type review struct {
	*Suite
	evidence *verify.Report
	now      *charters
	live     map[string]contract.Tool

	// tools and scenarios are the evidence's curricula. The second may be nil.
	tools, scenarios *verify.Subject
	recorded         map[string]contract.Tool
	depth            *depth.Report
	fixtureHash      string

	run   *outcome.Run
	cases []*outcome.Case
	// called has the tools that each case's skills call.
	called map[*outcome.Case][]string
	// outdated marks the cases that the evidence does not have as they are now, and failsChecks the scenarios that no
	// update can accept.
	outdated, failsChecks map[*outcome.Case]bool
}

func (s *Suite) review(evidence *verify.Report, now *charters, action outcome.Action) (v *review, err error) {
	v = &review{
		Suite: s, evidence: evidence, now: now, live: now.Listing.Tools,
		run:    &outcome.Run{Action: action, Dir: s.Dir, Cases: []outcome.Case{}},
		called: map[*outcome.Case][]string{}, outdated: map[*outcome.Case]bool{}, failsChecks: map[*outcome.Case]bool{},
	}
	if v.tools, v.scenarios = curriculaOf(evidence); v.tools == nil || v.tools.Document.Charter.Target == nil {
		return nil, fmt.Errorf("%s has no tests of a server's tools; restore it, or remove its evidence to start again",
			v.Dir)
	}
	var listed jsondoc.Value
	if listed, v.recorded, err = toolListOf(v.tools); err != nil {
		return nil, err
	}
	if action == outcome.Checked && listed.Exists() && listed.Get("instructions").Text() != now.Listing.Instructions {
		v.notef("the server's instructions are not the recorded ones")
	}
	if v.depth, err = depth.Of(v.tools); err != nil {
		return nil, err
	}
	v.listCases()
	return v, v.readSkills()
}

// listCases makes a case of each tool and scenario that the run is about, as the evidence has it.
func (v *review) listCases() {
	tools := slices.Concat(contract.Names(v.live), names(v.tools.Document.Charter))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(tools))) {
		v.cases = append(v.cases, v.toolCase(name))
	}
	for _, id := range names(v.now.Scenarios) {
		v.cases = append(v.cases, v.scenarioCase(id))
	}
	for _, name := range v.Skip {
		if hint := spelling.Hint(name, tools); !slices.Contains(tools, name) && hint != "" {
			v.notef("skip names %q, which the server does not list%s", name, hint)
		}
	}
	v.cases = slices.DeleteFunc(v.cases, func(c *outcome.Case) bool { return !v.isNamed(c.Name) })
}

// checkNames fails if the run names what is neither on the server, nor in the user's files, nor in the curricula.
func (s *Suite) checkNames(now *charters, curricula ...*verify.Subject) error {
	known := append(contract.Names(now.Listing.Tools), names(now.Scenarios)...)
	for _, curriculum := range curricula {
		known = append(known, names(charterOf(curriculum))...)
	}
	for _, name := range s.Only {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no tool or scenario %q%s", name, spelling.Hint(name, known))
		}
	}
	return nil
}

func (v *review) toolCase(name string) *outcome.Case {
	c := &outcome.Case{Kind: outcome.Tool, Name: name, Status: outcome.Passed}
	works := func(t depth.Tool) bool { return t.Name == name && t.Status != depth.Untested }
	switch own := skillsByName(v.tools)[name]; {
	case slices.Contains(v.Skip, name):
		c.Status, v.outdated[c] = outcome.Skipped, true
	case v.depth == nil || !slices.ContainsFunc(v.depth.Tools, works):
		c.Status, c.Reasons = outcome.Untested, []string{v.advice(name)}
	case own != nil && !own.Covers:
		c.Status = outcome.Untested
		c.Reasons = []string{"it answers, but its saved calls do not pass: " + strings.Join(own.Reasons, "; ")}
	}
	return c
}

func (v *review) scenarioCase(id string) *outcome.Case {
	c := &outcome.Case{Kind: outcome.Scenario, Name: id, Status: outcome.Passed}
	if v.scenarios == nil {
		return c
	}
	for _, result := range v.scenarios.Coverage.Scenarios {
		if result.ID == id && result.Status != verify.ScenarioPassed {
			c.Status, c.Reasons, v.failsChecks[c] = outcome.Failed, result.Reasons, true
		}
	}
	return c
}

// advice says which line of the settings gets an untested tool tested, or left out.
func (v *review) advice(name string) string {
	tool := v.live[name]
	item := func(key string, isThere bool, value string) string {
		value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		if isThere {
			return fmt.Sprintf("`- %s` under `%s:`", value, key)
		}
		return fmt.Sprintf("`%s: [%s]`", key, value)
	}
	skip := item("skip", len(v.Skip) > 0, name)
	switch {
	case !tool.Exists():
		return "the server no longer lists it"
	case v.Server.Withholding(name, tool) != "":
		return fmt.Sprintf("it says that it reaches the outside world. To call it anyway, add `allow_tools: [%s]` under "+
			"`mcp:` in %s and run with --update; to leave it out, add %s", name, settingsPath(v.Dir), skip)
	case !slices.Contains(v.now.Tools.Target.ToolSubset, name):
		return fmt.Sprintf("it cannot be called as a plain tool. To leave it out, add %s to %s", skip, settingsPath(v.Dir))
	}
	var members []string
	for _, required := range tool.Get("inputSchema", "required").Items() {
		blank := map[string]string{"integer": "1", "number": "1", "boolean": "true", "array": "[]", "object": "{}"}
		value, isKnown := blank[tool.Get("inputSchema", "properties", required.Text(), "type").Text()]
		if !isKnown {
			value = `"…"`
		}
		members = append(members, fmt.Sprintf("%s: %s", jsondoc.Quote(required.Text()), value))
	}
	example := item("examples", len(v.Examples) > 0, name+" {"+strings.Join(members, ", ")+"}")
	return fmt.Sprintf("no call worked. Add %s to %s, with values that work, and run with --update; to leave it out, "+
		"add %s", example, settingsPath(v.Dir), skip)
}

func (v *review) readSkills() error {
	for _, listed := range listedByHash(v.evidence) {
		c := v.caseOf(listed)
		if c == nil {
			continue
		}
		skill, err := listed.Document.Load()
		if err != nil {
			return err
		}
		v.fixtureHash = skill.Get("evidence", "known_state", "fixture_hash").Text()
		for e := range trace.Of(skill) {
			if name := e.ToolCall.Get("name").Text(); name != "" && !slices.Contains(v.called[c], name) {
				v.called[c] = append(v.called[c], name)
			}
		}
	}
	return nil
}

func listedByHash(evidence *verify.Report) map[string]*verify.ListedSkill {
	skills := map[string]*verify.ListedSkill{}
	for _, subject := range evidence.Subjects {
		for _, skill := range subject.Skills {
			skills[skill.ContentHash] = skill
		}
	}
	return skills
}

// caseOf is nil for a skill that the run is not about.
func (v *review) caseOf(skill *verify.ListedSkill) *outcome.Case {
	if id := skill.Cell[scenario.Dimension]; id != "" {
		return v.find(outcome.Scenario, id)
	}
	return v.find(outcome.Tool, skill.Cell[coverage.DimensionTool])
}

func (v *review) find(kind, name string) *outcome.Case {
	if at := slices.IndexFunc(v.cases, func(c *outcome.Case) bool { return c.Kind == kind && c.Name == name }); at >= 0 {
		return v.cases[at]
	}
	return nil
}

func (v *review) notef(format string, args ...any) {
	v.run.Notes = append(v.run.Notes, fmt.Sprintf(format, args...))
}

func (v *review) finish() *outcome.Run {
	isAcceptable := true
	for _, c := range v.cases {
		if isAcceptable = isAcceptable && !v.failsChecks[c]; !v.outdated[c] || c.Status == outcome.Skipped {
			v.run.Cases = append(v.run.Cases, *c)
		}
	}
	switch v.run.Judge(); {
	case !isAcceptable:
		v.notef("--update accepts no failed scenario; mend the server or scenarios.yaml first")
	case v.run.Passed:
	case v.run.Action == outcome.Recorded:
		v.notef("the suite holds these bugs, so later runs list them and fail only on new ones")
	default:
		v.run.Accept = "supervisor test --update"
	}
	return v.run
}
