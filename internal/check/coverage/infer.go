package coverage

import (
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/schemas"
)

// InferCell completes a partial cell with the values that a skill's evidence leaves no doubt about.
func InferCell(c *charter.Charter, skill jsondoc.Value, given schemas.Cell) (schemas.Cell, error) {
	lead, cell := gate.Examine(skill), schemas.Cell{}
	maps.Copy(cell, given)
	if _, known := cell[scenario.Dimension]; !known && c.HasScenarios() {
		possible := slices.DeleteFunc(slices.Clone(c.Scripts), func(s *scenario.Scenario) bool {
			return s.Audit(skill).Departs
		})
		if len(possible) != 1 {
			return nil, fmt.Errorf("its evidence is a run of %d of the charter's scenarios", len(possible))
		}
		cell[scenario.Dimension] = possible[0].ID
	}
	if script := c.Scenario(cell); script != nil {
		lead, skill = leadsPart(lead, skill, script.Audit(skill))
	}
	s := readWork(c, lead, skill)
	subject := expr.NewSubject(skill, cell) // it shares the map, so it sees each value that is inferred
	for _, dimension := range c.ManifestationSpace {
		if _, known := cell[dimension.Dimension]; known {
			continue
		}
		possible := slices.DeleteFunc(slices.Clone(dimension.Values), func(value string) bool {
			cell[dimension.Dimension] = value
			return contradiction(c, dimension.Dimension, value, s, subject) != ""
		})
		if len(possible) != 1 {
			return nil, fmt.Errorf("its evidence fits %d values of the dimension %q", len(possible), dimension.Dimension)
		}
		cell[dimension.Dimension] = possible[0]
	}
	return cell, nil
}
