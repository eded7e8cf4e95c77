package outline

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

const ellipsis = "…"

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// cut shortens a text to about limit bytes, between words if it can.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > limit/2 {
		limit = space
	}
	return text[:limit] + ellipsis
}

// escape spells each character of a text, but for "<=", which is common in queries and opens no tag.
func escape(text string, spell func(markdown.Place) string) string {
	var b strings.Builder
	for p := range markdown.Places([]rune(text)) {
		if p.Char == '<' && p.After == '=' {
			b.WriteByte('<')
		} else {
			b.WriteString(spell(p))
		}
	}
	return b.String()
}

// inString spells text for the inside of a JSON string, or of a double-quoted YAML one.
func inString(text string) string { return escape(text, markdown.Place.InString) }

// linkSign matches what makes a link of a bare address.
var linkSign = lazy.Regexp(`(?i)(www|:/)([./])`)

// prose spells about limit bytes of a text as Markdown that does not start a line. No backtick may follow it directly.
func prose(text string, limit int) string {
	text = escape(cut(oneLine(strings.ReplaceAll(text, "`", "'")), limit), markdown.Place.InProse)
	return linkSign().ReplaceAllString(text, `$1\$2`)
}

// identifier spells the name of a tool or member for use inside a code span, where "!" may not come last.
func identifier(name string) string {
	const longest = 130
	if strings.TrimSpace(name) == "" {
		return `"` + inString(cut(name, longest)) + `"`
	}
	return strings.ReplaceAll(inString(cut(name, longest)), "!", `\u0021`)
}

// Code spells the name of a tool, argument or field as a code span.
func Code(name string) string { return "`" + identifier(name) + "`" }

// Codes lists at most limit names as code, and counts the others.
func Codes(names []string, limit int) string {
	var shown []string
	for _, name := range names[:min(limit, len(names))] {
		shown = append(shown, Code(name))
	}
	if len(names) > limit {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-limit))
	}
	return series(shown)
}

// series joins items as in "a, b and c".
func series(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Quote spells about limit bytes of a recorded text as a JSON string in a code span.
func (s *Skill) Quote(text string, limit int) string { return "`" + s.quoted(text, limit) + "`" }

func (s *Skill) quoted(text string, limit int) string {
	return `"` + inString(cut(s.secrets.Replace(text), limit)) + `"`
}

// JSON spells a recorded value as a code span, with its nesting. Long strings are cut, and once it has about limit
// bytes, an ellipsis stands for the rest of each list and object.
func (s *Skill) JSON(v jsondoc.Value, limit int) string {
	var b strings.Builder
	s.writeJSON(&b, v, limit)
	return "`" + b.String() + "`"
}

func (s *Skill) writeJSON(b *strings.Builder, v jsondoc.Value, limit int) {
	const longestString = 80
	separator := ""
	hasRoom := func() bool {
		b.WriteString(separator)
		if separator = ", "; b.Len() > limit {
			b.WriteString(ellipsis)
			return false
		}
		return true
	}
	switch {
	case !v.Exists():
		b.WriteString("{}")
	case v.Kind() == jsondoc.String:
		b.WriteString(s.quoted(v.Text(), longestString))
	case v.Kind() == jsondoc.Array:
		b.WriteByte('[')
		for _, item := range v.Items() {
			if !hasRoom() {
				break
			}
			s.writeJSON(b, item, limit)
		}
		b.WriteByte(']')
	case v.Kind() == jsondoc.Object:
		b.WriteByte('{')
		for key, member := range v.Members() {
			if !hasRoom() {
				break
			}
			b.WriteString(s.quoted(key.Text(), longestString) + ": ")
			s.writeJSON(b, member, limit)
		}
		b.WriteByte('}')
	default:
		b.WriteString(cut(string(v.Raw()), longestString))
	}
}

// The lines of a section that begin with the same lead are printed as one.
const (
	unknownLead  = "Look up what you refer to first, since a reference to nothing was accepted as "
	replacedLead = "To keep what is there, read it and send it too: "
)

func joined(lines []Line) (fewer []Line) {
	for _, line := range lines {
		at, rest := -1, ""
		for _, lead := range []string{unknownLead, replacedLead} {
			if after, isLed := strings.CutPrefix(line.Text, lead); isLed {
				at, rest = slices.IndexFunc(fewer, func(l Line) bool { return strings.HasPrefix(l.Text, lead) }), after
			}
		}
		if at < 0 {
			fewer = append(fewer, line)
		} else {
			fewer[at].Text = strings.TrimSuffix(fewer[at].Text, ".") + "; " + rest
		}
	}
	return fewer
}

// indented leaves a blank line blank, or else an editor that trims it would spoil the guide.
var indented = strings.NewReplacer("\n\n", "\n\n  ", "\n", "\n  ")

// Item returns the line as it is printed.
func (l Line) Item() string { return "- " + indented.Replace(l.Text) + "\n" }
