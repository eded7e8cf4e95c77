package contract

import (
	"regexp"
	"regexp/syntax"

	backtracking "github.com/dlclark/regexp2/v2/syntax"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/check/cost"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Checking one skill may take baseSteps, plus stepsPerByte for each byte that has been checked.
const (
	baseSteps    = 1_000_000
	stepsPerByte = 16
	bytesPerStep = 64
	// maxStepsPerValue bounds memory, since the validator keeps the error of every branch that it tries on a value.
	maxStepsPerValue = 10_000_000
	// Patterns that RE2 cannot match have a count of their own, which grows with the steps that were earned.
	baseBacktracking, backtrackingPerStep = 50_000_000, 4
)

// What those steps cost the submission. Many on one value cost more, since each may keep an error.
const (
	sharedPerStep, sharedPerBacktrack = 100, 5
	manySteps, sharedPerKeptStep      = 200_000, 100
	sharedPerNumber                   = 600
)

// An allowance is one skill's. What it spends is also charged to that of the submission.
type allowance struct {
	submission    *cost.Allowance
	earned, spent int
	backtracked   int
	// toll multiplies the cost of each step in the value being checked. Deep values cost more, since the validator
	// copies the path into each error.
	toll int
	// walked counts the steps spent on the value being checked.
	walked int
}

// An exhaustion is the value of the panic that stops the validator when the allowance is used up.
type exhaustion string

func (a *allowance) earn(v jsondoc.Value) { a.earned += stepsPerByte * len(v.Canonical()) }

func (a *allowance) spend(steps int) {
	a.spendOwn(steps)
	a.share(steps * sharedPerStep)
}

func (a *allowance) spendOwn(steps int) {
	if a.spent += steps; a.spent > baseSteps+a.earned {
		panic(exhaustion("the recorded schemas are over the limit on validation steps"))
	}
}

func (a *allowance) share(steps int) {
	if !a.submission.Spend(steps) {
		panic(exhaustion(cost.ErrExhausted.Error()))
	}
}

func (a *allowance) walk(steps int) {
	if a.spend(steps * a.toll); a.walked > manySteps {
		a.share(steps * a.toll * sharedPerKeptStep)
	}
	if a.walked += steps * a.toll; a.walked > maxStepsPerValue {
		panic(exhaustion("a recorded schema is over the limit of 10 million validation steps for one value"))
	}
}

// compilePattern compiles a schema's pattern with RE2, which runs in linear time, where it can. Lookaround and
// back-references go to a backtracking engine.
func (s *schema) compilePattern(pattern string) (jsonschema.Regexp, error) {
	if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		if size := cost.UnrolledSize(tree); size <= maxUnrolledSize {
			linear, err := regexp.Compile(pattern)
			return linearPattern{linear, s, max(len(pattern), size/2)}, err
		}
	}
	tree, err := backtracking.Parse(pattern, backtracking.ParseOptions{RegexOptions: backtracking.ECMAScript})
	if err != nil {
		return nil, err
	}
	return backtrackingPattern{pattern, tree.Root, s}, nil
}

// maxUnrolledSize is the largest pattern given to RE2, which expands a repeat such as a{1000} into copies. Larger
// patterns go to the backtracking engine, which counts repeats instead.
const maxUnrolledSize = 5000

type linearPattern struct {
	*regexp.Regexp
	owner       *schema
	costPerByte int
}

func (p linearPattern) MatchString(text string) bool {
	a := p.owner.allowance
	a.spendOwn(1 + len(text)*p.costPerByte/bytesPerStep)
	matched := a.submission.Matches(p.Regexp, text)
	a.share(sharedPerStep)
	return matched
}

type backtrackingPattern struct {
	source string
	root   *backtracking.RegexNode
	owner  *schema
}

func (p backtrackingPattern) String() string { return p.source }

func (p backtrackingPattern) MatchString(text string) bool {
	return matchByBacktracking(p.root, text, p.owner.allowance.backtrack)
}

func (a *allowance) backtrack(steps int) {
	if a.backtracked += steps; a.backtracked > baseBacktracking+backtrackingPerStep*a.earned {
		panic(exhaustion("a recorded pattern is over the limit on backtracking steps"))
	}
	a.share(steps * sharedPerBacktrack)
}
