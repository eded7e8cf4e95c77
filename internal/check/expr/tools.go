package expr

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func toolOperands(tree *ast.AST) (found []ast.Expr) {
	isTool := func(e ast.Expr) bool { // and not an argument of that name
		return e.AsSelect().FieldName() == "tool" && e.AsSelect().Operand().Kind() != ast.SelectKind
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch call := e.AsCall(); call.FunctionName() {
		case operators.Equals, operators.NotEquals, operators.In:
			if n := slices.IndexFunc(call.Args(), isTool); n >= 0 {
				found = append(found, call.Args()[1-n])
			}
		}
	}))
	return found
}

// ToolNames returns the texts that a call's tool is compared with, in a list for each comparison.
func (c *Condition) ToolNames(params jsondoc.Value) (lists [][]string) {
	for _, operand := range c.toolOperands {
		var names []string
		for _, e := range slices.Concat([]ast.Expr{operand}, operand.AsList().Elements()) {
			if e.Kind() == ast.LiteralKind {
				names = append(names, textOf(e.AsLiteral()))
			} else if e.Kind() == ast.SelectKind && e.AsSelect().Operand().AsIdent() == varParams {
				params.Get(e.AsSelect().FieldName()).AnyText(true, func(text []byte) bool {
					names = append(names, string(text))
					return false
				})
			}
		}
		lists = append(lists, names)
	}
	return lists
}
