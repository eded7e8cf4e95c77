package expr

import (
	"fmt"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// parse parses an expression, and refuses one whose types would take too long to check.
func parse(env *cel.Env, source string) (*cel.Ast, error) {
	if limits.Reached() {
		return nil, limits.ErrReached
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, explain(issues)
	}
	root := ast.NavigateAST(parsed.NativeRep())
	hasLoop := len(ast.MatchDescendants(root, ast.KindMatcher(ast.ComprehensionKind))) > 0
	if hasLoop && len(ast.MatchDescendants(root, hasComputedKey)) > limits.ComputedKeys {
		return nil, fmt.Errorf("it is over the limit of %d maps with computed keys", limits.ComputedKeys)
	}
	if typeDepth(root) > limits.TypeDepth {
		return nil, fmt.Errorf("it is over the limit of %d levels of lists and maps", limits.TypeDepth)
	}
	return parsed, nil
}

func hasComputedKey(e ast.NavigableExpr) bool {
	return e.Kind() == ast.MapKind && slices.ContainsFunc(e.AsMap().Entries(), func(entry ast.EntryExpr) bool {
		return entry.AsMapEntry().Key().Kind() != ast.LiteralKind
	})
}

// typeDepth bounds how deeply the types in an expression nest. A loop's body builds on what it ranges over.
func typeDepth(e ast.NavigableExpr) (depth int) {
	for _, child := range e.Children() {
		if e.Kind() == ast.ComprehensionKind {
			depth += typeDepth(child)
		} else {
			depth = max(depth, typeDepth(child))
		}
	}
	if e.Kind() == ast.ListKind || e.Kind() == ast.MapKind ||
		slices.Contains([]string{"type", "of", "ofNonZeroValue"}, e.AsCall().FunctionName()) {
		depth++
	}
	return depth
}
