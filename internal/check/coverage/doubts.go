package coverage

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/schemas"
)

const maxDoubts = 20

// Doubts lists what a sound charter says that its author is unlikely to have meant.
func Doubts(c *charter.Charter) (doubts []string) {
	doubt := func(format string, args ...any) { doubts = append(doubts, scrub.Messagef(format, args...)) }
	if c.Target == nil && slices.Contains(gate.All, c.GateOfRecord) && !slices.Contains(gate.General, c.GateOfRecord) {
		doubt("%s applies only to MCP calls, and the charter has no mcp_targets", c.GateOfRecord)
	}
	if c.Rubric.MinSkillNovelty > 0 && c.Rubric.RedactionProfile == schemas.ProfileFull {
		doubt("no skill can count, since min_skill_novelty cannot measure what the redaction_profile full leaves")
	}
	witnessed := slices.Sorted(maps.Keys(builtinWitnesses))
	excludedTools := gate.Set{}
	for _, partial := range c.ManifestationExcludes {
		if tool, named := partial[DimensionTool]; named && len(partial) == 1 {
			excludedTools[tool] = true
		}
	}
	for _, d := range c.ManifestationSpace {
		if len(doubts) >= maxDoubts || d.Witness != "" {
			continue
		}
		if meant, slipped := spelling.Slip(d.Dimension, witnessed); slipped {
			doubt("the dimension %q is only asserted; did you mean %q?", d.Dimension, meant)
		}
		known := builtinWitnesses[d.Dimension].values
		for _, value := range d.Values {
			switch {
			case len(doubts) >= maxDoubts:
			case known != nil && !slices.Contains(known, value):
				doubt("%s has the value %q, which no evidence can confirm%s", d.Dimension, value, spelling.Hint(value, known))
			case d.Dimension == DimensionTool && !c.Allows(value) && !excludedTools[value]:
				doubt("the tool %q is outside tool_subset, so its cells cannot be covered; "+
					"take it out of the tool dimension too", value)
			}
		}
	}
	return doubts
}
