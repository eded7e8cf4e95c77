package grade

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

const maxSubmissionBytes = 16 << 20

// A Submission is a unified diff, prose, or both.
type Submission struct {
	text string
	// files are in the order in which they apply.
	files []*gitdiff.File
	// malformed says why something that began as a diff is none.
	malformed error
}

// Read parses a submission.
// A broken diff is no error, since it is work to be graded; only input that cannot be read, or is too large, fails.
func Read(name string, src io.Reader) (Submission, error) {
	decoded := transform.NewReader(src, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxSubmissionBytes+1))
	if err != nil {
		return Submission{}, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(data) > maxSubmissionBytes {
		return Submission{}, fmt.Errorf("%s is over the limit of 16 MiB for a submission", name)
	}
	s := Submission{text: addPrefixes(unindentFences(restoreLineEnds(string(data))))}
	for _, mail := range mailStart().Split(s.text, -1) {
		files, _, err := gitdiff.Parse(strings.NewReader(mail))
		s.files, s.malformed = append(s.files, copiesFirst(files)...), cmp.Or(s.malformed, err)
	}
	return s, nil
}

// copiesFirst moves the copies in a commit ahead of its other files.
// A copy is of its source as it was before the commit, and the same commit may also change that source.
func copiesFirst(commit []*gitdiff.File) []*gitdiff.File {
	var copies, others []*gitdiff.File
	for _, f := range commit {
		if f.IsCopy {
			copies = append(copies, f)
		} else {
			others = append(others, f)
		}
	}
	return append(copies, others...)
}

// mailStart matches the line that starts each commit in the output of git format-patch. Any other diff is one commit.
var mailStart = lazy.Regexp(`(?m)^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001$`)

func (s Submission) empty() bool { return strings.TrimSpace(s.text) == "" }

// restoreLineEnds undoes a conversion of the whole text to CRLF, which shows in the headers.
// A diff of a CRLF file has headers that end in LF, and stays as it is.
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

// addPrefixes adds a/ and b/ to the names in the output of git diff --no-prefix,
// since the parser drops the first part of every name.
func addPrefixes(text string) string {
	prefixed := func(prefix, name string) string {
		if quoted, isQuoted := strings.CutPrefix(name, `"`); isQuoted {
			return `"` + prefix + quoted
		}
		return prefix + name
	}
	lines := slices.Collect(strings.Lines(text))
	for n, line := range lines {
		names, isHeader := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "diff --git ")
		if !isHeader {
			continue
		}
		from, end := names[:len(names)/2], n+1
		to := from
		for ; end < len(lines) && !hasAnyPrefix(lines[end], "@@ ", "diff --git "); end++ {
			switch words := strings.SplitN(strings.TrimSuffix(lines[end], "\n"), " ", 3); {
			case hasAnyPrefix(lines[end], "rename from ", "copy from "):
				from = words[2]
			case hasAnyPrefix(lines[end], "rename to ", "copy to "):
				to = words[2]
			}
		}
		if names != from+" "+to {
			continue
		}
		lines[n] = "diff --git " + prefixed("a/", from) + " " + prefixed("b/", to) + "\n"
		for at := n + 1; at < end; at++ {
			if strings.HasPrefix(lines[at], "--- "+from) {
				lines[at] = "--- " + prefixed("a/", lines[at][len("--- "):])
			} else if strings.HasPrefix(lines[at], "+++ "+to) {
				lines[at] = "+++ " + prefixed("b/", lines[at][len("+++ "):])
			}
		}
	}
	return strings.Join(lines, "")
}

// gitRemark matches the summary lines that git writes around a diff.
// They shorten, quote and join file names, so they must not be read as prose.
var gitRemark = lazy.Regexp(`^(?: \S.* \| +(?:\d+ ?[-+]*|Bin.*)` +
	`| (?:(?:create|delete) mode|mode change) \d{6} .*` +
	`| (?:rename|copy|rewrite) .* \(\d+%\)|(?:rename|copy) (?:from|to) .*)\n`)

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
		byGit := len(s.files) > 0 && gitRemark().MatchString(line)
		if !byGit && !inHunk[strings.TrimSuffix(line, "\n")] &&
			!hasAnyPrefix(line, "diff ", "--- ", "+++ ", "@@ ", "Binary files ", "Only in ") {
			prose.WriteString(line)
		}
	}
	return prose.String()
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
