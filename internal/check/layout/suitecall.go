package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/schemas"
)

const longestLine = 400

// A session puts the calls of one skill into the lines of a [suitePage].
type session struct {
	mask
	calls   []*effect.Call
	effects map[*effect.Call]effect.Effect
	// after has the tool of the last write before each call.
	after map[*effect.Call]string
	// written has the values that writes sent, in order, and sentWords the words of all arguments.
	written   []string
	sentWords map[string]bool
	wholes    map[*effect.Call]string
}

func newSession(skill jsondoc.Value) *session {
	errors, _ := bug.ErrorsOf(skill) // without a pattern that compiles, only the protocol tells a failure
	calls := effect.CallsOf(skill, errors)
	s := &session{
		mask: newMask(skill, calls), effects: map[*effect.Call]effect.Effect{}, after: map[*effect.Call]string{},
		sentWords: map[string]bool{}, wholes: map[*effect.Call]string{},
	}
	s.calls = slices.DeleteFunc(calls, func(c *effect.Call) bool { return c.Tool == "" })
	for _, e := range effect.Of(s.calls) {
		s.effects[e.Write] = e
	}
	lastWrite := ""
	for _, c := range s.calls {
		for _, value := range effect.Values(c.Arguments) {
			if !c.Reads && !s.sent[value] {
				s.written = append(s.written, value)
			}
			s.sent[value] = true
			for _, word := range effect.Words(value) {
				s.sentWords[word] = true
			}
		}
		if s.after[c] = lastWrite; !c.Reads && !c.Failed {
			lastWrite = c.Tool
		}
	}
	return s
}

func (s *session) request(c *effect.Call) string {
	return "> " + c.Tool + " " + shorten(s.value(c.Arguments, inRequest), longestLine)
}

func (s *session) reply(c *effect.Call) string {
	outcome := "  ok: "
	if c.Failed {
		outcome = "  refused: "
	}
	if !result.HasContent(c.Answer) {
		outcome = "  error: "
	}
	text := s.answer(c.Answer, spot{edge: c.Edge, isBrief: true})
	if short := shorten(text, longestLine); strings.Contains(short, "…") {
		return fmt.Sprintf("%s%s  (%d words)", outcome, short, len(effect.Words(s.whole(c))))
	}
	return outcome + text
}

// whole returns all of an answer, with no number on its ids.
func (s *session) whole(c *effect.Call) string {
	if s.wholes[c] == "" {
		s.wholes[c] = s.answer(c.Answer, spot{edge: c.Edge})
	}
	return s.wholes[c]
}

// answer gives the blocks of a result, and its structured content unless that repeats them.
func (s *session) answer(answer jsondoc.Value, at spot) string {
	if !result.HasContent(answer) || s.varies(at, schemas.VariesWholly) {
		return s.value(answer, at)
	}
	var parts []string
	structured, content := answer.Get("structuredContent"), at.in("content")
	for n, block := range answer.Get("content").Items() {
		text, place := block.Get("text"), content.in(strconv.Itoa(n))
		switch {
		case s.varies(content, schemas.VariesWholly) || s.varies(place, schemas.VariesWholly):
			parts = append(parts[:min(len(parts), n)], "<varies>")
		case text.Kind() == jsondoc.String:
			parts = append(parts, s.prose(text, place.in("text")))
		default:
			parts = append(parts, s.value(block, place))
		}
		for _, member := range structured.Members() {
			if structured.Len() == 1 && (member.Equal(text) || member.Equal(opened(text))) {
				structured = jsondoc.Value{}
			}
		}
		if structured.Equal(opened(text)) {
			structured = jsondoc.Value{}
		}
	}
	if s.varies(content, schemas.VariesInOrder) {
		slices.Sort(parts)
	}
	if structured.Exists() {
		parts = append(parts, "structured "+s.value(structured, at.in("structuredContent")))
	}
	return cmp.Or(strings.Join(slices.Compact(parts), " | "), "(nothing)")
}

// form lists the words that the server chose for an answer, and what kinds of empty value it has.
func (s *session) form(c *effect.Call) []string {
	text := s.whole(c)
	form := slices.DeleteFunc(effect.Words(strings.ReplaceAll(text, `\n`, " ")), func(word string) bool {
		return s.sentWords[word] || strings.ContainsAny(word, "0123456789")
	})
	for _, empty := range []string{"", "[]", "{}", `""`} {
		if strings.Contains(text, empty) {
			form = append(form, empty)
		}
	}
	slices.Sort(form)
	return slices.Compact(form)
}

// change says which written values the reads gained or lost over a write, or "" if they cannot tell. It quotes nothing
// else of them, so that a change in how another tool answers leaves this page alone.
func (s *session) change(c *effect.Call) string {
	e := s.effects[c]
	changed := slices.DeleteFunc(slices.Clone(e.Pairs), func(p effect.Pair) bool { return len(p.Changes.Real()) == 0 })
	var gained, lost, kept []string
	for _, value := range s.written {
		for _, p := range changed {
			if more := holding(p.After, value) - holding(p.Before, value); more > 0 {
				gained = append(gained, value)
			} else if more < 0 {
				lost = append(lost, value)
			}
		}
	}
	for _, value := range effect.Values(c.Arguments) {
		if slices.ContainsFunc(e.Later, func(r *effect.Call) bool { return holding(r, value) > 0 }) {
			kept = append(kept, value)
		}
	}
	switch {
	case len(gained)+len(lost) > 0:
		return strings.TrimSuffix(s.listed("gains", gained)+s.listed("loses", lost), "; ")
	case slices.ContainsFunc(changed, func(p effect.Pair) bool { return s.whole(p.Before) != s.whole(p.After) }):
		return "changes"
	case c.Failed:
		return ""
	case len(e.Pairs) > 0:
		return "no change seen"
	}
	return strings.TrimSuffix(s.listed("holds", kept), "; ")
}

// holding counts the records of an answer that say a value. A very short one could stand in any answer.
func holding(read *effect.Call, value string) int {
	const shortest = 3
	if read.Failed || len(value) < shortest || limits.Reached() {
		return 0
	}
	return len(read.State.Holding(value))
}

func (s *session) listed(verb string, values []string) string {
	const most, longest = 4, 60
	var shown []string
	all := slices.Compact(values)
	values = slices.DeleteFunc(slices.Clone(all), func(value string) bool { // one may be only the start of another
		return limits.Reached() ||
			slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, value+" ") })
	})
	for _, value := range values[:min(most, len(values))] {
		shown = append(shown, `"`+shorten(s.text(value, inRequest), longest)+`"`)
	}
	if len(values) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(values)-most))
	} else if len(values) == 0 {
		return ""
	}
	return verb + " " + strings.Join(shown, ", ") + "; "
}

// shorten keeps the start and the end of a long text.
func shorten(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest*3/4]) + " … " + string(runes[len(runes)-longest/4:])
	}
	return text
}
