package coverage

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/schemas"
)

// The dimensions that evidence can confirm without being told how.
const (
	DimensionBody     = "body"
	DimensionProfile  = "redaction_profile"
	DimensionTurns    = "turn_count"
	DimensionMutation = "state_mutation"
	DimensionTool     = "tool"
)

// The values of turn_count and state_mutation.
const (
	Single        = "single"
	Short         = "short"
	Long          = "long"
	Pure          = "pure"
	SideEffecting = "side_effecting"
)

// A builtinWitness confirms a dimension without an expression. It lists the values that it can confirm, and works
// out which of them a skill shows.
type builtinWitness struct {
	values []string
	shows  func(*work) (value, evidence string)
}

var builtinWitnesses = map[string]builtinWitness{
	DimensionBody: {
		[]string{string(schemas.BodySimulator), string(schemas.BodyBrowser), string(schemas.BodyHost)},
		func(s *work) (string, string) {
			return string(s.Body), fmt.Sprintf("manifest.body_choice is %q", s.Body)
		},
	},
	DimensionProfile: {
		// "secrets" is left out, since a charter stored under 0.1.0 could use it as a label of its own.
		[]string{string(schemas.ProfileNone), string(schemas.ProfilePII), string(schemas.ProfileFull)},
		func(s *work) (string, string) {
			return string(s.Profile), fmt.Sprintf("the skill's profile is %q", s.Profile)
		},
	},
	DimensionTurns: {
		[]string{Single, Short, Long},
		func(s *work) (string, string) {
			return turnClass(s.Turns), fmt.Sprintf(
				"the trace has %d user_message edge(s); single means 1, short 2 to 4, long 5 or more", s.Turns)
		},
	},
	DimensionMutation: {
		[]string{Pure, SideEffecting},
		func(s *work) (string, string) {
			if s.sideEffecting {
				return SideEffecting, "the trace has a call with a side effect"
			}
			return Pure, "the trace has no call with a side effect"
		},
	},
}

func turnClass(turns int) string {
	switch {
	case turns >= 5:
		return Long
	case turns >= 2:
		return Short
	case turns == 1:
		return Single
	}
	return ""
}

// Witnessed reports whether evidence confirms every value of a dimension. If not, the dimension is only asserted.
func Witnessed(c *charter.Charter, dimension schemas.Dimension) bool {
	if dimension.Witness != "" || dimension.Dimension == DimensionTool && c.Target != nil ||
		dimension.Dimension == scenario.Dimension && c.HasScenarios() {
		return true
	}
	known := builtinWitnesses[dimension.Dimension].values
	return !slices.ContainsFunc(dimension.Values, func(value string) bool { return !slices.Contains(known, value) })
}

// contradiction says how a skill's evidence contradicts the value of a dimension, or returns "". A value that a
// built-in witness knows is checked even if the dimension has other values, so that adding one cannot stop the check.
func contradiction(c *charter.Charter, dimension, value string, s *work, subject *expr.Subject) string {
	if own := c.Witnesses[dimension]; own != nil {
		if holds, err := own.Holds(subject); err != nil {
			return "its witness could not be evaluated: " + err.Error()
		} else if !holds {
			return "its witness is false"
		}
		return ""
	}
	if dimension == DimensionTool && c.Target != nil {
		if s.succeeded[value] {
			return ""
		}
		if why := s.discounted[value]; why != "" {
			return "the trace has no successful call to that tool: " + why
		}
		return "the trace has no successful call to that tool"
	}
	if witness := builtinWitnesses[dimension]; slices.Contains(witness.values, value) {
		if shown, evidence := witness.shows(s); shown != value {
			return evidence
		}
	}
	return ""
}
