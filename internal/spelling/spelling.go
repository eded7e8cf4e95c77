// Package spelling suggests the name that a misspelt one was meant to be.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns `; did you mean "x"?` for the known name closest to name, or "" if none is close.
func Hint(name string, known []string) string {
	const longestName = 80
	if len(name) > longestName {
		return ""
	}
	best, bestDistance := "", min(len(name)/3, 4)+2
	for _, candidate := range known {
		if len(candidate) > longestName {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
