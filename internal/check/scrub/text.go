package scrub

import (
	"regexp"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// The markers that stand in for what was removed.
const (
	MarkerPrefix = "[REDACTED_"
	KeyMarker    = MarkerPrefix + "API_KEY]"
	EmailMarker  = MarkerPrefix + "EMAIL]"
	SecretMarker = MarkerPrefix + "SECRET]"
)

// wordStart also holds after an escaped line break, as in quoted text or JSON inside a string.
const wordStart = `(\b|\\[nrtbf]|\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2})`

var privateKey = lazy.Regexp(
	`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)`)

// No pattern matches a marker, or [Text] would never finish.
var shapes = []struct {
	pattern     func() *regexp.Regexp
	replacement string
}{
	{lazy.Regexp(`(://[^\s:/@\[\]]*:)[^\s/@\[\]]+@`), "${1}" + SecretMarker + "@"},
	{lazy.Regexp(`sk-[A-Za-z0-9_-]{20,}`), KeyMarker},
	{lazy.Regexp(`[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}`), EmailMarker},
	{lazy.Regexp(wordStart + `(AKIA|ASIA)[A-Z0-9]{16}\b`), "${1}" + KeyMarker},
	{
		lazy.Regexp(wordStart + `(gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(live|test)_|AIza)[A-Za-z0-9_-]{16,}`),
		"${1}" + KeyMarker,
	},
	{lazy.Regexp(wordStart + `(hf|npm)_[A-Za-z0-9]{30,}`), "${1}" + KeyMarker},
	{lazy.Regexp(wordStart + `eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*`), "${1}" + SecretMarker},
	{lazy.Regexp(wordStart + `([Bb]earer |[Aa]uthorization: Basic )[A-Za-z0-9._~+/=-]{16,}`), "${1}${2}" + SecretMarker},
	{lazy.Regexp(`((?:SECRET|TOKEN|PASSWORD|API_KEY|ACCESS_KEY)=["']?)[^\s"'\[\]$\\]{8,}`), "${1}" + SecretMarker},
}

// Text replaces the commonest shapes of secret with markers. Its result is the one spelling, other than its own, that
// a redacted call may give to its tool or server.
func Text(text string) string {
	text = privateKey().ReplaceAllString(text, SecretMarker)
	// A marker changes what its neighbours look like, so the patterns run until none finds more.
	for before := ""; text != before; {
		before = text
		for _, shape := range shapes {
			text = shape.pattern().ReplaceAllString(text, shape.replacement)
		}
	}
	return text
}
