// Package spelling suggests the name that a misspelt one was meant to be, and warns of one that is reserved.
package spelling

import (
	"fmt"
	"slices"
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

// Slip returns the known name that name is probably a misspelling of. It is for names that may also be new, so it
// is stricter than [Hint]: it allows one edit in five characters, and two at most.
func Slip(name string, known []string) (meant string, slipped bool) {
	for _, candidate := range known {
		allowed := min(len(candidate)/5, 2)
		if len(name) <= len(candidate)+allowed &&
			levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)) <= allowed {
			meant = candidate
		}
	}
	return meant, meant != "" && !slices.Contains(known, name)
}
