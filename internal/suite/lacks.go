package suite

import (
	"cmp"
	"context"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/teach/examiner"
	"github.com/supervisor/supervisor/schemas"
)

// findLacks lists what the server or the user's files have, and the evidence does not.
func (v *review) findLacks() {
	was, now := v.tools.Document.Charter, v.now.Tools
	for _, c := range v.cases {
		skipped := slices.IndexFunc(v.called[c], func(tool string) bool { return slices.Contains(v.Skip, tool) })
		switch {
		case c.Status == outcome.Skipped:
		case c.Kind == outcome.Scenario:
			if v.scenarios == nil || skillsByName(v.scenarios)[c.Name] == nil ||
				!scenarioOf(v.scenarios.Document.Charter, c.Name).Equal(scenarioOf(v.now.Scenarios, c.Name)) {
				v.outdated[c], v.failsChecks[c] = true, false // it is for tryScenarios
			}
		case !v.recorded[c.Name].Exists(),
			slices.Contains(now.Target.ToolSubset, c.Name) && !slices.Contains(was.Target.ToolSubset, c.Name):
			v.lack(c, "the tool %s", c.Name)
		case skipped >= 0:
			v.lack(c, "a test of %s that does not call %s, which is skipped", c.Name, v.called[c][skipped])
		default:
			for _, name := range newArguments("", v.recorded[c.Name].Get("inputSchema"), v.live[c.Name].Get("inputSchema")) {
				v.lack(nil, "the argument %s of %s", name, c.Name)
			}
		}
	}
	for _, example := range now.FixtureSeeds {
		if !slices.Contains(was.FixtureSeeds, example) && v.bearsOnRun(example) {
			v.lack(nil, "the example %s", example)
		}
	}
	if v.ErrorPattern != "" && was.Target.ErrorPattern != now.Target.ErrorPattern {
		v.lack(nil, "the error_pattern %s", v.ErrorPattern)
	}
	if v.scenarios != nil && len(v.Only) == 0 {
		for _, held := range v.scenarios.Document.Charter.Scenarios {
			if v.find(outcome.Scenario, held.ID) == nil {
				v.notef("the scenario %s is no longer in scenarios.yaml, and was not run; --update drops it", held.ID)
			}
		}
	}
}

// bearsOnRun is false for an example of a tool that the run is not about.
func (v *review) bearsOnRun(example string) bool {
	tool := exampleTool().FindStringSubmatch(example)
	return tool == nil || v.isDue(tool[1])
}

var exampleTool = lazy.Regexp(`^\s*([^\s={]+?):?\s*\{`)

// lack records something that the suite lacks. If that is a whole case, it is not replayed.
func (v *review) lack(whole *outcome.Case, format string, args ...any) {
	if v.run.Lacks = append(v.run.Lacks, scrub.Messagef(format, args...)); whole != nil {
		v.outdated[whole], v.failsChecks[whole] = true, false
	}
}

// tryScenarios runs the scenarios that are new or edited. One that passes is a lack, and any other has failed.
func (v *review) tryScenarios(ctx context.Context) error {
	isNew := func(id string) bool { return v.outdated[v.find(outcome.Scenario, id)] }
	if !slices.ContainsFunc(names(v.now.Scenarios), isNew) {
		return nil
	}
	server := &mcp.Body{Server: v.Server, Charter: v.now.Scenarios}
	live, err := server.Describe(ctx)
	if err != nil {
		return err
	}
	findings := v.now.Scenarios.Origin.Findings()
	for n := range v.now.Scenarios.Scripts {
		examiner.Vet(v.now.Scenarios, n, live, true, findings)
	}
	var l *lesson
	misfit := discover.ScenarioFile{}.Locate(findings.Err())
	if misfit == nil {
		l, err = v.teach(ctx, v.now.Scenarios, server, &teach.Focus{
			Teaches: func(cell schemas.Cell) bool { return isNew(nameOf(cell)) },
			Hunts:   func(schemas.Cell) bool { return false },
		})
		if err != nil {
			return err
		}
	}
	for _, id := range names(v.now.Scenarios) {
		if !isNew(id) {
			continue
		}
		c, reason := v.find(outcome.Scenario, id), ""
		if misfit != nil {
			reason = "it was not run, since a scenario's calls do not fit the server: " + misfit.Error()
		} else if made := skillsByName(l.curriculum)[id]; made != nil && made.Covers {
			v.lack(nil, "the scenario %s, as it is now written; it was run, and its checks hold", id)
			continue
		} else {
			reason = cmp.Or(l.failures[id], "it may not be called")
		}
		c.Status, c.Reasons, v.outdated[c], v.failsChecks[c] = outcome.Failed, []string{reason}, false, true
	}
	return nil
}

// newArguments names the properties, at any depth, that only the second of two schemas has.
func newArguments(prefix string, was, now jsondoc.Value) (names []string) {
	for key, inner := range now.Members() {
		switch keyword := key.Text(); keyword {
		case "properties":
			for name, property := range inner.Members() {
				if before := was.Get(keyword, name.Text()); before.Exists() {
					names = append(names, newArguments(prefix+name.Text()+".", before, property)...)
				} else {
					names = append(names, prefix+name.Text())
				}
			}
		case "$defs", "definitions":
			for name, definition := range inner.Members() {
				names = append(names, newArguments(name.Text()+".", was.Get(keyword, name.Text()), definition)...)
			}
		case "anyOf", "oneOf", "allOf":
			for n, branch := range inner.Items() {
				names = append(names, newArguments(prefix, was.Get(keyword).Item(n), branch)...)
			}
		case "items", "additionalProperties":
			names = append(names, newArguments(prefix, was.Get(keyword), inner)...)
		}
	}
	return names
}
