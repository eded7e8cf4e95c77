package coverage

import (
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/charter"
	"github.com/supervisor/supervisor/internal/gate"
	"github.com/supervisor/supervisor/schemas"
)

// InferCell completes a partial cell with the values that a skill's evidence leaves no doubt about.
func InferCell(c *charter.Charter, s *gate.Skill, given schemas.Cell) (schemas.Cell, error) {
	cell := schemas.Cell{}
	maps.Copy(cell, given)
	for _, dimension := range c.ManifestationSpace {
		if _, known := cell[dimension.Dimension]; known {
			continue
		}
		possible := slices.DeleteFunc(slices.Clone(dimension.Values), func(value string) bool {
			return contradiction(c, dimension.Dimension, value, s) != ""
		})
		if len(possible) != 1 {
			return nil, fmt.Errorf("its evidence fits %d values of the dimension %q", len(possible), dimension.Dimension)
		}
		cell[dimension.Dimension] = possible[0]
	}
	return cell, nil
}
