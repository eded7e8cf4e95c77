package layout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/outline"
)

// GuideEvidence returns what a guide stores of a set: its curricula and skills, with what travels with them, in the
// order of their hashes.
func GuideEvidence(set *evidence.Set) (File, error) {
	var documents []*evidence.Document
	for _, c := range set.Curricula {
		if err := RequireInvariants(c); err != nil {
			return File{}, err
		}
		documents = append(append(documents, companions(c)...), c.Document)
		for _, skill := range c.Skills {
			documents = append(documents, skill.Document)
		}
		documents = withInvariants(documents, c)
	}
	for _, skill := range set.Skills {
		documents = append(append(documents, skill.Document), skill.Signatures...)
	}
	if len(documents) == 0 {
		return File{}, finding.Refusef(finding.Empty, set.File, "there is no curriculum or skill to make a guide from")
	}
	slices.SortStableFunc(documents, func(a, b *evidence.Document) int { return strings.Compare(a.Hash, b.Hash) })
	isCopy := func(a, b *evidence.Document) bool { return a.Hash == b.Hash }
	return File{Documents: slices.CompactFunc(documents, isCopy)}, nil
}

// RequireInvariants refuses a curriculum that came without the invariant pack which its skills name.
func RequireInvariants(c *evidence.Curriculum) error {
	if c.InvariantsRef() == "" || c.Invariants != nil {
		return nil
	}
	return finding.Refusef(finding.PackMissing, c.File,
		"the skills were taught against the invariant pack %s, which is not in the input; "+
			"pass that file too, as in `supervisor pack -o dist run.jsonl invariant-pack.json`", c.InvariantsRef())
}

// IsGuide reports whether a directory has a file that only a guide has.
func IsGuide(dir string) bool {
	return slices.ContainsFunc([]string{GuideOutlineFile, FirstGuide.EvidenceFile}, func(file string) bool {
		_, err := os.Lstat(filepath.Join(dir, file))
		return err == nil
	})
}

// PrintGuide checks an outline against evidence that is stored as runs, and returns all the files of its guide.
func PrintGuide(e *outline.Evidence, o outline.Outline, runs, notes []byte) (name string, files []File, err error) {
	read, err := outline.ReadNotes(notes)
	if err != nil {
		return "", nil, err
	}
	pages, err := e.Print(o, read)
	if err != nil {
		return "", nil, err
	}
	// Statements are long to read when indented, so each has one line.
	statements, separator := []byte{}, "\n"
	for _, s := range o.Statements {
		line, _ := json.Marshal(s) // it holds only strings and integers
		statements, separator = fmt.Appendf(statements, "%s  %s", separator, line), ",\n"
	}
	areas, _ := json.Marshal(append([]string{}, o.Areas...))
	stored := fmt.Appendf(nil, "{\"version\":%q,\n\"areas\":%s,\n\"statements\":[%s\n]}\n", o.Version, areas, statements)
	return e.Name(read),
		guideFiles(pages, notes, File{Path: GuideEvidenceFile, Bytes: runs}, File{Path: GuideOutlineFile, Bytes: stored}), nil
}

// guideFiles returns the pages beside what they were made from, sorted by path.
func guideFiles[Text string | []byte](pages map[string]Text, notes []byte, files ...File) []File {
	if notes != nil {
		files = append(files, File{Path: GuideNotesFile, Bytes: notes})
	}
	for path, page := range pages {
		files = append(files, File{Path: path, Bytes: []byte(page)})
	}
	return sorted(files)
}

// PlainLines gives notes the same bytes however an editor or git saved them. Blank notes become nil.
func PlainLines(notes []byte) []byte {
	notes = bytes.TrimLeft(notes, "\ufeff")
	if len(bytes.TrimSpace(notes)) == 0 {
		return nil
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(notes, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
