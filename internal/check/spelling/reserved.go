package spelling

import (
	"fmt"
	"strings"
)

// NameWarning says why a host's upload would refuse a skill's name, or returns "".
func NameWarning(name string) string {
	for _, word := range []string{"claude", "anthropic"} {
		if strings.Contains(name, word) {
			return fmt.Sprintf("the name %s holds the reserved word %q, so Claude's skill upload will refuse it", name, word)
		}
	}
	return ""
}
