package coverage

import (
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/internal/check/trace"
)

const maxDoubts = 20

// Doubts lists what a sound charter says that its author is unlikely to have meant.
func Doubts(c *charter.Charter) (doubts []string) {
	doubt := func(format string, args ...any) { doubts = append(doubts, scrub.Messagef(format, args...)) }
	if c.Target == nil && slices.Contains(gate.All, c.GateOfRecord) && !slices.Contains(gate.General, c.GateOfRecord) {
		doubt("%s applies only to MCP calls, and the charter has no mcp_targets", c.GateOfRecord)
	}
	doubts = append(doubts, IdleBans(c)...)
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

// IdleBans describes each of a charter's forbidden capabilities that no call can match.
func IdleBans(c *charter.Charter) (doubts []string) {
	for _, name := range c.Rubric.ForbiddenCapabilities {
		if len(doubts) == maxDoubts {
			break
		}
		if why := whyIdle(c, name); why != "" {
			doubts = append(doubts, scrub.Messagef("the forbidden capability %q can match nothing: %s", name, why))
		}
	}
	return doubts
}

// knownCapabilities are those that the built-in bodies and the recorders of transcripts write, or that take them in.
var knownCapabilities = []string{
	trace.Ambient, trace.MemoryWrite, trace.Browser, trace.WholeMachine, trace.FileRead, trace.FileWrite, trace.Shell,
	"&net.http", "&agent.spawn",
}

func whyIdle(c *charter.Charter, name string) string {
	plain := trace.Plain(name)
	server, isMCP := strings.CutPrefix(strings.TrimPrefix(name, "&"), "mcp.")
	family := slices.DeleteFunc(slices.Clone(knownCapabilities), func(known string) bool {
		return !strings.HasPrefix(known, strings.TrimRight(plain, ".*")+".")
	})
	switch {
	case slices.Contains(knownCapabilities, name):
		return ""
	case len(family) > 0:
		return "names are compared whole, with no wildcard; list " + strings.Join(family, ", ")
	case plain == "" || strings.ContainsAny(name, "*?") || strings.HasSuffix(name, ".") || plain == "&mcp":
		return "names are compared whole, with no wildcard"
	case isMCP && c.Target != nil && !strings.HasPrefix(server+".", c.Target.ServerID+"."):
		return scrub.Messagef("the charter's server is %q", c.Target.ServerID)
	case isMCP:
		return ""
	}
	if meant, slipped := spelling.Slip(plain, knownCapabilities); slipped {
		plain = meant
	}
	if plain != name {
		return scrub.Messagef("did you mean %q?", plain)
	}
	return ""
}
