package expr

import (
	"errors"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/supervisor/supervisor/internal/check/cost"
)

// A program is a checked expression with its guards in place. It is safe for concurrent use.
type program struct {
	env     *cel.Env
	checked *cel.Ast
	counts
	// steps is the price of a run, without the turns of its loops.
	steps int

	mu sync.Mutex
	// plans are by their limit on CEL's cost. They share the weigher, so one runs at a time.
	plans   map[uint64]cel.Program
	weigher weigher
}

// counts are of a program's nodes.
type counts struct {
	nodes, indexes int
	// keys counts those that look up or store a key which is computed, and so may be long.
	keys int
	// sums counts those that may join lists. CEL copies neither, so reaching an item may go through them all.
	sums int
}

// check makes a program of a parsed expression whose guards are in place.
func check(env *cel.Env, guarded *cel.Ast) (*program, error) {
	checked, issues := env.Check(guarded)
	if issues.Err() != nil {
		return nil, explain(issues)
	}
	p := &program{env: env, checked: checked, plans: map[uint64]cel.Program{}}
	p.steps = stepsPerRun + stepsToRun(checked.NativeRep().Expr())
	ast.PostOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		name, operands := e.AsCall().FunctionName(), e.AsCall().Args()
		isIndex := name == operators.Index || name == operators.OptIndex
		if p.nodes++; hasComputedKey(e) || isIndex && operands[1].Kind() != ast.LiteralKind {
			p.keys += max(1, e.AsMap().Size())
		}
		if isIndex || name == "first" || name == "last" {
			p.indexes++
		} else if name == operators.Add && !slices.ContainsFunc(operands, isNeverJoined) {
			p.sums++
		}
	}))
	return p, nil
}

// isNeverJoined reports whether an operand is a literal, or the result that a macro appends to in place.
func isNeverJoined(e ast.Expr) bool {
	return e.Kind() == ast.LiteralKind || strings.HasPrefix(e.AsIdent(), "@")
}

var errOverCost = errors.New("it is over the limit on CEL's cost")

// run evaluates the program, up to a limit on CEL's cost, and returns that cost too.
func (p *program) run(variables map[string]any, limit uint64, a *cost.Allowance) (ref.Val, uint64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !a.Spend(p.steps) {
		return nil, 0, cost.ErrExhausted
	}
	stop := roundedUp(limit)
	planned, err := p.plan(stop, a)
	if err != nil {
		return nil, 0, err
	}
	// The limit has grown by at least costPerByte for each byte that was given.
	longest := int(max(limit, baseCost)-baseCost) / costPerByte
	p.weigher = weigher{limit: stop, allowance: a, counts: p.counts, longest: longest}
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

func (p *program) plan(limit uint64, a *cost.Allowance) (planned cel.Program, err error) {
	const perPlan, perNode = 3000, 300
	if planned = p.plans[limit]; planned != nil {
		return planned, nil
	} else if !a.Spend(perPlan + perNode*p.nodes) {
		return nil, cost.ErrExhausted
	}
	p.plans[limit], err = p.env.Program(p.checked, cel.CostLimit(limit), cel.CostTracking(&p.weigher))
	return p.plans[limit], err
}
