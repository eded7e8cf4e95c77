package redact

import (
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// blockOpening is what YAML puts between a name and a value on the lines below. The line break may be escaped.
var blockOpening = lazy.Regexp(`^(?:(?:!!|&)\w+ +)?([|>][-+\d]{0,2})?[ \t]*(?:#[^\n\\"]*)?(?:\r|\\+r)?(\n|\\+n)`)

// gutter is what may stand before the text of a line: indentation, a line number, or the sign of a diff.
const gutter = " \t" + digits + "→:|+->"

// block returns a value that stands indented below its name, and its first line. The span is empty if there is none.
func (a assignment) block(text string) (value span, firstLine string) {
	const farthest = 200
	if a.tight || a.value == len(text) || !isOneOf(text[a.value], "|>!&#\r\n\\") {
		return span{}, ""
	}
	opening := blockOpening().FindStringSubmatch(text[a.value:min(a.value+farthest, len(text))])
	if opening == nil {
		return span{}, ""
	}
	isMarked, lineBreak := opening[1] != "", opening[2]
	lead := text[max(a.start-farthest, 0):a.start]
	lead = strings.TrimRight(lead, quotes+`\`)
	if n := strings.LastIndex(lead, lineBreak); n >= 0 {
		lead = lead[n+len(lineBreak):]
	}
	column := len(lead) - strings.LastIndexByte(lead, '"') - 1

	for at := a.value + len(opening[0]); at < len(text); {
		line, _, _ := strings.Cut(text[at:], lineBreak)
		next := at + len(line) + len(lineBreak)
		if lineBreak != "\n" { // a quote ends the string that holds the YAML
			if n := closingQuote(line, len(lineBreak)-1); n >= 0 {
				line, next = line[:n], len(text)
			}
			line = strings.TrimRight(strings.TrimSuffix(line, lineBreak[:len(lineBreak)-1]+"r"), `\`)
		}
		line = strings.TrimRight(line, " \t\r")
		margin, content := line[:min(column, len(line))], line[min(column, len(line)):]
		if strings.Trim(margin, gutter) != "" || content != "" && !isOneOf(content[0], " \t") {
			break
		}
		if content = strings.TrimLeft(content, " \t"); content != "" {
			if value.End == 0 {
				value.Start, firstLine = at+len(line)-len(content), content
			}
			if value.End = at + len(line); !isMarked {
				break
			}
		}
		at = next
	}
	// With no | or >, what is indented is more often a mapping, code or prose.
	if !isMarked && (strings.ContainsAny(firstLine, " :,;(){}[]") || isWords(strings.Trim(firstLine, quotes))) {
		return span{}, ""
	}
	return value, firstLine
}

// closingQuote finds where a string ends in which that many backslashes begin an escape, or returns -1.
func closingQuote(line string, escapes int) int {
	for at := range len(line) {
		if line[at] == '"' {
			if start := len(strings.TrimRight(line[:at], `\`)); (at-start)%(2*escapes) < escapes {
				return start
			}
		}
	}
	return -1
}
