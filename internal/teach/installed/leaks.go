package installed

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
)

// tellingLetters is how long a scenario's checks must be before finding them all is more than chance.
const tellingLetters = 40

// Leaks describes each scenario whose goal, or all of whose checks, one of the skill's files holds.
// It compares wording only, so it misses a scenario that was put in other words.
func (s *Skill) Leaks(scenarios []schemas.Scenario) (leaks []string) {
	if len(scenarios) == 0 {
		return nil
	}
	found := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		text := letters(unpacked(s.files[name]))
		for _, scenario := range scenarios {
			if !found[scenario.ID] && holds(text, scenario) {
				found[scenario.ID] = true
				leaks = append(leaks, fmt.Sprintf(
					"the skill's %s holds the scenario %s, so passing it does not show that the skill helps with new tasks",
					name, scenario.ID))
			}
		}
	}
	return leaks
}

func holds(text string, scenario schemas.Scenario) bool {
	if goal := letters(scenario.Goal); goal != "" && strings.Contains(text, goal) {
		return true
	}
	length := 0
	for _, check := range scenario.Checks {
		expect := letters(check.Expect)
		if length += len(expect); !strings.Contains(text, expect) {
			return false
		}
	}
	return length >= tellingLetters
}

// unpacked returns a file's text, from inside gzip if need be, as a guide of 0.2.0 keeps its evidence.
func unpacked(content []byte) string {
	if stream, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		content, _ = io.ReadAll(io.LimitReader(stream, maxBytes)) // a damaged file is searched as far as it goes
	}
	text, _ := decode(content) // a file that is no text holds no scenario
	return text
}

// punctuationEscape matches how JSON may write white space, <, > and &.
var punctuationEscape = lazy.Regexp(`\\(?:[nrt]|u00[0-3][0-9a-fA-F])`)

// letters keeps only letters and digits, so that the same words match however they are quoted and wrapped.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, punctuationEscape().ReplaceAllString(text, ""))
}
