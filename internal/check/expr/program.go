package expr

import (
	"errors"
	"math/bits"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// A program is a checked expression with its guards in place. It is safe for concurrent use.
type program struct {
	env     *cel.Env
	checked *cel.Ast

	mu sync.Mutex
	// plans are by their limit on CEL's cost.
	plans map[uint64]cel.Program
}

// check makes a program of a parsed expression whose guards are in place.
func check(env *cel.Env, guarded *cel.Ast) (*program, error) {
	checked, issues := env.Check(guarded)
	if issues.Err() != nil {
		return nil, explain(issues)
	}
	return &program{env: env, checked: checked, plans: map[uint64]cel.Program{}}, nil
}

var errOverCost = errors.New("it is over the limit on CEL's cost")

// run evaluates the program, up to a limit on CEL's cost, and returns that cost too.
func (p *program) run(variables map[string]any, limit uint64) (ref.Val, uint64, error) {
	planned, err := p.plan(roundedUp(limit))
	if err != nil {
		return nil, 0, err
	}
	result, details, err := planned.Eval(variables)
	var spent uint64
	if tracked := details.ActualCost(); tracked != nil {
		spent = *tracked
	}
	var cancelled interpreter.EvalCancelledError
	if spent > limit || errors.As(err, &cancelled) && cancelled.Cause == interpreter.CostLimitExceeded {
		return nil, spent, errOverCost
	}
	return result, spent, err
}

// roundedUp adds at most an eighth to a limit, so that skills of about one size share a plan. CEL fixes the limit in
// the plan, and planning takes longer than most runs.
func roundedUp(limit uint64) uint64 {
	const bitsKept = 4
	return limit | (1<<max(bits.Len64(limit)-bitsKept, 0) - 1)
}

func (p *program) plan(limit uint64) (_ cel.Program, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.plans[limit] == nil {
		p.plans[limit], err = p.env.Program(p.checked, cel.CostLimit(limit), cel.CostTracking(&weigher{limit}))
	}
	return p.plans[limit], err
}
