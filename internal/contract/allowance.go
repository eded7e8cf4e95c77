package contract

import (
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/jsondoc"
)

// A skill may spend baseSteps on its schemas, and stepsPerByte for each byte that it has checked.
const (
	baseSteps    = 1_000_000
	stepsPerByte = 16
	bytesPerStep = 64
	// backtrackingTime is for all of a skill's patterns that RE2 cannot match.
	backtrackingTime = 2 * time.Second
)

type allowance struct {
	earned, spent int
	backtracked   time.Duration
}

// An exhaustion is the panic by which a spent allowance stops the validator.
type exhaustion string

func (a *allowance) earn(v jsondoc.Value) { a.earned += stepsPerByte * len(v.Canonical()) }

func (a *allowance) spend(steps int) {
	if a.spent += steps; a.spent > baseSteps+a.earned {
		panic(exhaustion("the recorded schemas are over the limit on validation steps"))
	}
}

// compilePattern prefers RE2, which runs in linear time. Lookaround and back-references need a backtracking engine.
func (s *schema) compilePattern(pattern string) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linearPattern{linear, s}, nil
	}
	backtracking, err := regexp2.Compile(pattern, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	backtracking.MatchTimeout = backtrackingTime
	return backtrackingPattern{backtracking, s}, nil
}

type linearPattern struct {
	*regexp.Regexp
	owner *schema
}

func (p linearPattern) MatchString(text string) bool {
	p.owner.allowance.spend(1 + len(text)*len(p.String())/bytesPerStep)
	return p.Regexp.MatchString(text)
}

type backtrackingPattern struct {
	*regexp2.Regexp
	owner *schema
}

func (p backtrackingPattern) MatchString(text string) bool {
	a, start := p.owner.allowance, time.Now()
	if a.backtracked <= backtrackingTime {
		matched, err := p.Regexp.MatchString(text)
		if a.backtracked += time.Since(start); err == nil {
			return matched
		}
	}
	panic(exhaustion("a recorded pattern is over the limit of 2 s for backtracking"))
}
