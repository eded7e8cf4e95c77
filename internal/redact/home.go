package redact

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// Homes are the spellings of home directories, which give away a login name. The zero value has none.
type Homes struct{ spellings []string }

var notInSlug = lazy.Regexp(`[^A-Za-z0-9]`)

// Add adds a directory, unless it is the root.
func (h *Homes) Add(dir string) {
	if dir = strings.TrimRight(dir, `/\`); len(dir) < len("/abc") || slices.Contains(h.spellings, slashed(dir)) {
		return
	}
	// Each backslash is doubled once for the JSON, and again for any JSON within a string.
	spellings := []string{
		slashed(dir), strings.ReplaceAll(dir, `\`, `\\`), strings.ReplaceAll(dir, `\`, `\\\\`),
		strings.ReplaceAll(slashed(dir), "/", `\\/`), strings.ReplaceAll(slashed(dir), "/", `\/`),
		url.QueryEscape(dir), (&url.URL{Path: slashed(dir)}).EscapedPath(),
	}
	// Claude Code names a project's directory after its path. Alone, -root is more likely a flag.
	if slug := notInSlug().ReplaceAllString(dir, "-"); strings.Count(slug, "-") > 1 {
		spellings = append(spellings, slug)
	}
	for _, spelling := range spellings {
		if !slices.Contains(h.spellings, spelling) {
			h.spellings = append(h.spellings, spelling)
		}
	}
}

func slashed(dir string) string { return strings.ReplaceAll(dir, `\`, "/") }

// Replace writes a placeholder for each home in JSON text. It copies nothing if there is none.
func (h *Homes) Replace(raw []byte, placeholder string) []byte {
	for _, spelling := range h.spellings {
		var out []byte
		copied := 0
		for at := 0; ; {
			n := bytes.Index(raw[at:], []byte(spelling))
			if n < 0 {
				break
			}
			start := at + n
			if at = start + len(spelling); isWholePath(scrub.View(raw), span{Start: start, End: at}) {
				out = append(append(slices.Grow(out, len(raw)-copied), raw[copied:start]...), placeholder...)
				copied = at
			}
		}
		if out != nil {
			raw = append(out, raw[copied:]...)
		}
	}
	return raw
}

// beforePath is what may touch a path without being a part of it: an escape, a colour code or a flag such as -I.
var beforePath = lazy.Regexp(`(\\[nrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2}|\[[\d;]*[mK]|[ "]-[A-Za-z]|:-)$`)

// isWholePath reports whether a match is neither the end of a longer path nor the start of a longer name.
func isWholePath(text string, s span) bool {
	before, after := text[max(s.Start-16, 0):s.Start], strings.TrimLeft(text[s.End:min(s.End+4, len(text))], ".")
	inName := "_-"
	if !strings.ContainsAny(text[s.Start:s.End], `/\%`) { // a slug goes on with a hyphen
		inName = ""
	}
	switch {
	case after != "" && scrub.IsAlphanumericOr(after[0], inName):
		return false
	case (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1: // the match would split an escape
		return false
	}
	return before == "" || !scrub.IsAlphanumericOr(before[len(before)-1], "_.~}") || beforePath().MatchString(before)
}
