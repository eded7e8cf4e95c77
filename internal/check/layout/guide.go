package layout

import (
	"bytes"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/guide"
	"github.com/supervisor/supervisor/schemas"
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

// GuidePages are the Markdown of one skill for a whole MCP server.
type GuidePages struct {
	// Name must also be that of the guide's directory.
	Name string
	// Files holds SKILL.md and references/*.md, by their paths with forward slashes.
	Files map[string][]byte
	// Warnings are for the author. They do not keep the guide from being published.
	Warnings []string
}

// RenderGuide compiles a guide's pages. It leaves out a curriculum's ancestors, which describe the server before it
// was repaired.
func RenderGuide(set *evidence.Set, notes []byte) (pages GuidePages, err error) {
	var loaded guide.Evidence
	load := func(into *[]guide.Skill, s evidence.Skill, sound bool) error {
		document, err := s.Load()
		*into = append(*into,
			guide.Skill{File: s.File, Document: document, Hash: s.Hash, Sound: sound && s.Verdict == schemas.Pass})
		return err
	}
	for _, s := range set.Skills {
		if err := load(&loaded.Recorded, s, !s.Skill.IsScenario); err != nil {
			return pages, err
		}
	}
	for _, c := range set.Curricula {
		curriculum := guide.Curriculum{File: c.File, Hash: c.Hash}
		if curriculum.Document, err = c.Load(); err != nil {
			return pages, err
		}
		for _, s := range c.Skills {
			if err := load(&curriculum.Skills, s, !s.FailedChecks); err != nil {
				return pages, err
			}
		}
		loaded.Curricula = append(loaded.Curricula, curriculum)
	}
	pages.Name, pages.Files, pages.Warnings, err = guide.Compile(loaded, notes)
	return pages, err
}

// Beside returns all the files of a guide, sorted by path: the pages, and what they were compiled from.
func (g GuidePages) Beside(compressedEvidence, notes []byte) []File {
	files := []File{{Path: GuideEvidenceFile, Bytes: compressedEvidence}}
	if notes != nil {
		files = append(files, File{Path: GuideNotesFile, Bytes: notes})
	}
	for path, page := range g.Files {
		files = append(files, File{Path: path, Bytes: page})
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
