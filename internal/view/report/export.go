package report

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/verify"
)

// exportFile is the name under which the page saves its documents.
const exportFile = "evidence.jsonl"

// An Invocation is how a report was asked for. The page needs it to suggest commands that reach the same verdict.
type Invocation struct {
	// Policy has already been applied to the report, and PolicyFlags are the arguments that gave it.
	Policy      verify.Policy
	PolicyFlags []string
	// Inputs are the paths that were verified, with "-" for stdin.
	Inputs []string
}

// An export is the documents that the page offers for download, and the ways to check the page's verdict.
type export struct {
	File      string `json:"file"`
	Documents []blob `json:"documents,omitempty"`
	// Command verifies the download, and gives Status.
	Command string        `json:"command"`
	Status  verify.Status `json:"status,omitempty"`
	// OriginalCommand verifies the report's own inputs.
	OriginalCommand string `json:"original_command"`
	ReadsStdin      bool   `json:"reads_stdin,omitempty"`
	// NeedsFiles is set if the commands name a charter or keys, which the page does not carry.
	NeedsFiles bool `json:"needs_files,omitempty"`
}

// newExport verifies the documents as a reader would. Their status can differ from the report's, because they lack
// what is withheld and whatever else a pack or guide held.
func (v *view) newExport(asked Invocation) (export, error) {
	e := export{
		File: exportFile, Command: asked.command(exportFile), OriginalCommand: asked.command(asked.Inputs...),
		ReadsStdin: slices.Contains(asked.Inputs, "-"),
		NeedsFiles: asked.Policy.Charter != nil || len(asked.Policy.Keys) > 0,
	}
	var lines [][]byte
	added := map[blob]bool{}
	for _, s := range v.Subjects {
		for _, id := range v.documentsOf(s) {
			if !added[id] {
				added[id], e.Documents, lines = true, append(e.Documents, id), append(lines, v.Blobs.lines[id])
			}
		}
	}
	if len(lines) == 0 {
		return e, nil
	}
	again := verify.Bytes(exportFile, bytes.Join(lines, []byte("\n")))
	err := asked.Policy.Apply(again)
	e.Status = again.Status
	return e, err
}

// documentsOf lists what is exported for a subject, starting with its oldest ancestor.
func (v *view) documentsOf(s *subject) []blob {
	if s == nil || s.Withheld != "" {
		return nil
	}
	return append(v.documentsOf(v.Ancestors[s.Parent]), s.documents...)
}

func (asked Invocation) command(inputs ...string) string {
	words := append([]string{"supervisor", "verify"}, asked.PolicyFlags...)
	if slices.ContainsFunc(inputs, func(path string) bool { return path != "-" && strings.HasPrefix(path, "-") }) {
		words = append(words, "--")
	}
	return shellWords(append(words, inputs...))
}

// shellWords joins words so that a POSIX shell reads each of them back unchanged.
func shellWords(words []string) string {
	plain := regexp.MustCompile(`^[\w@%+:,./-]+$`)
	quoted := slices.Clone(words)
	for n, word := range words {
		if !plain.MatchString(word) {
			quoted[n] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
