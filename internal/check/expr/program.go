package expr

import (
	"errors"
	"math/bits"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// A program is a checked expression with its guards in place. It is safe for concurrent use.
type program struct {
	env     *cel.Env
	checked *cel.Ast

	mu sync.Mutex
	// plans are by their limit on CEL's cost. They share the weigher, so one runs at a time.
	plans   map[uint64]cel.Program
	weigher weigher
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
	if limits.Reached() {
		return nil, 0, limits.ErrReached
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.weigher = weigher{limit: roundedUp(limit)}
	planned, err := p.plan(p.weigher.limit)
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
	if p.plans[limit] == nil {
		p.plans[limit], err = p.env.Program(p.checked, cel.CostLimit(limit), cel.CostTracking(&p.weigher))
	}
	return p.plans[limit], err
}
