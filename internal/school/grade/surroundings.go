package grade

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/redact"
)

// How much of the repository a reviewer is shown.
const (
	linesAround      = 40
	surroundingBytes = 20000
)

// surroundings quotes the changed files as the patch leaves them, with the line numbers that a finding may cite.
// It shows fewer lines around the changes of a file that would not fit.
func surroundings(changes []change) string {
	var text strings.Builder
	for _, c := range changes {
		quoted, room := c.quote(linesAround), surroundingBytes-text.Len()
		for around := linesAround / 2; len(quoted) > room && around > 0; around /= 2 {
			quoted = c.quote(around)
		}
		if len(quoted) > room {
			quoted = fmt.Sprintf("\n%s is too long to show.\n", c.name)
		}
		text.WriteString(quoted)
	}
	return text.String()
}

func (c change) quote(around int) string {
	shown, heading := c.after, "after the patch"
	if shown == nil {
		shown, heading = c.before, "which the patch deletes"
	}
	if !utf8.ValidString(shown.data) || strings.Contains(shown.data, "\x00") {
		return fmt.Sprintf("\n%s is no text.\n", c.name)
	}
	// Redaction comes first, since a part of a private key matches no pattern.
	redacted := redact.Text(shown.data)
	if strings.Count(redacted, "\n") != strings.Count(shown.data, "\n") {
		return fmt.Sprintf("\n%s holds a secret of several lines, and is not shown.\n", c.name)
	}
	spans := c.spans
	if len(spans) == 0 || c.after == nil {
		spans = []span{{1, 1}}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s, %s:\n", c.name, heading)
	number, isSkipping := 0, false
	for line := range strings.Lines(redacted) {
		number++
		isNear := slices.ContainsFunc(spans, func(s span) bool { return s.first-around <= number && number <= s.last+around })
		if isNear {
			fmt.Fprintf(&text, "%d: %s\n", number, strings.TrimRight(line, "\r\n"))
		} else if !isSkipping {
			text.WriteString("…\n")
		}
		isSkipping = !isNear
	}
	return text.String()
}
