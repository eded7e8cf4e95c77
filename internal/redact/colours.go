package redact

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

var (
	// colourCode is a terminal's control sequence, as it is sent or as JSON and other languages spell it.
	colourCode  = lazy.Regexp(`(?:\x1b|\\+(?:u001[bB]|x1[bB]|033|e)|\^\[)(?:\[[\d;:?]*[A-Za-z]|\(B)`)
	colourClues = []string{"\x1b", "1b[", "1B[", `\033[`, `\e[`, "^[["}
)

func mayHoldColours(text string) bool {
	return slices.ContainsFunc(colourClues, func(clue string) bool { return strings.Contains(text, clue) })
}

// behindColours removes the secrets that show on a terminal. A line loses the colours that hid one.
func (r *Rules) behindColours(text string) string {
	if !mayHoldColours(text) {
		return text
	}
	plain := colourCode().ReplaceAllString(text, "")
	clean := r.apply(plain)
	if clean == plain || clean == colourCode().ReplaceAllString(r.apply(text), "") {
		return text
	}
	coloured := map[string]string{}
	for line := range strings.Lines(text) {
		coloured[colourCode().ReplaceAllString(line, "")] = line
	}
	var restored strings.Builder
	for line := range strings.Lines(clean) {
		if original, isUnchanged := coloured[line]; isUnchanged {
			line = original
		}
		restored.WriteString(line)
	}
	return restored.String()
}
