package contract

import (
	"testing"

	"github.com/dlclark/regexp2/v2"
	"github.com/dlclark/regexp2/v2/syntax"
	"pgregory.net/rapid"
)

func drawPattern(t *rapid.T, depth int) (pattern string) {
	for range rapid.IntRange(1, 3).Draw(t, "terms") {
		term := rapid.SampledFrom([]string{
			"a", "b", "ab", "A", ".", "[ab]", "[^a]", `\w`, `\s`, `\1`, `\2`, "é", "😀", "^", "$", `\b`, `\B`, "|", "[]",
		}).Draw(t, "atom")
		if depth > 0 && rapid.Bool().Draw(t, "nests") {
			opening := rapid.SampledFrom([]string{"(", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?i:", "(?m:", "(?s:"})
			term = opening.Draw(t, "opening") + drawPattern(t, depth-1) + ")"
		}
		repeats := []string{"", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{2,3}?", "{0,2}?"}
		pattern += term + rapid.SampledFrom(repeats).Draw(t, "repeat")
	}
	return pattern
}

// Stored verdicts came from regexp2's own engine.
func TestBacktrackingAgreesWithRegexp2(t *testing.T) {
	compared := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			pattern := rapid.SampledFrom([]string{"", "^", "^(a|b)"}).Draw(t, "start") + drawPattern(t, 2) +
				rapid.SampledFrom([]string{"", "$"}).Draw(t, "end")
			oracle, err := regexp2.Compile(pattern, regexp2.ECMAScript)
			if err != nil {
				continue
			}
			tree, _ := syntax.Parse(pattern, syntax.ParseOptions{RegexOptions: syntax.ECMAScript})
			for range 5 {
				text := rapid.StringOfN(rapid.RuneFrom([]rune("aaabbA \né😀")), 0, 6, -1).Draw(t, "text")
				want, _ := oracle.MatchString(text)
				if compared++; matchByBacktracking(tree.Root, text, func(int) {}) != want {
					t.Fatalf("%q on %q should give %t", pattern, text, want)
				}
			}
		}
	})
	if compared < 1000 {
		t.Errorf("only %d matches were compared", compared)
	}
}
