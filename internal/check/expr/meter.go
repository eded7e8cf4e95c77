package expr

import (
	"math/bits"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/supervisor/supervisor/internal/check/cost"
)

// CEL's own cost decides verdicts, and so cannot change, but it is far from the true one: literals are free, and so is
// compiling a pattern. The submission is therefore charged apart from it. These functions return their argument, and
// cost nothing in CEL. They let the submission be charged before the work is done.
const (
	meterPattern = "@meter_pattern" // a pattern that is about to be matched
	meterBounded = "@meter_bounded" // the operands of one of the multiplying functions
	meterSplit   = "@meter_split"   // those of split
	meterParsed  = "@meter_parsed"  // a value that is about to be converted
	meterDecoded = "@meter_decoded" // a text for a function with a cost of its own, of which CEL tells no weigher
	meterItems   = "@meter_items"   // a list that is about to be copied
	meterRegex   = "@meter_regex"   // those of a function whose second operand is a pattern
	meterMatches = "@meter_matches" // those of one that finds every match of that pattern
)

var meters = []string{
	meterPattern, meterBounded, meterSplit, meterParsed, meterDecoded, meterItems, meterRegex, meterMatches,
}

// The prices of running an expression, in the steps of package cost.
const (
	stepsPerRun   = 500
	stepsPerSum   = 3
	stepsPerCall  = 20
	stepsPerValue = 40

	bytesHashedPerStep = 128
)

// punctuation is what gives an expression its structure, and the parser its work.
const punctuation = "()[]{}.,:?!-+*/%<>=&|"

// parse parses an expression, and charges for all of compiling it.
func parse(env *cel.Env, source string, a *cost.Allowance) (*cel.Ast, error) {
	const perExpression, perByte, perMark, perNode, perPairOfNodes = 10_000, 40, 1500, 400, 6
	marks := 0
	for _, c := range source {
		if strings.ContainsRune(punctuation, c) {
			marks++
		}
	}
	if !a.Spend(perExpression + perByte*len(source) + perMark*marks) {
		return nil, cost.ErrExhausted
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, explain(issues)
	}
	// A map with a computed key can double the type of a loop's variable, and the checker writes types out.
	const mostDoublings = 24 // enough to exhaust any allowance, and too few to overflow
	nodes, doublings, hasLoop := 0, 0, false
	ast.PostOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		nodes, hasLoop = nodes+1, hasLoop || e.Kind() == ast.ComprehensionKind
		if hasComputedKey(e) {
			doublings++
		}
		if name := e.AsCall().FunctionName(); name == "matches" || e.AsCall().IsMemberFunction() &&
			e.AsCall().Target().AsIdent() == "regex" {
			for _, operand := range e.AsCall().Args() {
				spendOnPattern(a, operand.AsLiteral(), 0)
				spendOnPattern(a, operand.AsLiteral(), 0)
			}
		}
	}))
	depth := typeDepth(ast.NavigateAST(parsed.NativeRep()))
	if !a.Spend(nodes*(perNode+perPairOfNodes*nodes+depth*depth*(20+depth/4))) ||
		hasLoop && !a.Spend(perNode*nodes<<min(doublings, mostDoublings)) {
		return nil, cost.ErrExhausted
	}
	return parsed, nil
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

// stepsToRun returns the price of going through an expression once. What it builds may be kept, by the loop around it.
func stepsToRun(e ast.Expr) (steps int) {
	const perNode, perList, perItem, perMap = 12, 100, 16, 400
	ast.PostOrderVisit(e, ast.NewExprVisitor(func(e ast.Expr) {
		switch steps += perNode; e.Kind() {
		case ast.ListKind:
			steps += perList + perItem*e.AsList().Size()
		case ast.MapKind:
			steps += perMap + stepsPerValue*e.AsMap().Size()
		}
	}))
	return steps
}

func hasComputedKey(e ast.Expr) bool {
	return slices.ContainsFunc(e.AsMap().Entries(), func(entry ast.EntryExpr) bool {
		return entry.AsMapEntry().Key().Kind() != ast.LiteralKind
	})
}

// charge bills the submission for a call that has just returned, and for the work that it announces.
func (w *weigher) charge(function string, args []ref.Val, result ref.Val) {
	steps := stepsPerCall
	for _, arg := range args {
		switch arg := arg.(type) {
		case types.String:
			steps += len(arg) / 4
		case types.Bytes:
			steps += len(arg) / 4
		}
	}
	switch function {
	case inOrder:
		perTurn, _ := args[1].(types.Int)
		steps += w.stepsOfItems(result, int(perTurn)+w.keys*w.longest/bytesHashedPerStep+w.indexes*w.sums*stepsPerSum)
		if _, isMap := args[0].(traits.Mapper); isMap { // sorting compares keys, which may start alike
			keys := itemsOf(result)
			for _, key := range keys {
				steps += sizeOfText(key) * bits.Len(uint(len(keys))) / bytesHashedPerStep
			}
		}
	case meterItems:
		steps += w.stepsOfItems(result, stepsPerValue)
	case meterDecoded:
		steps += 3 * sizeOfText(args[0])
	case meterParsed: // an error quotes all of it, several times
		steps += 16 * sizeOfText(args[0])
	case weighPattern:
		text, _ := args[0].(types.String)
		w.searched = append(w.searched, string(text))
	case meterPattern:
		w.spendOnMatch(args[0])
	case meterBounded, meterSplit, meterRegex, meterMatches:
		if operands := itemsOf(args[0]); len(operands) > 1 {
			w.spendOnSearch(function, operands[0], operands[1])
		}
		if work := workOf(nil, args[0]); work <= maxWork {
			steps += 4 * int(work)
		}
	case bounded, operators.Add, "string", "bytes", "format", "strings.quote":
		if text, isText := result.(types.String); isText {
			steps, w.longest = steps+len(text), max(w.longest, len(text))
		} else if data, isBytes := result.(types.Bytes); isBytes {
			steps += len(data)
		} else if _, isList := result.(traits.Lister); isList {
			steps += 2 * stepsPerValue
		}
	}
	w.allowance.Spend(steps)
}

// stepsOfItems returns the price of going through a list, with so many more steps for each item.
func (w *weigher) stepsOfItems(v ref.Val, more int) int {
	const most = 1 << 30 // a few sums make a list of any size, whose price would overflow
	if _, isList := v.(traits.Lister); !isList {
		return 0
	}
	return int(min(sizeOf(v), most)) * (stepsPerValue + stepsPerSum*w.sums + more)
}

// spendOnSearch charges for looking through a text for a separator or pattern, and for keeping what is found.
func (w *weigher) spendOnSearch(meter string, within, sought ref.Val) {
	text, _ := within.(types.String)
	source, _ := sought.(types.String)
	switch meter {
	case meterSplit:
		w.allowance.Spend(stepsPerValue * strings.Count(string(text), string(source)))
	case meterRegex, meterMatches:
		spendOnPattern(w.allowance, sought, len(text))
		spendOnPattern(w.allowance, sought, len(text))
	}
	if meter == meterMatches {
		w.allowance.SpendOnAllMatches(string(source), string(text))
	}
}

// spendOnMatch charges for matching a pattern against the text that was evaluated before it, by doing so first.
func (w *weigher) spendOnMatch(pattern ref.Val) {
	last := len(w.searched) - 1
	if source, isText := pattern.(types.String); isText && last >= 0 && w.allowance != nil {
		spendOnPattern(w.allowance, pattern, 0) // CEL compiles it at each match
		w.allowance.SpendOnMatch(string(source), w.searched[last])
	}
	w.searched = w.searched[:max(last, 0)]
}

// spendOnPattern charges for compiling a pattern, and for the most that matching it against a text can take.
func spendOnPattern(a *cost.Allowance, pattern ref.Val, textLength int) {
	if text, isText := pattern.(types.String); isText && a != nil {
		size, _ := a.Pattern(string(text))
		a.Spend(size * textLength)
	}
}
