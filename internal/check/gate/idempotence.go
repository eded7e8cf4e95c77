package gate

import (
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// idempotence checks that some tools answer alike when they are asked alike.
type idempotence struct {
	Result
	skill *Facts
	tools Set
	// answers holds what those tools have returned since the last write.
	answers map[question]answer
}

type question struct {
	tool      string
	arguments jsondoc.Digest
}

type answer struct {
	edge   int
	result jsondoc.Digest
}

func newIdempotence(skill *Facts) *idempotence {
	return &idempotence{passing(ToolIdempotence), skill, Set{}, map[question]answer{}}
}

func (g *idempotence) see(e *trace.Edge, name string, wrote bool) {
	if !g.tools[name] {
		if wrote {
			g.forgetAnswers()
		}
		return
	}
	asked, got := question{name, g.skill.identity(e.Arguments(), e.Arguments().Hash())},
		answer{e.Position, g.skill.identity(e.Observation, e.ObservationHash())}
	switch earlier, repeated := g.answers[asked]; {
	case !repeated:
	case g.skill.Profile == schemas.ProfileFull,
		earlier.result != got.result && !e.ArgsHash.Exists() && scrub.HoldsMarker(e.Arguments()):
		g.doubt(e.Pointer(), "redaction hides whether edges %d and %d asked %q the same", earlier.edge, e.Position, name)
	case earlier.result != got.result:
		g.fail(e.Pointer(),
			"edges %d and %d called the idempotent tool %q alike, with no write between, and got different results",
			earlier.edge, e.Position, name)
	}
	if wrote {
		g.forgetAnswers()
	}
	g.answers[asked] = got
}

// forgetAnswers empties answers. It makes a new map, since clear takes time in proportion to a map's largest size.
func (g *idempotence) forgetAnswers() {
	if len(g.answers) > 0 {
		g.answers = map[question]answer{}
	}
}
