package bug

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// Stated returns the bug that a skill's evidence.bug states, or says why its edges do not show that.
func Stated(skill jsondoc.Value) (Bug, error) {
	var stated schemas.StatedBug
	if err := jsondoc.Decode(skill.Get("evidence", "bug"), &stated); err != nil {
		return Bug{}, fmt.Errorf("evidence.bug is malformed: %w", err)
	}
	shown, err := Shown(skill)
	if err != nil {
		return Bug{}, err
	}
	for _, b := range shown {
		if string(b.Kind) == stated.Kind && b.Tool == stated.Tool && slices.Equal(b.Edges, stated.Edges) {
			return b, nil
		}
	}
	return Bug{}, errors.New(scrub.Messagef("its edges %v do not show a bug of the kind %q in %q",
		stated.Edges, stated.Kind, stated.Tool))
}

// Shown returns the bugs that a skill can be evidence of, or says why it can be evidence of none. The producer chooses
// the error pattern, and could turn any success into a refusal with it, so a bug must show under the default one too.
func Shown(skill jsondoc.Value) ([]Bug, error) {
	s, err := sessionOf(skill)
	if err != nil {
		return nil, err
	}
	bugs := Find(s)
	if s.Errors.String() == contract.DefaultErrorPattern {
		return bugs, nil
	}
	s.Errors = contract.DefaultErrors()
	byDefault := Find(s)
	return slices.DeleteFunc(byDefault, func(b Bug) bool {
		return !slices.ContainsFunc(bugs, func(own Bug) bool {
			return own.Kind == b.Kind && own.Tool == b.Tool && slices.Equal(own.Edges, b.Edges)
		})
	}), nil
}

// ErrorsOf returns the pattern by which a skill's producer told failures.
func ErrorsOf(skill jsondoc.Value) (*regexp.Regexp, error) {
	return contract.CompileErrorPattern(cmp.Or(skill.Get("evidence", "error_pattern").Text(), result.UsualPattern))
}

func sessionOf(skill jsondoc.Value) (s Session, err error) {
	evidence := skill.Get("evidence")
	if !slices.ContainsFunc([]string{"scratch", "fixture", "reset"}, evidence.Get("known_state", "by").Is) {
		return s, errors.New("its calls did not begin from a known state")
	}
	cell := evidence.Get("manifestation")
	if cell.Exists() && (cell.Len() != 1 || !cell.Get("tool").Equal(evidence.Get("bug", "tool"))) {
		return s, errors.New("its manifestation names something other than the bug's tool")
	}
	if skill.Get("proof", "redaction_result", "profile").Is(string(schemas.ProfileFull)) {
		return s, errors.New("the full profile leaves nothing of its calls")
	}
	s.Tools, err = contract.Tools(evidence.Get("mcp", "tools"))
	if err != nil || !evidence.Get("mcp", "server_fingerprint").Is(contract.Hash(s.Tools)) {
		return s, errors.New("it does not hold the tools of its server_fingerprint")
	}
	if s.Errors, err = ErrorsOf(skill); err != nil {
		return s, fmt.Errorf("its error_pattern cannot be used: %w", err)
	}
	for e := range trace.Of(skill) {
		if !e.IsCall() && !e.Kind.Is(trace.ToolCall) {
			continue
		}
		name := e.ToolCall.Get("name").Text()
		switch {
		// A call of another kind would go unjudged, and its effect be laid to its neighbour.
		case !e.Kind.Is(trace.ToolCall), !s.Tools[name].Exists(),
			!e.ToolID.Is(evidence.Get("mcp", "server_id").Text() + "." + name):
			return s, fmt.Errorf("edge %d calls no tool of its server", e.Position)
		case !e.Arguments().Exists() || !e.Observation.Exists():
			return s, fmt.Errorf("edge %d lacks its arguments or its answer", e.Position)
		case !e.Outcome.Is(trace.Breakdown) && !e.Outcome.Is(contract.Outcome(e.Observation)):
			return s, fmt.Errorf("edge %d states another outcome than its observation shows", e.Position)
		case e.ArgsHash.Exists() && !e.Arguments().Hash().IsStatedBy(e.ArgsHash),
			e.ResultHash.Exists() && !e.ObservationHash().IsStatedBy(e.ResultHash),
			e.StateHash.Exists() && !e.ObservationHash().IsStatedBy(e.StateHash):
			return s, fmt.Errorf("edge %d does not have the hashes that it states", e.Position)
		}
	}
	s.Calls = CallsOf(skill)
	return s, nil
}
