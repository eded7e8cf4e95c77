package guide

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/slug"
)

const ellipsis = "…"

func isAlphanumeric(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' }

// isHidden reports whether a character is a control, reorders a line, or carries text that people cannot see.
// Package unicode's tables grow with each release of Go, so they cannot serve.
func isHidden(r rune) bool {
	return r < ' ' || 0x7f <= r && r <= 0x9f || r == 0x61c || r == 0x200b || r == 0x200e || r == 0x200f ||
		0x2028 <= r && r <= 0x202e || 0x2060 <= r && r <= 0x206f || r == 0xfeff || 0xfff9 <= r && r <= 0xfffb ||
		r == 0xfffe || r == 0xffff || 0xe0000 <= r && r <= 0xe0fff
}

// isActive reports whether a host could take the character at text[i] as part of a command (!`cmd`),
// a substitution ($1), an attachment (@path) or a tag. A tag could also pass for one of the guide's placeholders.
func isActive(text string, i int) bool {
	switch text[i] {
	case '`', '$':
		return true
	case '@':
		return i == 0 || !isAlphanumeric(rune(text[i-1]))
	case '<':
		return i+1 == len(text) || text[i+1] != ' ' && text[i+1] != '='
	}
	return false
}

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

// inString spells text for the inside of a JSON string, or of a double-quoted YAML one.
func inString(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			b.WriteString(`\` + `"\nrt`[short:short+1])
		case isActive(text, i) || isHidden(r):
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// quoteYAML never writes "---", at which some hosts end the frontmatter even inside quotes.
func quoteYAML(text string) string {
	return `"` + strings.ReplaceAll(inString(text), "--", `-\u002d`) + `"`
}

// prose spells text as Markdown that does not start a line.
func prose(text string, limit int) string {
	text = cut(oneLine(strings.ReplaceAll(text, "`", "'")), limit)
	var b strings.Builder
	for i, r := range text {
		inWord := i > 0 && i+1 < len(text) && isAlphanumeric(rune(text[i-1])) && isAlphanumeric(rune(text[i+1]))
		switch {
		case isHidden(r):
			b.WriteRune(utf8.RuneError)
		case isActive(text, i):
			fmt.Fprintf(&b, "&#%d;", r)
		case strings.ContainsRune(`\*[]~`, r), r == '_' && !inWord, r == '&' && !strings.HasPrefix(text[i:], "& "):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// identifier spells the name of a tool or member for use inside a code span, where "!" may not come last.
func identifier(name string) string {
	if strings.TrimSpace(name) == "" {
		return `"` + inString(cut(name, 8)) + `"`
	}
	return strings.ReplaceAll(inString(cut(name, 130)), "!", `\u0021`)
}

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

var camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// words splits a name such as getOrderID or get_order_id into lower-case ASCII words.
func words(name string) []string {
	return strings.FieldsFunc(slug.From(camelHump.ReplaceAllString(cut(name, 130), "$1 $2"), 130),
		func(r rune) bool { return r == '-' })
}

// A vocabulary is a list of words.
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
