package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// CEL charges for an operation after it has run, and by the top level of a value alone. It also goes
// through a map in no fixed order. So operands are wrapped in these functions, which return their argument.
const (
	weighDeep    = "@weigh"        // charges for all of a value
	weighList    = "@weigh_list"   // does so only for a list, since looking in a map is quick
	weighText    = "@weigh_text"   // does so only for text, whose size takes counting
	weighPattern = "@weigh_search" // charges for matching a pattern against a text
	inOrder      = "@in_order"     // makes a map yield its keys sorted
)

// CEL's cost decides stored verdicts, and so cannot change. These cost nothing, and only stop an endless call.
const (
	limitPattern = "@limit_pattern" // a pattern that is about to be matched
	limitItems   = "@limit_items"   // a list that is about to be copied; a few sums make one of any size
)

func guardFunctions() (options []cel.EnvOption) {
	t := cel.TypeParamType("T")
	same := func(v ref.Val) ref.Val { return v }
	for _, name := range []string{weighDeep, weighList, weighText, weighPattern, limitPattern, limitItems} {
		options = append(options, cel.Function(name, cel.Overload(name, []*cel.Type{t}, t, cel.UnaryBinding(same))))
	}
	return append(options, cel.Function(inOrder, cel.Overload(inOrder, []*cel.Type{t}, t, cel.UnaryBinding(sortedKeys))))
}

// guard wraps the operands of a parsed expression in the functions above. It refuses an expression whose result
// would depend on the machine, or that could never work.
func guard(tree *ast.AST, isDimension func(string) bool) (err error) {
	factory, nextID := ast.NewExprFactory(), ast.MaxID(tree)
	wrap := func(function string, e ast.Expr) {
		nextID++
		inner := factory.NewUnspecifiedExpr(nextID)
		inner.SetKindCase(e)
		e.SetKindCase(factory.NewCall(e.ID(), function, inner))
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.ComprehensionKind:
			wrap(inOrder, e.AsComprehension().IterRange())
		case ast.SelectKind:
			member := e.AsSelect()
			if member.Operand().AsIdent() == "cell" && !member.IsTestOnly() && !isDimension(member.FieldName()) {
				err = fmt.Errorf("the grid has no dimension %q", member.FieldName())
			}
		case ast.StructKind:
			err = fmt.Errorf("it builds a %s, and may build only lists and maps", e.AsStruct().TypeName())
		case ast.CallKind:
			call := e.AsCall()
			switch name, args := call.FunctionName(), call.Args(); {
			case name == operators.Equals || name == operators.NotEquals:
				if args[0].Kind() != ast.LiteralKind && args[1].Kind() != ast.LiteralKind {
					wrap(weighDeep, args[0])
				}
			case name == operators.In:
				wrap(weighList, args[1])
			case name == overloads.Size:
				wrap(weighText, operandsOf(e)[0])
			case name == overloads.Matches:
				wrap(weighPattern, operandsOf(e)[0])
				wrap(limitPattern, operandsOf(e)[1])
			case strings.HasPrefix(name, "get") && len(args) > 0:
				err = fmt.Errorf("%s takes no time zone here, since machines disagree about those", name)
			}
		}
	}))
	return err
}

// sortedKeys returns a map's keys as a sorted list. A comprehension visits the list just as it would the map.
func sortedKeys(v ref.Val) ref.Val {
	mapping, isMap := v.(traits.Mapper)
	if !isMap {
		return v
	}
	var keys []ref.Val
	for it := mapping.Iterator(); it.HasNext() == types.True; {
		keys = append(keys, it.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if byType := cmp.Compare(a.Type().TypeName(), b.Type().TypeName()); byType != 0 {
			return byType
		}
		order, _ := a.(traits.Comparer).Compare(b).(types.Int)
		return int(order)
	})
	return types.NewRefValList(types.DefaultTypeAdapter, keys)
}

// A weigher tells CEL what a call to one of the functions above costs. It stops counting at the limit.
type weigher struct {
	limit uint64
	// searched has the texts whose patterns are still being evaluated.
	searched []string
}

func (w *weigher) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	if limits.Reached() {
		return new(w.limit + 1)
	}
	var units uint64
	switch function {
	case weighDeep:
		w.add(&units, args[0])
	case weighList:
		if _, isList := args[0].(traits.Lister); isList {
			w.add(&units, args[0])
		}
	case weighText:
		units = uint64(len(textOf(args[0]))) / bytesPerCost
	case weighPattern:
		units, w.searched = uint64(len(textOf(args[0]))), append(w.searched, textOf(args[0]))
	case limitPattern:
		if last := len(w.searched) - 1; last >= 0 {
			if !limits.TrySearch(textOf(args[0]), w.searched[last], false) {
				units = w.limit + 1
			}
			w.searched = w.searched[:last]
		}
	case limitItems:
		if sizeOf(args[0]) > limits.DocumentValues {
			units = w.limit + 1
		}
	case inOrder:
		if mapping, isMap := args[0].(traits.Mapper); isMap {
			size, _ := mapping.Size().(types.Int)
			units = uint64(size)
		}
	case matchCached:
		units = 1 + uint64(len(textOf(args[0])))/2
	case bounded:
		units = workOf(args[0], args[1]) / workPerCost
	default:
		return nil
	}
	return &units
}

const bytesPerCost = 64

func (w *weigher) add(units *uint64, v ref.Val) {
	if *units++; limits.Reached() {
		*units += w.limit
	}
	switch v := v.(type) {
	case types.String:
		*units += uint64(len(v)) / bytesPerCost
	case types.Bytes:
		*units += uint64(len(v)) / bytesPerCost
	case *types.Optional:
		if v.HasValue() {
			w.add(units, v.GetValue())
		}
	case traits.Mapper:
		for it := v.Iterator(); it.HasNext() == types.True && *units <= w.limit; {
			key := it.Next()
			w.add(units, key)
			w.add(units, v.Get(key))
		}
	case traits.Lister:
		for it := v.Iterator(); it.HasNext() == types.True && *units <= w.limit; {
			w.add(units, it.Next())
		}
	}
}
