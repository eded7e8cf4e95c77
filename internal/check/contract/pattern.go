package contract

import (
	"regexp"
	"regexp/syntax"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxUnrolledSize is the largest pattern given to RE2, which expands a repeat such as a{1000} into copies. Larger
// patterns go to the backtracking engine, which counts repeats instead.
const maxUnrolledSize = 5000

// compilePattern compiles a schema's pattern with RE2, which runs in linear time, where it can. Lookaround and
// back-references go to a backtracking engine.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil && unrolledSize(tree) <= maxUnrolledSize {
		return regexp.Compile(pattern)
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript, regexp2.OptionMaxBacktrackingStackSize(8<<20))
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = 2 * time.Second
	return backtrackingPattern{compiled}, nil
}

// unrolledSize is about the number of instructions that RE2 makes of a pattern.
func unrolledSize(tree *syntax.Regexp) int {
	size := 0
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += unrolledSize(sub)
	}
	return max(size, 1) * max(tree.Min, tree.Max, 1)
}

type backtrackingPattern struct{ *regexp2.Regexp }

// MatchString gives up the whole check if the engine does, since under "not" a mismatch would be a pass.
func (p backtrackingPattern) MatchString(text string) bool {
	matched, err := p.Regexp.MatchString(text)
	if err != nil {
		panic(overLimit("a recorded pattern is over the limit on backtracking"))
	}
	return matched
}
