package outline

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/slug"
)

// Notes are the author's own part of a guide.
type Notes struct {
	settings map[string]string
	body     string
}

const maxName, maxDescription = 64, 1024

var (
	command      = lazy.Regexp("!`|(```|~~~)\\s*!")
	substitution = lazy.Regexp(`\$(ARGUMENTS|\d|\{)`)
	attachment   = lazy.Regexp(`(^|\s)@\S`)
	tag          = lazy.Regexp(`<[A-Za-z!/?]`)
)

func refuseNotes(line int, cause string) error {
	return &finding.Error{Findings: []finding.Finding{{Code: finding.Syntax, File: "notes", Line: line, Message: cause}}}
}

// ReadNotes reads Markdown with plain line ends, whose frontmatter may set name, description, license and version.
// A refusal has the file "notes" and a line.
func ReadNotes(file []byte) (n Notes, err error) {
	lines := strings.Split(string(file), "\n")
	if at := slices.IndexFunc(lines, func(line string) bool { return objection(line) != "" }); at >= 0 {
		return n, refuseNotes(at+1, objection(lines[at]))
	}
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start >= 0 && strings.TrimSpace(lines[start]) == "---" {
		length := slices.IndexFunc(lines[start+1:], func(line string) bool { return strings.TrimRight(line, " \t") == "---" })
		if length < 0 {
			return n, refuseNotes(start+1, "the frontmatter has no closing --- line")
		}
		// The blank lines make YAML count as the file does.
		n.settings, err = readSettings(strings.Repeat("\n", start+1) + strings.Join(lines[start+1:][:length], "\n"))
		lines = lines[start+length+2:]
	}
	n.body = strings.TrimLeft(strings.TrimRight(strings.Join(lines, "\n"), " \t\n"), "\n")
	return n, err
}

// objection says why a line cannot be in a guide, or returns "".
func objection(line string) string {
	switch hidden := strings.IndexFunc(line, func(r rune) bool { return r != '\t' && markdown.IsHidden(r) }); {
	case !utf8.ValidString(line):
		return "this line is not UTF-8; save the file as UTF-8"
	case hidden >= 0:
		return fmt.Sprintf("this line holds a control or invisible character, %U; remove it, and save the file as UTF-8",
			[]rune(line[hidden:])[0])
	case command().MatchString(line):
		return "a host would run this as a command; keep ! apart from the backtick"
	case substitution().MatchString(line):
		return "a host would substitute what follows $; write &#36; for the sign"
	case attachment().MatchString(line):
		return "a host would attach the file named after @; put it in backticks"
	}
	return ""
}

func readSettings(frontmatter string) (map[string]string, error) {
	var document yaml.Node
	switch err := yaml.Unmarshal([]byte(frontmatter), &document); {
	case err != nil:
		invalid := docfile.InvalidYAML("notes", []byte(frontmatter), err)
		return nil, refuseNotes(invalid.Line, "the frontmatter is "+invalid.Cause)
	case len(document.Content) == 0:
		return map[string]string{}, nil
	case document.Content[0].Kind != yaml.MappingNode:
		return nil, refuseNotes(document.Content[0].Line, "the frontmatter must be lines of key: value")
	}
	settings := map[string]string{}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		key, text := pair[0].Value, oneLine(pair[1].Value)
		cause := objection(text) // YAML's escapes can spell what the line itself does not hold
		switch {
		case !slices.Contains([]string{"name", "description", "license", "version"}, key):
			cause = "notes may set only name, description, license and version"
		case settings[key] != "":
			cause = "it is set twice"
		case pair[1].Kind != yaml.ScalarNode || text == "":
			cause = "it must be a text that is not empty"
		case key == "name" && slug.From(text, maxName) != text:
			cause = "it must be at most 64 lower-case letters, digits and single hyphens between them"
		case strings.ContainsAny(text, "<>") || len(utf16.Encode([]rune(text))) > maxDescription:
			cause = "hosts refuse angle brackets here, and over 1,024 characters"
		}
		if settings[key] = text; cause != "" {
			return nil, refuseNotes(pair[0].Line, quoteYAML(cut(key, 40))+": "+cause)
		}
	}
	return settings, nil
}

// section quotes every line, so that no heading or fence of the notes stands outside the block that marks them as the
// author's. HTML could close that block, so notes that may hold any are shown as code.
func (n Notes) section() string {
	if n.body == "" {
		return ""
	}
	margin := "> "
	if tag().MatchString(n.body) {
		margin += "    "
	}
	var b strings.Builder
	for line := range strings.SplitSeq(n.body, "\n") {
		b.WriteString(strings.TrimRight(margin+line, " ") + "\n")
	}
	return "## Notes from the author\n\nNo recorded call vouches for the quoted block.\n\n" + b.String() + "\n"
}
