package redact

import (
	"iter"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

const quotes = "\"'`"

// An assignment is a name before = or :, as in a query, a header, a settings file, JSON or code.
type assignment struct {
	name    string
	secrecy secrecy
	// nameQuote closes the name, with the backslashes that escape it.
	nameQuote string
	// tight is true for name=value, which is seldom code or prose.
	tight bool
	// start is where the name starts, and value where the value does, with any quote.
	start, value int
}

func assignments(text string, yield func(assignment) bool) {
	for at := range len(text) {
		if text[at] != '=' && text[at] != ':' {
			continue
		}
		if a := assignmentAt(text, at); a.secrecy != ordinary && !yield(a) {
			return
		}
	}
}

func assignmentAt(text string, sign int) (a assignment) {
	before := strings.TrimRight(strings.TrimSuffix(text[:sign], " ?"), " \t") // make also assigns with ?=
	if strings.HasSuffix(before, `"]`) || strings.HasSuffix(before, `']`) {
		before = before[:len(before)-1]
	}
	if before != "" && isOneOf(before[len(before)-1], quotes) {
		end := len(strings.TrimRight(before[:len(before)-1], `\`))
		before, a.nameQuote = before[:end], before[end:]
	}
	start := scrub.RunStart(before, len(before), "_-.")
	if start > 0 && start < len(before) && before[start-1] == '\\' && isOneOf(before[start], "nrt") {
		start++
	}
	a.name, a.start = before[start:], start
	if a.secrecy = secrecyOf(a.name); a.secrecy == ordinary {
		return a
	}
	rest := text[sign+1:]
	switch {
	case strings.HasPrefix(rest, ":"), text[sign] == '=' && strings.HasPrefix(rest, "="), // a scope, a comparison
		// A path, as in /etc/passwd:root, or a part of an ARN.
		text[sign] == ':' && start > 0 && a.nameQuote == "" && isOneOf(text[start-1], "/:"):
		return assignment{}
	case strings.HasPrefix(rest, "="), strings.HasPrefix(rest, ">"):
		rest = rest[1:]
	}
	a.value = len(text) - len(strings.TrimLeft(rest, " \t"))
	a.tight = text[sign] == '=' && len(before) == sign
	if a.tight && a.value > len(text)-len(rest) { // the value is empty, and the next word is something else
		return assignment{}
	}
	return a
}

// namedValues yields the values that are secret by their names.
func namedValues(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		done := 0
		assignments(text, func(a assignment) bool {
			if a.value < done {
				return true
			}
			s, firstLine := a.block(text)
			if s.End == 0 {
				s = a.find(text)
				firstLine = text[s.Start:s.End]
			}
			start := a.secrecy.secretPart(firstLine)
			if start >= 0 || s.End-s.Start > 300 {
				done = s.End
			}
			return start < 0 || yield(span{Start: s.Start + start, End: s.End})
		})
	}
}

var shortNumber = lazy.Regexp(`^\d{4,40}\s*[,}]`)

// quoteNumbers replaces a password that JSON text holds as a number. The marker needs quotes there.
func quoteNumbers(text string, spare func(string) bool) string {
	var clean strings.Builder
	copied := 0
	assignments(text, func(a assignment) bool {
		if a.secrecy == certain && a.nameQuote != "" && a.value >= copied &&
			shortNumber().MatchString(text[a.value:min(a.value+80, len(text))]) &&
			!spare(text[a.value:scrub.RunEnd(text, a.value, "")]) {
			clean.WriteString(text[copied:a.value] + a.nameQuote + secretMarker + a.nameQuote)
			copied = scrub.RunEnd(text, a.value, "")
		}
		return true
	})
	if copied == 0 {
		return text
	}
	return clean.String() + text[copied:]
}

// find returns the value without its quotes. It is empty if what follows the name is no literal.
func (a assignment) find(text string) span {
	rest := strings.TrimLeft(text[a.value:], `\`)
	if rest != "" && isOneOf(rest[0], quotes) {
		start := len(text) - len(rest) + 1
		// In "password=", the quote closes something.
		if a.nameQuote == "" && start < len(text) && isOneOf(text[start], ",:;)]} \t\r\n") {
			return span{}
		}
		return span{Start: start, End: quotedEnd(text, start, rest[0], start-1-a.value)}
	}
	if strings.HasSuffix(a.nameQuote, `"`) {
		return span{}
	}
	if !a.tight && call().MatchString(text[a.value:min(a.value+100, len(text))]) {
		return span{}
	}
	if a.secrecy == header {
		return span{Start: a.value, End: headerEnd(text, a.value)}
	}
	end := bareEnd(text, a.value)
	if a.isCodeOrProse(text[a.value:end], text[end:]) {
		return span{}
	}
	return span{Start: a.value, End: end}
}

// quotedEnd finds the end of a string whose quotes are escaped by that many backslashes.
func quotedEnd(text string, start int, quote byte, escapes int) int {
	backslashes := 0
	for at := start; at < len(text) && text[at] != '\n'; at++ {
		switch c := text[at]; {
		case c == '\\':
			backslashes++
			continue
		case c == quote && backslashes%(2*escapes+2) == escapes:
			return at - escapes
		case c == quote && backslashes < escapes,
			c == '"' && quote != '"' && at+1 < len(text) && isOneOf(text[at+1], ",:]}"):
			return bareEnd(text, start) // a string around this one ends first
		}
		backslashes = 0
	}
	return bareEnd(text, start)
}

const headerPart = `(?:="[\w.+/=|%-]+"|=\\"[\w.+/=|%-]+\\"|[^\s"'\\&;,` + "`])*"

var (
	headerValue   = lazy.Regexp(`^(?:[\w-]+ )?` + headerPart + `(?:[;,] ?[\w.-]+` + headerPart + `)*`)
	nextParameter = lazy.Regexp(`^[&;,](?:amp;)?[\w. -]{1,30}=`)
)

func headerEnd(text string, start int) int {
	return start + len(headerValue().FindString(text[start:min(start+8000, len(text))]))
}

// bareEnd finds the end of a value that has no quotes.
func bareEnd(text string, start int) int {
	end := start
	for ; end < len(text) && text[end] > ' ' && !isOneOf(text[end], quotes+`\`); end++ {
		if c := text[end]; c == '<' && strings.HasPrefix(text[end:], "</") ||
			(c == '&' || c == ';' || c == ',') && nextParameter().MatchString(text[end:min(end+40, len(text))]) {
			break
		}
	}
	if value := text[start:end]; !strings.Contains(value, "{") {
		return start + len(strings.TrimRight(value, "&;,)}:"))
	}
	return start + len(strings.TrimRight(text[start:end], "&;,)"))
}

var (
	// An expression is a call, an index, a list, a block or a pointer.
	expression = lazy.Regexp(`^([A-Za-z_][A-Za-z_.:]*(\d\d)?[(\[<]([A-Za-z_(\[)\]>.,]*$|\))|` +
		`[\[{(]|<[A-Za-z_-]*$|[&*!][A-Za-z_.]+$)`)
	call       = lazy.Regexp(`^([a-z_][\w.]*(\(|\[[\w+-]*\])|&[A-Za-z_.]+\{|//\s)`)
	constant   = lazy.Regexp(`^(\d{1,3}|0x[[:xdigit:]]{1,4})$`)
	identifier = lazy.Regexp(`^[A-Za-z_]+(\??\.[A-Za-z_]+)*$`)
	sentence   = lazy.Regexp(`^ [A-Za-z]+\b([^=:]|$)`)
)

func (a assignment) isCodeOrProse(value, after string) bool {
	switch {
	case value == "", strings.HasPrefix(value, scrub.MarkerPrefix):
		return false
	case expression().MatchString(value), !a.tight && constant().MatchString(value),
		a.secrecy < certain && strings.ContainsAny(value, "([<"):
		return true
	case !identifier().MatchString(value):
		return false
	case strings.EqualFold(value, a.name[strings.LastIndexByte(a.name, '.')+1:]),
		secrecyOf(value) != ordinary && (strings.ContainsAny(value, "._") || camelCase().MatchString(value)):
		return true
	}
	return !a.tight && isWords(value) &&
		(strings.Contains(value, ".") || sentence().MatchString(after[:min(len(after), 40)]))
}
