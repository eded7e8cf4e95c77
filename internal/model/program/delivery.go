package program

import (
	"fmt"
	"slices"
	"strings"
)

// A toolResult is what the bridge answered to one call, or what a CLI's stream shows that it took for the answer.
type toolResult struct {
	tool, text string
	failed     bool
}

// checkDelivery fails unless the CLI received exactly the results that the bridge sent.
// Otherwise the trace would show a lead acting on results that it never saw.
func checkDelivery(sent, received []toolResult) error {
	sent, left := slices.Clone(sent), slices.Clone(received)
	// Longest first, so that a short result is not found inside a longer one.
	slices.SortStableFunc(sent, func(a, b toolResult) int { return len(b.gist()) - len(a.gist()) })
	var missing []toolResult
	for _, result := range sent {
		if n := slices.IndexFunc(left, result.arrivedAs); n >= 0 {
			left = slices.Delete(left, n, n+1)
		} else {
			missing = append(missing, result)
		}
	}
	switch {
	case len(left) > 0:
		return fmt.Errorf("the CLI did not get the result of %s, so the attempt is void; it got: %.300s",
			left[0].tool, left[0].text)
	case len(missing) > 0:
		return fmt.Errorf("the CLI does not show that it got the result of %s, so the attempt is void", missing[0].tool)
	}
	return nil
}

// arrivedAs reports whether got is this result. A CLI may put words of its own around it.
func (r toolResult) arrivedAs(got toolResult) bool {
	return got.tool == r.tool && got.failed == r.failed && strings.Contains(got.gist(), r.gist())
}

// gist keeps a result's ASCII letters and digits, since a CLI may escape or drop other characters.
func (r toolResult) gist() string {
	return strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' {
			return c
		}
		return -1
	}, r.text)
}
