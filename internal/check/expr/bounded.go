package expr

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// Some extension functions take time or memory in proportion to the product of their operands' sizes, and CEL
// charges only afterwards. So they are called as @bounded(name, [operands]), which first refuses too much work.
const (
	bounded     = "@bounded"
	maxWork     = 1 << 27
	workPerCost = 16
)

var multiplying = []string{
	"replace", "join", "split", "indexOf", "lastIndexOf", "regex.extract", "regex.extractAll", "regex.replace",
}

func withBounded(env *cel.Env) (*cel.Env, error) {
	originals := map[ref.Val]*functions.Overload{}
	for _, name := range multiplying {
		overloads, err := env.Functions()[name].Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range overloads {
			originals[types.String(overload.Operator)] = overload
		}
	}
	call := func(name, list ref.Val) ref.Val {
		if workOf(name, list) > maxWork {
			return types.NewErr("the operands of %s are too large", name)
		}
		original, operands := originals[name], itemsOf(list)
		if (name == types.String("regex.extractAll") || name == types.String("regex.replace")) &&
			!limits.TrySearch(textOf(operands[1]), textOf(operands[0]), true) { // each search may read all that is left
			return types.NewErr("the operands of %s are too large", name)
		}
		if len(operands) == 2 && original.Binary != nil {
			return original.Binary(operands[0], operands[1])
		}
		return original.Function(operands...)
	}
	return env.Extend(cel.Function(bounded,
		cel.Overload(bounded, []*cel.Type{Text, cel.ListType(Any)}, Any, cel.BinaryBinding(call))))
}

// bound routes a parsed formula's calls to the functions above through @bounded. It also charges for all of each
// value that is about to be written out, which may be far larger than what it cost to build.
func bound(tree *ast.AST, isWrittenOut bool) (err error) {
	factory, lastID := ast.NewExprFactory(), ast.MaxID(tree)
	newID := func() int64 { lastID++; return lastID }
	wrap := func(function string, e ast.Expr) {
		inner := factory.NewUnspecifiedExpr(newID())
		inner.SetKindCase(e)
		e.SetKindCase(factory.NewCall(e.ID(), function, inner))
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		call := e.AsCall()
		if !call.IsMemberFunction() {
			return
		}
		name, operands := call.FunctionName(), call.Args()
		if call.Target().AsIdent() == "regex" && len(operands) >= 2 { // a macro's variable may have that name too
			name = "regex." + name
			if pattern, isLiteral := operands[1].AsLiteral().(types.String); isLiteral && err == nil {
				_, err = patternSize(pattern)
			}
		} else {
			operands = append([]ast.Expr{call.Target()}, operands...)
		}
		switch name {
		case "join":
			wrap(weighDeep, operands[0])
		case "format":
			wrap(weighDeep, operands[1])
		case "unwrap", "unwrapOpt":
			wrap(limitItems, operands[len(operands)-1])
		}
		if slices.Contains(multiplying, name) {
			e.SetKindCase(factory.NewCall(e.ID(), bounded, factory.NewLiteral(newID(), types.String(name)),
				factory.NewList(newID(), operands, nil)))
		}
	}))
	if isWrittenOut {
		wrap(weighDeep, tree.Expr())
	}
	return err
}

// workOf multiplies the size of a call's first operand by that of the others.
func workOf(name, list ref.Val) uint64 {
	operands := itemsOf(list)
	if len(operands) == 0 {
		return 0
	}
	others := uint64(1)
	for _, operand := range operands[1:] {
		others += sizeOf(operand)
	}
	if function, _ := name.(types.String); strings.HasPrefix(string(function), "regex.") {
		pattern, _ := operands[1].(types.String)
		size, _ := patternSize(pattern) // the function itself reports a malformed pattern
		others += uint64(size)
	}
	return (sizeOf(operands[0]) + 1) * others
}

func patternSize(pattern types.String) (instructions int, err error) {
	if len(pattern) > limits.ExpressionBytes {
		return maxWork, fmt.Errorf("a pattern is over the limit of %d bytes", limits.ExpressionBytes)
	}
	parsed, err := syntax.Parse(string(pattern), syntax.Perl)
	if err != nil {
		return 0, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(program.Inst) > limits.ExpressionPatternInstructions {
		return maxWork, fmt.Errorf("a pattern expands to over the limit of %d steps", limits.ExpressionPatternInstructions)
	}
	return len(program.Inst), nil
}

func textOf(v ref.Val) string {
	text, _ := v.(types.String)
	return string(text)
}

func sizeOf(v ref.Val) uint64 {
	switch v := v.(type) {
	case types.String:
		return uint64(len(v))
	case traits.Lister:
		size, _ := v.Size().(types.Int)
		return uint64(size)
	}
	return 0
}

func itemsOf(v ref.Val) (items []ref.Val) {
	if list, isList := v.(traits.Lister); isList {
		for it := list.Iterator(); it.HasNext() == types.True; {
			items = append(items, it.Next())
		}
	}
	return items
}
