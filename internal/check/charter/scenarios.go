package charter

import (
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/schemas"
)

// HasScenarios reports whether the charter has scenarios. If it does, every cell has one.
func (c *Charter) HasScenarios() bool { return len(c.Scenarios) > 0 }

// Scenario returns the scenario of a cell, or nil if there is none.
func (c *Charter) Scenario(cell schemas.Cell) *scenario.Scenario {
	return c.scriptByID[cell[scenario.Dimension]]
}

func (c *Charter) compileScenarios(at string, findings *finding.List) bool {
	sound := true
	results := scenario.Results{Servers: c.Servers}
	if c.Target != nil {
		results.Server = c.Target.ServerID
	}
	c.scriptByID = map[string]*scenario.Scenario{}
	for n, source := range c.Scenarios {
		pointer := fmt.Sprintf("%s/scenarios/%d", at, n)
		if _, repeated := c.scriptByID[source.ID]; repeated {
			findings.Addf(finding.Repeat, pointer+"/id", "the scenario %q is repeated", source.ID)
			sound = false
		}
		compiled := scenario.Compile(source, results, pointer, findings)
		c.Scripts, c.scriptByID[source.ID] = append(c.Scripts, compiled), compiled
		sound = sound && compiled != nil
	}
	return sound
}

// checkScenarioCells reports whether every cell has a scenario, and every scenario a cell.
func (c *Charter) checkScenarioCells(at string, findings *finding.List) bool {
	if !c.HasScenarios() {
		return true
	}
	axis := slices.IndexFunc(c.ManifestationSpace, func(d schemas.Dimension) bool {
		return d.Dimension == scenario.Dimension
	})
	if axis < 0 {
		findings.Addf(finding.Scenario, at+"/manifestation_space",
			"the scenarios are in no cell; add the dimension %q, with their ids as its values", scenario.Dimension)
		return false
	}
	values, ids := c.ManifestationSpace[axis].Values, slices.Sorted(maps.Keys(c.scriptByID))
	for n, value := range values {
		if _, known := c.scriptByID[value]; !known {
			findings.Addf(finding.Scenario, fmt.Sprintf("%s/manifestation_space/%d/values/%d", at, axis, n),
				"there is no scenario %q%s", value, spelling.Hint(value, ids))
			return false
		}
	}
	sound, placed, hasCell := true, gate.Set{}, make([]bool, len(values))
	for cell := range c.Grid.Cells() {
		hasCell[c.Grid.Position(cell, axis)] = true
	}
	for n, value := range values {
		placed[value] = hasCell[n]
	}
	for n, source := range c.Scenarios {
		if !placed[source.ID] {
			findings.Addf(finding.Scenario, fmt.Sprintf("%s/scenarios/%d/id", at, n),
				"the scenario %q is in no cell, so it would never run; make it a value of the dimension %q "+
					"that is not excluded", source.ID, scenario.Dimension)
			sound = false
		}
	}
	return sound
}
