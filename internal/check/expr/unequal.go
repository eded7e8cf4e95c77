package expr

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/parser"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Unequal returns the two sides of the first == or startsWith that makes a condition false, or absent values if it
// finds none. It is for messages, so it spends nothing of the scope's cost limit.
func (s *Scope) Unequal(f *Formula) (left, right jsondoc.Value) {
	env, err := formulaEnvironment()
	if err != nil {
		return left, right
	}
	parsed, _ := env.Parse(f.Source) // it has compiled
	spare := *s
	value := func(e ast.Expr) (v jsondoc.Value) {
		if source, err := parser.Unparse(e, parsed.NativeRep().SourceInfo()); err == nil {
			if part, err := CompileFormula(source, f.names); err == nil {
				v, _ = spare.Value(part) // a part that has no value explains nothing
			}
		}
		return v
	}
	var search func(e ast.Expr) bool
	search = func(e ast.Expr) bool {
		switch call := e.AsCall(); call.FunctionName() {
		case operators.LogicalAnd, operators.LogicalOr:
			return !value(e).IsTrue() && (search(call.Args()[0]) || search(call.Args()[1]))
		case operators.Equals:
			left, right = value(call.Args()[0]), value(call.Args()[1])
		case overloads.StartsWith:
			left, right = value(call.Target()), value(call.Args()[0])
		default:
			return false
		}
		return left.Exists() && right.Exists() && !value(e).IsTrue()
	}
	if !search(parsed.NativeRep().Expr()) {
		return jsondoc.Value{}, jsondoc.Value{}
	}
	return left, right
}
