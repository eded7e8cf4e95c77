package cost_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/cost"
)

func TestAnAllowanceGrowsWithSizeAndStaysExhausted(t *testing.T) {
	small, large := cost.New(100), cost.New(2<<20)
	if !large.Spend(int(small.Limit())+1) || !small.Spend(int(small.Limit())) || small.Exhausted() {
		t.Fatal("a charge within the limit was refused")
	}
	if small.Spend(1) {
		t.Fatal("a charge over the limit was taken")
	}
	if small.Grow(1 << 30); small.Spend(0) || !small.Exhausted() {
		t.Error("results that were cut short could now be taken for whole ones")
	}
}

func TestAPipeIsAllowedAsMuchAsAFile(t *testing.T) {
	content := strings.Repeat("0123456789", 300_000)
	piped := cost.New(0)
	pipe := piped.Pipe(strings.NewReader(content))
	if !piped.Spend(int(cost.New(int64(len(content))).Limit())) || piped.Spend(1) {
		t.Error("the limit of a pipe that has not been read is not that of a file")
	}
	if read, err := io.ReadAll(pipe); string(read) != content || err != nil {
		t.Errorf("read %d of %d bytes: %v", len(read), len(content), err)
	}
}

func TestMatchingAgreesWithRegexp(t *testing.T) {
	pieces := func(from ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(from), 0, 7), func(s []string) string {
			return strings.Join(s, "")
		})
	}
	patterns := pieces("a", "b", "é", "(?i)", "(?m)", "(?s)", ".", "[^a]", `\w`, `\b`, `\B`, "^", "$", "|", "*", "+?",
		"{2}", "(a|)", "(^b|a$)", `\x{fffd}`, `\z`, `[^\x00-\x{10ffff}]`)
	texts := pieces("a", "b", "A", "É", "é", " ", "\n", "\xff")
	results := pieces("Error", ": ", " ", "not found", "x", "{", "}", `"error":`, `"valid":`, `"a"`, "No ", "failed", ".")
	rapid.Check(t, func(t *rapid.T) {
		agree := func(pattern *regexp.Regexp, text string) {
			if want := pattern.MatchString(text); cost.New(0).Matches(pattern, text) != want {
				t.Fatalf("%q on %q should give %t", pattern, text, want)
			}
		}
		for range 30 {
			if pattern, err := regexp.Compile(patterns.Draw(t, "pattern")); err == nil {
				agree(pattern, texts.Draw(t, "text"))
			}
		}
		agree(contract.DefaultErrors(), results.Draw(t, "result"))
	})
}

func TestMatchingIsChargedForWhatIsAlive(t *testing.T) {
	text := strings.Repeat("a", 1<<20)
	ordinary, hostile := cost.New(0), cost.New(0)
	ordinary.Matches(regexp.MustCompile(`![a-z]{0,999}`), text)
	hostile.Matches(regexp.MustCompile(`[a-z]{0,999}!`), text)
	if ordinary.Spent() > 8<<20 || !hostile.Exhausted() {
		t.Errorf("patterns of one size took %d and %d steps", ordinary.Spent(), hostile.Spent())
	}
}

func TestAPriceThatOverflowedIsNoRefund(t *testing.T) {
	if cost.New(0).Spend(-1 << 62) {
		t.Error("it was allowed")
	}
}

func TestFindingAllMatchesCostsWhatIsReadAgain(t *testing.T) {
	for pattern, readsAgain := range map[string]bool{
		`a*b|a`: true, `^a|a*b|a`: true, `\ba|a*b|\Qa`: true, `a`: false, `a+`: false, `a|a*b`: false, ``: false,
	} {
		a := cost.New(0)
		if a.SpendOnAllMatches(pattern, strings.Repeat("a", 1000)); a.Spent() > 1_000_000 != readsAgain {
			t.Errorf("%q took %d steps", pattern, a.Spent())
		}
	}
}
