package compare

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// An Ignore names a part of results that is not to be compared. One of its patterns is set.
type Ignore struct{ pointer, text *regexp.Regexp }

// ParseIgnore reads the name of a member, a JSON Pointer in which * stands for any one step, or "text:" and a
// regular expression.
func ParseIgnore(spec string) (Ignore, error) {
	if pattern, isText := strings.CutPrefix(spec, "text:"); isText && pattern != "" {
		text, err := regexp.Compile(pattern)
		return Ignore{text: text}, err
	} else if pattern == "" {
		return Ignore{}, errors.New("it names nothing")
	}
	pattern := regexp.QuoteMeta(jsondoc.Pointer(spec))
	if strings.HasPrefix(spec, "/") {
		pattern = "^" + strings.ReplaceAll(regexp.QuoteMeta(spec), `\*`, `[^/]*`)
	}
	pointer, err := regexp.Compile(pattern + "$")
	return Ignore{pointer: pointer}, err
}

func (c *Comparer) isIgnored(at spot) bool {
	return slices.ContainsFunc(c.rules.Ignore, func(i Ignore) bool {
		return i.pointer != nil && (i.pointer.MatchString(at.pointer) || i.pointer.MatchString(InData(at.pointer)))
	})
}

// isIgnoredText reports whether two texts match once the passages that the user named are left out of both.
func (c *Comparer) isIgnoredText(at spot, recorded, live string) bool {
	var patterns []*regexp.Regexp
	for _, i := range c.rules.Ignore {
		if i.text != nil {
			patterns = append(patterns, i.text)
		}
	}
	if len(patterns) == 0 {
		return false
	}
	was := split(recorded)
	marks := c.marks(at, was)
	text := prose{Comparer: c, spot: at}
	for _, n := range outside(patterns, recorded, was) {
		text.recorded = append(text.recorded, word{" ", was[n].text, was[n].isTime})
		text.marks = append(text.marks, marks[n])
	}
	now := split(live)
	for _, n := range outside(patterns, live, now) {
		text.live = append(text.live, word{" ", now[n].text, now[n].isTime})
	}
	// The words are no longer counted as the live text counts them.
	trusted := len(c.found.Trusted)
	matches := text.matches()
	for n := range c.found.Trusted[trusted:] {
		c.found.Trusted[trusted+n].Words = []int{0, len(now)}
	}
	return matches
}

// outside returns the positions of the words that no match of a pattern touches.
func outside(patterns []*regexp.Regexp, text string, words []word) (kept []int) {
	matched := make([]bool, len(text))
	for _, pattern := range patterns {
		for _, at := range pattern.FindAllStringIndex(text, -1) {
			for n := at[0]; n < at[1]; n++ {
				matched[n] = true
			}
		}
	}
	end := 0
	for n, w := range words {
		start := end + len(w.space)
		if end = start + len(w.text); !slices.Contains(matched[start:end], true) {
			kept = append(kept, n)
		}
	}
	return kept
}
