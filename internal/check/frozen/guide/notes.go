package guide

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// notes are the author's own part of a guide.
type notes struct{ name, description, license, version, body string }

const maxDescription = 1024 // in UTF-16 units

var (
	hostActions = []struct {
		pattern func() *regexp.Regexp
		cause   string
	}{
		{lazy.Regexp("!`|(```|~~~)\\s*!"), "a host would run this as a command; keep ! apart from the backtick"},
		{lazy.Regexp(`\$(ARGUMENTS|\d|\{)`), "a host would substitute what follows $; write &#36; for the sign"},
		{lazy.Regexp(`(^|\s)@\S`), "a host would attach the file named after @; put it in backticks"},
	}
	fenceMark  = lazy.Regexp("^ {0,3}(`{3,}|~{3,})([^`]*)$")
	topHeading = lazy.Regexp(`^ {0,3}##? `)
)

func refuseNotes(line int, cause string) error {
	return &finding.Error{Findings: []finding.Finding{{Code: finding.Syntax, File: "notes", Line: line, Message: cause}}}
}

func readNotes(file []byte) (n notes, err error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(file), "\ufeff"))
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if cause := objection(line); cause != "" {
			return n, refuseNotes(i+1, cause)
		}
	}
	start := 0
	for start < len(lines)-1 && strings.TrimSpace(lines[start]) == "" {
		start++
	}
	if strings.TrimSpace(lines[start]) == "---" {
		end := start + 1
		for end < len(lines) && strings.TrimRight(lines[end], " \t") != "---" {
			end++
		}
		if end == len(lines) {
			return n, refuseNotes(start+1, "the frontmatter has no closing --- line")
		}
		if err := n.readFrontmatter(lines[start+1:end], start+1); err != nil {
			return n, err
		}
		start = end + 1
	}
	return n, n.readBody(lines[start:], start)
}

// objection says why a line cannot be in a guide, or returns "".
func objection(line string) string {
	if !utf8.ValidString(line) {
		return "this line is not UTF-8; save the file as UTF-8"
	}
	for _, r := range line {
		if r != '\t' && markdown.IsHidden(r) {
			return fmt.Sprintf("this line holds a control or invisible character, %U; remove it, and save the file as UTF-8", r)
		}
	}
	for _, action := range hostActions {
		if action.pattern().MatchString(line) {
			return action.cause
		}
	}
	return ""
}

// readFrontmatter takes the number of lines that stand before the given ones, as readBody does.
func (n *notes) readFrontmatter(lines []string, before int) error {
	var document yaml.Node
	padded := strings.Repeat("\n", before) + strings.Join(lines, "\n") // so that YAML counts the file's lines
	if err := yaml.Unmarshal([]byte(padded), &document); err != nil {
		invalid := docfile.InvalidYAML("notes", []byte(padded), err)
		return refuseNotes(invalid.Line, "the frontmatter is "+invalid.Cause)
	}
	if len(document.Content) == 0 {
		return nil
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return refuseNotes(root.Line, "the frontmatter must be lines of key: value")
	}
	fields := map[string]*string{
		"name": &n.name, "description": &n.description, "license": &n.license, "version": &n.version,
	}
	for i := 0; i < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		field, text := fields[key.Value], oneLine(value.Value)
		var cause string
		switch {
		case field == nil:
			cause = "notes may set only name, description, license and version"
		case *field != "":
			cause = "it is set twice"
		case value.Kind != yaml.ScalarNode || text == "":
			cause = "it must be a text that is not empty"
		case field == &n.name && slugOf(text, maxName) != text:
			cause = "it must be at most 64 lower-case letters, digits and single hyphens between them"
		case strings.ContainsAny(text, "<>") || len(utf16.Encode([]rune(text))) > maxDescription:
			cause = "hosts refuse angle brackets here, and over 1,024 characters"
		default:
			*field, cause = text, objection(text) // YAML's escapes can spell what the line itself does not hold
		}
		if cause != "" {
			return refuseNotes(key.Line, quoteYAML(cut(key.Value, 40))+": "+cause)
		}
	}
	return nil
}

// readBody lowers the top headings, so that all of the notes stay under the heading that marks them as the author's.
func (n *notes) readBody(lines []string, before int) error {
	fence, openedAt := "", 0
	for i, line := range lines {
		mark := fenceMark().FindStringSubmatch(line)
		switch {
		case fence == "" && mark != nil:
			fence, openedAt = mark[1], before+i+1
		case fence == "":
			lines[i] = topHeading().ReplaceAllString(line, "### ")
		case mark != nil && strings.HasPrefix(mark[1], fence) && strings.TrimSpace(mark[2]) == "":
			fence = ""
		}
	}
	if fence != "" {
		return refuseNotes(openedAt, "this code fence is never closed, so it would take in the rest of the guide")
	}
	n.body = strings.TrimLeft(strings.TrimRight(strings.Join(lines, "\n"), " \t\n"), "\n")
	return nil
}
