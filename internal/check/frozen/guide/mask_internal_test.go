package guide

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A released guide may not change, so the scanners must do just what these patterns say.
func TestScanningAgreesWithThePatterns(t *testing.T) {
	token := regexp.MustCompile(tokenPattern)
	random := regexp.MustCompile(`(?:^|[_-])([0-9a-f]{7,}|[A-Za-z0-9]{20,})$`)
	pieces := rapid.SampledFrom(
		[]string{"a", "Z", "1", "_", "-", " ", "\n", "é", "\xff", "abc123", "0123456", "GhijklmnoP"})
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "text"), "")
			if got, want := slices.Collect(tokens(text)), token.FindAllString(text, -1); !slices.Equal(got, want) {
				t.Fatalf("the tokens of %q are %q, not %q", text, want, got)
			}
			found := random.FindStringSubmatch(text)
			want := found != nil && hasDigit(found[1]) && strings.Trim(found[1], "0123456789") != ""
			if endsAtRandom(text) != want {
				t.Fatalf("endsAtRandom(%q) should be %t", text, want)
			}
			if m := (mask{}); m.isMintedToken(text) != (m.isMinted(text) && token.FindString(text) == text) {
				t.Fatalf("isMintedToken(%q) is wrong", text)
			}
		}
	})
}
