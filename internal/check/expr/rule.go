package expr

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

// The variables of a rule.
const (
	varCall   = "call"
	varBefore = "before"
	varUsers  = "users"
	varParams = "params"
)

// matchCached stands in for matches, which would compile its pattern again for each call of each conversation.
const matchCached = "@matches"

// paramsEnvironment has what is the same for all of a conversation's calls.
var paramsEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return typedEnvironment(append(sieveFunctions(),
		cel.EnableMacroCallTracking(), // so that a part of an expression can be written out again
		cel.Macros(latestMacro),
		cel.Variable(varParams, openType),
		cel.Function(matchCached, cel.Overload(matchCached, []*cel.Type{Text, Text}, Bool, cel.BinaryBinding(match))),
	)...)
})

var ruleEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	env, err := paramsEnvironment()
	if err != nil {
		return nil, err
	}
	return env.Extend(cel.Variable(varCall, callType), cel.Variable(varBefore, cel.ListType(callType)),
		cel.Variable(varUsers, cel.ListType(Text)))
})

// A Condition is one of a rule's expressions. It is safe for concurrent use.
type Condition struct {
	*program
	sieves []*sieve
	// toolOperands are what it compares a call's tool with.
	toolOperands []ast.Expr
}

// CompileRule checks the syntax, names and types of a rule's expression. params lists the members that params has.
func CompileRule(source string, params []string) (*Condition, error) {
	if len(source) > limits.ExpressionBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes", limits.ExpressionBytes)
	}
	env, err := ruleEnvironment()
	if err != nil {
		return nil, err
	}
	plain, err := checkCondition(env, source)
	if err != nil {
		return nil, withMemberHint(err)
	}
	if err := checkNames(plain.NativeRep(), params); err != nil {
		return nil, err
	}
	guarded, _ := env.Parse(source) // it has just compiled
	c := &Condition{sieves: addSieves(guarded.NativeRep()), toolOperands: toolOperands(plain.NativeRep())}
	c.program, err = ruleProgram(env, guarded)
	return c, err
}

var undefinedField = lazy.Regexp(`undefined field '(\w+)'`)

func withMemberHint(err error) error {
	found := undefinedField().FindStringSubmatch(err.Error())
	if found == nil {
		return err
	}
	members := slices.Sorted(maps.Keys(fields[callType.TypeName()]))
	if hint := spelling.Hint(found[1], members); hint != "" {
		return fmt.Errorf("%w%s", err, hint)
	}
	return fmt.Errorf("%w; a call has %q", err, members)
}

// checkNames refuses a parameter that is not given, and a loop's variable that hides another name.
func checkNames(tree *ast.AST, params []string) (err error) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if member := e.AsSelect(); e.Kind() == ast.SelectKind && member.Operand().AsIdent() == varParams &&
			!member.IsTestOnly() && !slices.Contains(params, member.FieldName()) {
			err = fmt.Errorf("the rule's with has no %q%s", member.FieldName(), spelling.Hint(member.FieldName(), params))
		}
		taken := []string{varCall, varBefore, varUsers, varParams, "regex", "strings", "optional"}
		if e.Kind() == ast.ComprehensionKind && slices.Contains(taken, e.AsComprehension().IterVar()) {
			err = fmt.Errorf("a loop's variable may not be named %s", e.AsComprehension().IterVar())
		}
	}))
	return err
}

func ruleProgram(env *cel.Env, parsed *cel.Ast) (*program, error) {
	tree := parsed.NativeRep()
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.AsCall().FunctionName() == overloads.Matches {
			e.SetKindCase(ast.NewExprFactory().NewCall(e.ID(), matchCached, operandsOf(e)...))
		}
	}))
	if err := errors.Join(guard(tree, func(string) bool { return true }), bound(tree, false)); err != nil {
		return nil, err
	}
	return check(env, parsed)
}

// operandsOf returns a call's target, if it has one, and its arguments.
func operandsOf(e ast.Expr) []ast.Expr {
	call := e.AsCall()
	if call.IsMemberFunction() {
		return append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return call.Args()
}

var patterns lazy.Cache[string, *regexp.Regexp]

func match(text, pattern ref.Val) ref.Val {
	compiled, err := patterns.Get(textOf(pattern), func() (*regexp.Regexp, error) {
		if _, err := patternSize(types.String(textOf(pattern))); err != nil {
			return nil, err
		}
		return regexp.Compile(textOf(pattern))
	})
	if err != nil {
		return types.WrapErr(err)
	}
	return types.Bool(limits.Match(compiled, textOf(text)))
}
