package suite

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/suite/outcome"
)

// findLacks lists what the server or the user's files have, and the evidence does not.
func (v *review) findLacks() {
	was, now := v.tools.Document.Charter, v.now.Tools
	for _, c := range v.cases {
		skipped := slices.IndexFunc(v.called[c], func(tool string) bool { return slices.Contains(v.Skip, tool) })
		switch {
		case c.Status == outcome.Skipped:
		case c.Kind == outcome.Scenario:
			v.findScenarioLack(c)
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

func (v *review) findScenarioLack(c *outcome.Case) {
	if v.scenarios == nil || skillsByName(v.scenarios)[c.Name] == nil {
		v.lack(c, "the scenario %s", c.Name)
	} else if !scenarioOf(v.scenarios.Document.Charter, c.Name).Equal(scenarioOf(v.now.Scenarios, c.Name)) {
		v.lack(c, "the scenario %s, as it is now written", c.Name)
	}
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
