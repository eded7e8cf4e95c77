// Package expr compiles and runs a charter's gates, witnesses and rules and its scenarios' formulas, all in CEL.
//
// Every verifier must reach the same verdict, so an expression sees only hashed
// content, goes through a map in key order, and is bounded by cost and not by time.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"

	"github.com/supervisor/supervisor/internal/check/limits"
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return typedEnvironment(
		cel.Variable("skill", skillType),
		cel.Variable("edges", edgesType),
		cel.Variable("cell", cel.MapType(cel.StringType, cel.StringType)),
	)
})

// typedEnvironment has the functions of a formula, and the types whose members are known.
func typedEnvironment(options ...cel.EnvOption) (*cel.Env, error) {
	env, err := formulaEnvironment()
	if err != nil {
		return nil, err
	}
	return env.Extend(append(options, cel.CustomTypeProvider(provider{env.CELTypeProvider()}))...)
}

func commonOptions() []cel.EnvOption {
	return append(guardFunctions(),
		cel.CrossTypeNumericComparisons(true),
		cel.RegexProgramSizeLimit(limits.ExpressionPatternInstructions),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateDurationLiterals()),
	)
}

// An Expression is a condition on a skill and its cell. It is safe for concurrent use.
type Expression struct{ *program }

// Compile checks an expression's syntax and types. isDimension says which members cell has.
func Compile(source string, isDimension func(name string) bool) (*Expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	if _, err := checkCondition(env, source); err != nil {
		return nil, err
	}
	guarded, _ := env.Parse(source) // it has just compiled
	if err := errors.Join(guard(guarded.NativeRep(), isDimension), bound(guarded.NativeRep(), false)); err != nil {
		return nil, err
	}
	p, err := check(env, guarded)
	if err != nil {
		return nil, err
	}
	return &Expression{p}, nil
}

// checkCondition checks an expression as it was written, which must give true or false.
func checkCondition(env *cel.Env, source string) (*cel.Ast, error) {
	parsed, err := parse(env, source)
	if err != nil {
		return nil, err
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, explain(issues)
	}
	if result := checked.OutputType(); result != cel.BoolType && result != cel.DynType {
		return nil, fmt.Errorf("it gives a %s, and must give true or false", result)
	}
	return checked, nil
}

func explain(issues *cel.Issues) error {
	var faults []string
	for _, fault := range issues.Errors() {
		message := strings.TrimSuffix(fault.Message, " (in container '')")
		faults = append(faults, fmt.Sprintf("at %d:%d, %s", fault.Location.Line(), fault.Location.Column()+1, message))
	}
	return errors.New(strings.Join(faults, "; "))
}

// Holds evaluates the expression. An error means that it is neither true nor false.
func (e *Expression) Holds(s *Subject) (bool, error) {
	result, _, err := e.run(s.variables, s.costLimit)
	if errors.Is(err, errOverCost) {
		return false, fmt.Errorf("it is over the cost limit of %d for this skill", s.costLimit)
	}
	if err != nil {
		return false, err
	}
	return truthOf(result)
}
