package docfile

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const flowHint = "; close the bracket, or put quotes around a value that holds any of [ ] { } , as in 'a[0] == 1'"

// yamlHints name the usual cause of the library's more obscure messages.
var yamlHints = map[string]string{
	"did not find expected alphabetic or numeric character": `; text that starts with & or *, ` +
		`such as "&memory.write", needs quotes`,
	"found character that cannot start any token": "; indent with spaces and not tabs, " +
		"and put text that starts with @ or ` in quotes",
	"did not find expected <document start>": "; JSON documents in a row, as sign writes them, " +
		"belong in a file named .jsonl",
	"mapping values are not allowed in this context": "; check the indentation, and put text that holds a colon in quotes",
	"did not find expected ',' or '}'":               flowHint,
	"did not find expected ',' or ']'":               flowHint,
	"did not find expected key":                      "; check the indentation and the quotes from this line on",
	"did not find expected '-' indicator":            "; check the indentation and the quotes from this line on",
}

// countedFromZero are the messages of the library's parser, which numbers lines from 0. Its scanner numbers them
// from 1, and neither names the first line.
var countedFromZero = []string{
	"did not find expected ',' or ']'", "did not find expected ',' or '}'", "did not find expected '-' indicator",
	"did not find expected <document start>", "did not find expected key", "did not find expected node content",
	"found duplicate %TAG directive", "found duplicate %YAML directive", "found incompatible YAML document",
	"found undefined tag handle",
}

// InvalidYAML turns the YAML library's error about a text into an [Error] that names the line.
func InvalidYAML(name string, text []byte, err error) *Error {
	line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
		if _, cause, _ = strings.Cut(cause, ": "); slices.Contains(countedFromZero, cause) {
			line++
		}
	} else if rest, isAlias := strings.CutPrefix(cause, "unknown anchor '"); isAlias {
		before, _, _ := bytes.Cut(text, []byte("*"+strings.TrimSuffix(rest, "' referenced")))
		line, cause = 1+bytes.Count(before, newline), cause+"; text that starts with * needs quotes"
	}
	hint, number := yamlHints[cause], 0
	for content := range bytes.Lines(text) {
		if number++; number > line {
			break
		} else if bytes.HasPrefix(content, []byte("```")) {
			hint = "; remove the Markdown fence (```) around it"
		} else if number >= line-1 && bytes.ContainsRune(content, '\u00a0') {
			hint = fmt.Sprintf("; line %d holds a no-break space (U+00A0), which YAML takes for text", number)
		}
	}
	return &Error{File: name, Line: min(line, number), Cause: "invalid YAML: " + cause + hint}
}

// checkCharacters refuses what the library would refuse without naming a line.
func checkCharacters(name string, text []byte) error {
	isControl := func(r rune) bool {
		return unicode.IsControl(r) && !unicode.IsSpace(r) || strings.ContainsRune("\v\f\ufffe\uffff", r)
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return &Error{File: name, Line: number, Cause: "this line is not UTF-8; save the file as UTF-8"}
		} else if bytes.ContainsFunc(line, isControl) {
			return &Error{File: name, Line: number, Cause: "this line holds a control character; remove it"}
		}
	}
	return nil
}

// unlessMarkdown returns err, unless the file was only taken for YAML because a heading looks like a comment.
func unlessMarkdown(name string, err error) error {
	if strings.EqualFold(path.Ext(name), ".md") {
		return &Error{File: name, Cause: "it is Markdown, not JSON or YAML"}
	}
	return err
}
