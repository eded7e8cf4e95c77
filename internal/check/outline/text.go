package outline

import (
	"cmp"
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

// anyDirectory puts a placeholder where evidence names its scratch directory.
var anyDirectory = strings.NewReplacer("{scratch}", "<dir>")

// said spells about limit bytes of a recorded text as a JSON string in a code span.
func (s *Skill) said(text string, limit int) string { return "`" + s.quoted(text, limit) + "`" }

func (s *Skill) quoted(text string, limit int) string {
	return `"` + anyDirectory.Replace(inString(cut(s.secrets.Replace(text), limit))) + `"`
}

// A speller writes JSON for the inside of a code span. It cuts each text to about longest bytes, and once it has no
// room for more items and members, an ellipsis stands for the rest of each list and object.
type speller struct {
	*Skill
	longest, room int
	// instead returns what to write for the scalar of a name, or "" to write the scalar.
	instead func(name string, v jsondoc.Value) string
}

func (p *speller) spell(name string, v jsondoc.Value) string {
	var parts []string
	add := func(label, name string, part jsondoc.Value) {
		if p.room--; p.room >= 0 {
			parts = append(parts, label+p.spell(name, part))
		} else if !slices.Contains(parts, ellipsis) {
			parts = append(parts, ellipsis)
		}
	}
	for key, member := range v.Members() {
		add(p.quoted(key.Text(), p.longest)+": ", key.Text(), member)
	}
	for _, item := range v.Items() {
		add("", name, item)
	}
	switch v.Kind() {
	case jsondoc.Object, jsondoc.Absent:
		return "{" + strings.Join(parts, ", ") + "}"
	case jsondoc.Array:
		return "[" + strings.Join(parts, ", ") + "]"
	case jsondoc.String:
		return cmp.Or(p.instead(name, v), p.quoted(v.Text(), p.longest))
	}
	return cmp.Or(p.instead(name, v), cut(string(v.Raw()), p.longest))
}

// brief spells the start of a recorded value as a code span.
func (s *Skill) brief(v jsondoc.Value) string {
	p := speller{Skill: s, longest: 80, room: 6, instead: func(string, jsondoc.Value) string { return "" }}
	return "`" + p.spell("", v) + "`"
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
