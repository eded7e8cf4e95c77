package expr

import (
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/parser"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// A loop over before, for each call, visits every pair of calls, which is too slow in CEL for a long conversation. So
// a sieve passes over the calls that surely make no difference to the loop, and CEL judges the rest as written.
//
// The range becomes @given(@given(@sieve(before, n), a), b), where a and b are what the loop compares each call with.
const (
	sieveCall = "@sieve"
	givenCall = "@given"
)

func sieveFunctions() []cel.EnvOption {
	return []cel.EnvOption{
		cel.Function(sieveCall, cel.Overload(sieveCall, []*cel.Type{Any, cel.IntType}, Any,
			cel.OverloadIsNonStrict(), cel.BinaryBinding(func(before, n ref.Val) ref.Val {
				all := before.(*earlier)
				return &sifting{earlier: all, sieve: all.sieves[n.(types.Int)]}
			}))),
		cel.Function(givenCall, cel.Overload(givenCall, []*cel.Type{Any, Any}, Any,
			cel.OverloadIsNonStrict(), cel.BinaryBinding(func(loop, value ref.Val) ref.Val {
				s := loop.(*sifting)
				s.given = append(s.given, s.pass.operandOf(value))
				return s
			}))),
	}
}

// latestMacro makes before.latest(c, condition) a filter that stops at its first call. Its sieve goes backwards.
var latestMacro = cel.ReceiverMacro("latest", 2,
	func(f cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		if target.AsIdent() != varBefore || args[0].Kind() != ast.IdentKind {
			return nil, f.NewError(target.ID(), "write it as before.latest(c, condition)")
		}
		isEmpty := f.NewCall(operators.Equals, f.NewCall(overloads.Size, f.NewAccuIdent()), f.NewLiteral(types.IntZero))
		found := f.NewCall(operators.Add, f.NewAccuIdent(), f.NewList(args[0]))
		return f.NewComprehension(target, args[0].AsIdent(), f.AccuIdentName(), f.NewList(), isEmpty,
			f.NewCall(operators.Conditional, args[1], found, f.NewAccuIdent()), f.NewAccuIdent()), nil
	})

// A guess is what a sieve knows of a condition without CEL. Its negative is that of the opposite condition.
type guess int8

const (
	no guess = iota - 1
	maybe
	yes
)

func guessOf(holds bool) guess {
	if holds {
		return yes
	}
	return no
}

// A sieve is a loop's condition, and the value of it that leaves the loop's result as it is.
type sieve struct {
	test  test
	idle  guess
	parts []*part
	// backwards makes the loop start at the latest call.
	backwards bool
}

// A test guesses a condition for the nth answered call.
type test func(s *sifting, n int) guess

// A part is an expression that depends on nothing but a loop's variable and params, and so is evaluated once a call.
type part struct {
	*program
	variable string
}

// addSieves rewrites each exists, all, exists_one, filter and latest over before.
func addSieves(tree *ast.AST) (sieves []*sieve) {
	factory, lastID := ast.NewExprFactory(), ast.MaxID(tree)
	newID := func(int64) int64 { lastID++; return lastID }
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		loop := e.AsComprehension()
		if e.Kind() != ast.ComprehensionKind || loop.IterRange().AsIdent() != varBefore {
			return
		}
		b := &sieveBuilder{sieve: &sieve{idle: no}, variable: loop.IterVar(), info: tree.SourceInfo()}
		switch step := loop.LoopStep().AsCall(); step.FunctionName() {
		case operators.LogicalOr:
			b.test = b.build(step.Args()[1])
		case operators.LogicalAnd:
			b.test, b.idle = b.build(step.Args()[1]), yes
		case operators.Conditional:
			b.test = b.build(step.Args()[0])
			b.backwards = loop.LoopCondition().AsCall().FunctionName() == operators.Equals
		default:
			return
		}
		sifted := factory.NewCall(newID(0), sieveCall,
			factory.NewIdent(newID(0), varBefore), factory.NewLiteral(newID(0), types.Int(len(sieves))))
		for _, given := range b.given {
			given = factory.CopyExpr(given)
			given.RenumberIDs(newID)
			sifted = factory.NewCall(newID(0), givenCall, sifted, given)
		}
		loop.IterRange().SetKindCase(sifted)
		sieves = append(sieves, b.sieve)
	}))
	return sieves
}

type sieveBuilder struct {
	*sieve
	variable string
	info     *ast.SourceInfo
	given    []ast.Expr
}

func (b *sieveBuilder) build(e ast.Expr) test {
	if whole := b.part(e); whole != nil {
		return func(s *sifting, n int) guess { return whole(s, n).truth }
	}
	switch name, operands := e.AsCall().FunctionName(), operandsOf(e); name {
	case operators.LogicalNot:
		inner := b.build(operands[0])
		return func(s *sifting, n int) guess { return -inner(s, n) }
	case operators.LogicalAnd, operators.LogicalOr:
		left, right, decisive := b.build(operands[0]), b.build(operands[1]), guessOf(name == operators.LogicalOr)
		return func(s *sifting, n int) guess {
			first := left(s, n)
			if first == decisive {
				return first
			}
			if second := right(s, n); second == decisive || second == first {
				return second
			}
			return maybe
		}
	default:
		if compare := comparisons[name]; compare != nil {
			if left, right := b.side(operands[0]), b.side(operands[1]); left != nil && right != nil {
				return func(s *sifting, n int) guess {
					x, y := left(s, n), right(s, n)
					if name == overloads.Contains {
						s.work += len(x.key) / bytesPerCost
					}
					return compare(x, y)
				}
			}
		}
	}
	if whole := b.side(e); whole != nil {
		return func(s *sifting, n int) guess { return whole(s, n).truth }
	}
	return func(*sifting, int) guess { return maybe }
}

// A side gives an operand for the nth answered call.
type side func(s *sifting, n int) *operand

// side returns nil unless an expression is a part, or is the same all through the loop.
func (b *sieveBuilder) side(e ast.Expr) side {
	varies := false
	ast.PostOrderVisit(e, ast.NewExprVisitor(func(inner ast.Expr) {
		varies = varies || inner.AsIdent() == b.variable || inner.Kind() == ast.ComprehensionKind
	}))
	if varies {
		return b.part(e)
	}
	at := len(b.given)
	b.given = append(b.given, e)
	return func(s *sifting, _ int) *operand { return &s.given[at] }
}

// part returns nil unless an expression compiles with no names but the loop's variable and params.
func (b *sieveBuilder) part(e ast.Expr) side {
	source, err := parser.Unparse(e, b.info)
	if err != nil || limits.Reached() {
		return nil
	}
	env, _ := paramsEnvironment() // the rule's own environment was made from it
	if env, err = env.Extend(cel.Variable(b.variable, callType)); err != nil {
		return nil
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil
	}
	compiled, err := ruleProgram(env, parsed)
	if err != nil {
		return nil
	}
	at, own := len(b.parts), &part{compiled, b.variable}
	b.parts = append(b.parts, own)
	return func(s *sifting, n int) *operand {
		o := &s.columns[at][n]
		if !o.isSet {
			*o = s.pass.partOf(own, n)
		}
		s.pass.sawMarker = s.pass.sawMarker || o.sawMarker
		return o
	}
}

// An operand is a value in a form that is quick to compare.
type operand struct {
	// key is a string's text. For another value it is the same whenever the values are equal, or "" if there is none.
	key                      string
	truth                    guess
	isSet, isText, sawMarker bool
}

func (p *Pass) partOf(own *part, n int) operand {
	sawEarlier := p.sawMarker
	p.sawMarker = false
	value, _ := p.evaluate(own.program, map[string]any{own.variable: p.NativeToValue(p.answered[n]), varParams: p.params})
	o := p.operandOf(value) // what has no value is left to CEL
	o.sawMarker, p.sawMarker = p.sawMarker, sawEarlier
	return o
}

func (p *Pass) operandOf(v ref.Val) operand {
	switch v := v.(type) {
	case types.String:
		return operand{key: string(v), isText: true, isSet: true}
	case types.Bool:
		return operand{key: string(p.appendKey(nil, v)), truth: guessOf(bool(v)), isSet: true}
	}
	key := p.appendKey(nil, v)
	if slices.Contains(key, noKey) {
		key = nil
	}
	return operand{key: string(key), isSet: true}
}

// noKey is no byte of UTF-8, and stands for a value that is not plain data.
const noKey = 0xff

func (p *Pass) appendKey(key []byte, v ref.Val) []byte {
	if p.spend(1 + uint64(len(textOf(v)))/bytesPerCost); p.costLeft == 0 {
		return append(key, noKey)
	}
	switch v := v.(type) {
	case types.Int, types.Uint, types.Double: // 1 equals 1.0, and 0.0 equals -0.0
		number := v.ConvertToType(types.DoubleType).(types.Double)
		if number == 0 {
			number = 0
		}
		return append(key, textOf(number.ConvertToType(types.StringType))...)
	case types.String, types.Bool, types.Null:
		return append(key, textOf(v.ConvertToType(types.StringType))...)
	case traits.Mapper:
		key = append(key, '{')
		for _, name := range itemsOf(sortedKeys(v)) {
			if _, isText := name.(types.String); !isText {
				return append(key, noKey)
			}
			key = p.appendKey(p.appendKey(key, name), v.Get(name))
		}
		return key
	case traits.Lister:
		key = append(key, '[')
		for it := v.Iterator(); it.HasNext() == types.True && p.costLeft > 0; {
			key = p.appendKey(key, it.Next())
		}
		return key
	}
	return append(key, noKey)
}

var comparisons = map[string]func(x, y *operand) guess{
	operators.Equals:     equal,
	operators.NotEquals:  func(x, y *operand) guess { return -equal(x, y) },
	overloads.Contains:   onTexts(strings.Contains),
	overloads.StartsWith: onTexts(strings.HasPrefix),
	overloads.EndsWith:   onTexts(strings.HasSuffix),
}

func equal(x, y *operand) guess {
	switch {
	case x.isText && y.isText:
		return guessOf(x.key == y.key)
	case (x.isText || x.key != "") && (y.isText || y.key != "") && x.key != y.key:
		return no
	}
	return maybe
}

func onTexts(holds func(x, y string) bool) func(x, y *operand) guess {
	return func(x, y *operand) guess {
		if !x.isText || !y.isText {
			return maybe
		}
		return guessOf(holds(x.key, y.key))
	}
}

// earlier is the value of before.
type earlier struct {
	traits.Lister
	pass   *Pass
	sieves []*sieve
}

// A sifting is the range of one run of a loop.
type sifting struct {
	*earlier
	*sieve
	given   []operand
	columns [][]operand
	// work counts the calls that were passed over and the text that was searched, in 64ths of CEL's unit of cost.
	work int
}

// Fold yields the calls that may matter. If it reaches the cost limit it stops, and the result is thrown away.
func (s *sifting) Fold(loop traits.Folder) {
	const workPerUnit = 64
	p := s.pass
	for _, own := range s.parts {
		if p.columns[own] == nil {
			p.columns[own] = make([]operand, len(p.answered))
		}
		s.columns = append(s.columns, p.columns[own])
	}
	size := int(s.Size().(types.Int))
	for n := range size {
		if s.backwards {
			n = size - 1 - n
		}
		if s.work++; s.work >= workPerUnit {
			p.spend(uint64(s.work / workPerUnit))
			if s.work %= workPerUnit; limits.Reached() {
				p.costLeft = 0
			}
		}
		if p.costLeft == 0 || s.test(s, n) != s.idle && !loop.FoldEntry(types.Int(n), p.NativeToValue(p.answered[n])) {
			return
		}
	}
}
