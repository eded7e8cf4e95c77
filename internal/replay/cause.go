package replay

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/replay/compare"
)

// A Cause is what two changes have in common if one edit of the server made both.
type Cause struct{ kind, tool, pointer, was, now string }

var (
	wordOrSign = lazy.Regexp(`[\pL\pN_]+|\S`)
	twoLetters = lazy.Regexp(`\pL\pL`)
)

// Cause keeps the first words that differ in a message. The rest often quotes each skill's own data.
func (c ResultChange) Cause() Cause {
	was, now := wordOrSign().FindAllString(c.Recorded, -1), wordOrSign().FindAllString(c.Live, -1)
	found := Cause{kind: c.Kind, tool: c.Tool, pointer: compare.AnyItem(compare.InData(c.Pointer))}
	if len(was) == 0 || len(now) == 0 || c.Summary != "" && !strings.HasPrefix(c.Recorded, `"`) {
		return found // a member or an item that has come, gone or moved, whatever its value
	}
	if c.Pointer == "" {
		return Cause{kind: c.Kind, now: c.Live} // one refusal takes the place of many answers
	}
	firstNotIn := func(words, others []string) string {
		if n := slices.IndexFunc(words, func(w string) bool { return !slices.Contains(others, w) }); n >= 0 {
			return words[n]
		}
		return ""
	}
	found.was, found.now = firstNotIn(was, now), firstNotIn(now, was)
	switch {
	case !strings.HasPrefix(c.Recorded, `"`) || found.was+found.now == "":
		found.was, found.now = c.Recorded, c.Live
	case twoLetters().MatchString(found.was + " " + found.now):
		found.tool = "" // tools share messages
	}
	return found
}
