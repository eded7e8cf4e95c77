package coverage

import (
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// A work is a skill together with which of its calls succeeded, as the charter's error_pattern decides.
type work struct {
	*gate.Skill
	// succeeded holds the tools with a successful call that is no probe.
	succeeded     gate.Set
	sideEffecting bool
	// discounted says, for a tool, why a call that the server did not mark as an error is not counted.
	discounted map[string]string
	// answers are by edge, and nil unless the charter has a server.
	answers []jsondoc.Value
}

func readWork(c *charter.Charter, s *gate.Skill, document jsondoc.Value) *work {
	w := &work{Skill: s, succeeded: gate.Set{}, sideEffecting: s.Acted, discounted: map[string]string{}}
	if c.Target != nil {
		for e := range trace.Of(document) {
			w.answers = append(w.answers, e.Observation)
		}
	}
	for _, call := range s.Answered {
		switch pattern := c.Servers.ErrorsOf(call.Tool); {
		case pattern != nil && !w.answers[call.Edge].Exists():
			w.discounted[call.Tool] = "redaction removed the result, so error_pattern cannot be tried on it"
		case pattern != nil && contract.Failed(w.answers[call.Edge], pattern):
			w.discounted[call.Tool] = "the result matches error_pattern"
			continue
		case call.Probe:
			w.discounted[call.Tool] = "a probe does not count"
		case call.Sound:
			w.succeeded[call.Tool] = true
		}
		w.sideEffecting = w.sideEffecting || call.Writes
	}
	return w
}
