package grade

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSubmissionBytes = 16 << 20

// A Submission is a unified diff, prose, or both.
type Submission struct {
	text  string
	files []*gitdiff.File
	// malformed says why something that began as a diff is none.
	malformed error
}

// Read fails only if the input cannot be read. A broken diff is work to be graded.
func Read(name string, src io.Reader) (Submission, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(src, unicode.BOMOverride(transform.Nop)), maxSubmissionBytes+1))
	if err != nil {
		return Submission{}, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(data) > maxSubmissionBytes {
		return Submission{}, fmt.Errorf("%s is over the limit of 16 MiB for a submission", name)
	}
	s := Submission{text: unindentFences(restoreLineEnds(string(data)))}
	s.files, _, s.malformed = gitdiff.Parse(strings.NewReader(s.text))
	return s, nil
}

func (s Submission) empty() bool { return strings.TrimSpace(s.text) == "" }

// restoreLineEnds undoes a conversion of the whole text to CRLF. A diff of a CRLF file has bare headers, and stays as it is.
func restoreLineEnds(text string) string {
	for line := range strings.Lines(text) {
		if hasAnyPrefix(strings.TrimLeft(line, " "), "+++ ", "diff --git ") {
			if strings.HasSuffix(line, "\r\n") {
				text = strings.ReplaceAll(text, "\r\n", "\n")
			}
			break
		}
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}

// unindentFences moves a diff that is fenced inside a Markdown list to the margin.
func unindentFences(text string) string {
	lines, indent := slices.Collect(strings.Lines(text)), ""
	for n, line := range lines {
		bare := strings.TrimLeft(line, " ")
		margin, isFence := line[:len(line)-len(bare)], hasAnyPrefix(bare, "```", "~~~")
		switch {
		case indent != "" && isFence && margin == indent:
			lines[n], indent = bare, ""
		case indent != "":
			lines[n] = strings.TrimPrefix(line, indent)
		case isFence && len(margin) > 1 && n+1 < len(lines) && hasAnyPrefix(lines[n+1], margin+"--- ", margin+"diff "):
			lines[n], indent = bare, margin
		}
	}
	return strings.Join(lines, "")
}

// prose is the text around the diff.
func (s Submission) prose() string {
	inHunk := map[string]bool{}
	for _, file := range s.files {
		for _, hunk := range file.TextFragments {
			for _, line := range hunk.Lines {
				inHunk[strings.TrimSuffix(line.String(), "\n")] = true
			}
		}
	}
	var prose strings.Builder
	for line := range strings.Lines(s.text) {
		if !inHunk[strings.TrimSuffix(line, "\n")] && !hasAnyPrefix(line, "diff ", "--- ", "+++ ", "@@ ", "Binary files ", "Only in ") {
			prose.WriteString(line)
		}
	}
	return prose.String()
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
