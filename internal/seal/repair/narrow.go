package repair

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/schemas"
)

// Narrow returns a charter as indented JSON, with only the given cells and with the further changes made.
// Values and scenarios that none of the cells has are dropped, and exclusions remove the rest.
func Narrow(c *charter.Charter, cells []schemas.Cell, further jsondoc.Changes) ([]byte, error) {
	used := map[[2]string]bool{}
	for _, cell := range cells {
		for dimension, value := range cell {
			used[[2]string{dimension, value}] = true
		}
	}
	var axes []grid.Axis
	space := slices.Clone(c.ManifestationSpace)
	for n, d := range space {
		space[n].Values = slices.DeleteFunc(slices.Clone(d.Values), func(value string) bool {
			return !used[[2]string{d.Dimension, value}]
		})
		axes = append(axes, grid.Axis{Name: d.Dimension, Values: space[n].Values})
	}
	narrower, _ := grid.New(axes) // it is no larger than the charter's
	unwanted := map[int]bool{}
	for number := range narrower.Cells() {
		unwanted[number] = true
	}
	for _, cell := range cells {
		number, err := narrower.Find(cell)
		if err != nil {
			return nil, err
		}
		delete(unwanted, number)
	}
	// All that is encoded here was decoded from JSON.
	changes := jsondoc.Changes{"manifestation_excludes": nil}
	changes["manifestation_space"], _ = json.Marshal(space)
	if len(unwanted) > 0 {
		changes["manifestation_excludes"], _ = json.Marshal(exclusions(narrower, unwanted))
	}
	if c.HasScenarios() {
		var kept []json.RawMessage
		for _, s := range c.Source.Get("scenarios").Items() {
			if used[[2]string{scenario.Dimension, s.Get("id").Text()}] {
				kept = append(kept, s.Raw())
			}
		}
		changes["scenarios"], _ = json.Marshal(kept)
	}
	maps.Copy(changes, further)
	return indented(changes.ApplyTo(c.Source))
}
