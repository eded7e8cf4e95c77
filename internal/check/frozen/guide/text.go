package guide

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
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

// quoteYAML never writes "---", at which some hosts end the frontmatter even inside quotes.
func quoteYAML(text string) string {
	return `"` + strings.ReplaceAll(inString(text), "--", `-\u002d`) + `"`
}

// prose spells text as Markdown that does not start a line.
func prose(text string, limit int) string {
	return escape(cut(oneLine(strings.ReplaceAll(text, "`", "'")), limit), markdown.Place.InProse)
}

// identifier spells the name of a tool or member for use inside a code span, where "!" may not come last.
func identifier(name string) string {
	if strings.TrimSpace(name) == "" {
		return `"` + inString(cut(name, 8)) + `"`
	}
	return identifierPart(cut(name, 130))
}

func identifierPart(text string) string { return strings.ReplaceAll(inString(text), "!", `\u0021`) }

func code(name string) string { return "`" + identifier(name) + "`" }

// some lists at most limit names as code, and counts the others.
func some(names []string, limit int) string {
	var shown []string
	for _, name := range names[:min(limit, len(names))] {
		shown = append(shown, code(name))
	}
	if len(names) > limit {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-limit))
	}
	return series(shown, "and")
}

func series(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

var camelHump = lazy.Regexp(`([a-z0-9])([A-Z])`)

// words splits a name such as getOrderID or get_order_id into lower-case ASCII words.
func words(name string) []string {
	return strings.FieldsFunc(slugOf(camelHump().ReplaceAllString(cut(name, 130), "$1 $2"), 130),
		func(r rune) bool { return r == '-' })
}

// A vocabulary is a list of words. These are not the explorer's, which may improve, while a guide's may not change.
type vocabulary []string

func (v vocabulary) isIn(name []string) bool {
	return slices.ContainsFunc(name, func(word string) bool { return slices.Contains(v, word) })
}

func (v vocabulary) ends(name []string) bool { return v.isIn(name[max(0, len(name)-1):]) }

var (
	readVerbs   = vocabulary(strings.Fields("get list read search find describe show view query extract count fetch"))
	makeVerbs   = vocabulary(strings.Fields("create add write new save insert append commit update edit"))
	removeVerbs = vocabulary(strings.Fields("delete remove clear drop close move rename archive reset purge"))
	otherVerbs  = vocabulary(strings.Fields("set cancel copy apply mark approve open run format convert merge " +
		"export import complete switch manage validate sort send"))
	idWords = vocabulary(strings.Fields("id ids uuid guid"))
	// referenceWords end the names of arguments that point to something, but that a caller may also choose.
	referenceWords = vocabulary(strings.Fields("key sku hash sha revision ref token handle cursor index slug number"))
)
