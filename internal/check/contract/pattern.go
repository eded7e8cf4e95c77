package contract

import (
	"regexp"
	"regexp/syntax"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// maxUnrolledSize is the largest pattern given to RE2, which expands a repeat such as a{1000} into copies. Larger
// patterns go to the backtracking engine, which counts repeats instead.
const maxUnrolledSize = 5000

// compilePattern reads a schema's pattern as ECMA-262 does under the u flag. It uses RE2, which runs in linear time,
// where it can. Lookaround and back-references go to a backtracking engine.
func compilePattern(pattern string, firstEdition bool) (jsonschema.Regexp, error) {
	if stopAtBackstop(); len(pattern) > limits.SchemaPatternBytes {
		panic(overLimit("a recorded pattern is over the limit of 32 KiB"))
	}
	if firstEdition {
		return linearOrBacktracking(pattern, regexp2.ECMAScript)
	}
	const withUnicode = regexp2.ECMAScript | regexp2.Unicode
	_, invalid := backtracking(pattern, withUnicode)
	compiled, err := linearOrBacktracking(spellOut(pattern, invalid == nil), withUnicode)
	// Without the flag the syntax is laxer, but these escapes would be taken for letters.
	if err != nil && !needsUnicode().MatchString(pattern) {
		return backtracking(pattern, regexp2.ECMAScript)
	}
	return compiled, err
}

var needsUnicode = lazy.Regexp(`\\[pPu]\{`)

func linearOrBacktracking(pattern string, options regexp2.RegexOptions) (jsonschema.Regexp, error) {
	if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil && unrolledSize(tree) <= maxUnrolledSize {
		linear, err := regexp.Compile(pattern)
		return linearPattern{linear}, err
	}
	return backtracking(pattern, options)
}

func backtracking(pattern string, options regexp2.RegexOptions) (jsonschema.Regexp, error) {
	compiled, err := regexp2.Compile(pattern, options, regexp2.OptionMaxBacktrackingStackSize(limits.BacktrackingSlots))
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = limits.BacktrackingTime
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

type linearPattern struct{ *regexp.Regexp }

func (p linearPattern) MatchString(text string) bool {
	defer stopAtBackstop()
	return limits.Match(p.Regexp, text)
}

type backtrackingPattern struct{ *regexp2.Regexp }

// MatchString gives up the whole check if the engine does, since under "not" a mismatch would be a pass.
func (p backtrackingPattern) MatchString(text string) bool {
	stopAtBackstop()
	matched, err := p.Regexp.MatchString(text)
	if err != nil {
		panic(overLimit("a recorded pattern is over the limit on backtracking"))
	}
	return matched
}
