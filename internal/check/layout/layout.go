// Package layout says which files verified evidence compiles to, as a pack, a guide, a lone skill or a suite.
// Package pack writes those files, and package verify compares a directory with them.
package layout

import (
	"bytes"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// The names of the files, from the top of their pack, guide or skill.
const (
	IndexFile      = "CURRICULUM.md"
	ServerFile     = "SKILL_PACK.md"
	InvariantsFile = "INVARIANT_PACK.json"
	SkillFile      = "SKILL.md"
	BundleFile     = "references/bundle.json"
	// ReviewFile holds what a SKILL.md takes from its curriculum. Only a skill that has something to show has one.
	ReviewFile        = "references/review.json"
	GuideEvidenceFile = "evidence/runs.jsonl"
	GuideOutlineFile  = "evidence/outline.json"
	GuideNotesFile    = "evidence/notes.md"
)

// IsSkillFile reports whether a host takes a file of this name for a skill.
func IsSkillFile(name string) bool { return strings.EqualFold(name, SkillFile) }

// IsIndexFile reports whether a name is that of a page which describes a whole curriculum.
func IsIndexFile(name string) bool { return name == IndexFile || name == ServerFile }

// A Form is a way to lay out a directory. EvidenceFile is the file without which it cannot be checked.
type Form struct{ EvidenceFile, SkillsDir string }

// The forms.
var (
	// Nested is a pack, with the directories skills/ and evidence/.
	Nested = Form{"curriculum.json", "skills/"}
	// Flat is what compile-skillmd makes of a curriculum. Each directory is a skill, so other evidence goes in the
	// curriculum's file.
	Flat = Form{EvidenceFile: "curriculum.jsonl"}
	// Guide is one skill for a whole server.
	Guide = Form{EvidenceFile: GuideEvidenceFile}
	// FirstGuide is a guide of the compiler guide-1, which is only ever checked.
	FirstGuide = Form{EvidenceFile: GuideEvidenceFile + ".gz"}
	// LoneSkill is one skill beside its bundle.
	LoneSkill = Form{EvidenceFile: BundleFile}
	// TestSuite is the folder of `supervisor test`, which also holds files of the user's own.
	TestSuite = Form{EvidenceFile: SuiteToolsFile}
)

// A File holds fixed bytes, or else JSON documents, which are loaded only when they are needed.
type File struct {
	Path      string
	Bytes     []byte
	Documents []*evidence.Document
	// Skill is set for a SKILL.md, and is what it was compiled from.
	Skill *Skill

	// inLines spreads each document over many lines.
	inLines bool
}

// Content returns the bytes that are written.
func (f File) Content() ([]byte, error) {
	content := f.Bytes
	for _, d := range f.Documents {
		v, err := d.Load()
		if err != nil {
			return nil, err
		}
		text := v.Compact()
		if f.inLines {
			if v, err = jsondoc.Parse(text); err != nil {
				return nil, err
			}
			var lines bytes.Buffer
			writeInLines(&lines, v, "", "")
			text = lines.Bytes()
		}
		content = append(append(content, text...), '\n')
	}
	return content, limits.Err() // a page may have been cut short
}

// Curriculum returns the files of the form [Nested] or [Flat] as a compiler version renders them, sorted by path.
func Curriculum(c *evidence.Curriculum, version string, form Form) ([]File, error) {
	if c.Charter.HasSeveralServers() {
		return nil, finding.Refusef(finding.NoArtifact, c.File, "a pack is for one server, and this curriculum has several")
	}
	skills, err := Skills(c.Installable(), version)
	if err != nil {
		return nil, err
	}
	files := indexPages(c, version, form, skills)
	for _, skill := range skills {
		files = append(files, skill.Files(form.SkillsDir+skill.Name+"/")...)
	}
	hold := func(path string, documents ...*evidence.Document) {
		files = append(files, File{Path: path, Documents: documents})
	}
	if form == Flat {
		hold(form.EvidenceFile, append(withInvariants(companions(c), c), c.Document)...)
		return sorted(files), nil
	}
	hold(form.EvidenceFile, c.Document)
	for _, d := range companions(c) {
		hold(evidencePath(d.Hash), d)
	}
	if c.Invariants != nil {
		hold(InvariantsFile, c.Invariants)
	} else if ref := c.InvariantsRef(); ref != "" { // a check expects the file even if it has not seen the document
		hold(InvariantsFile, evidence.Held(InvariantsFile, ref, jsondoc.Value{}))
	}
	return sorted(files), nil
}

// companions returns the documents that travel with a curriculum, but have no place of their own.
func companions(c *evidence.Curriculum) (documents []*evidence.Document) {
	for _, skill := range c.Skills {
		if !skill.IsInstallable() {
			documents = append(documents, skill.Document)
		}
	}
	documents = append(documents, c.Bugs...)
	signatures := slices.Clone(c.Signatures)
	for _, ancestor := range c.Parent.Lineage() {
		for _, skill := range ancestor.Skills {
			documents = append(documents, skill.Document)
		}
		documents = append(documents, ancestor.Bugs...)
		documents, signatures = append(documents, ancestor.Document), append(signatures, ancestor.Signatures...)
	}
	return append(documents, signatures...)
}

func withInvariants(documents []*evidence.Document, c *evidence.Curriculum) []*evidence.Document {
	if c.Invariants == nil {
		return documents
	}
	return append(documents, c.Invariants)
}

func sorted(files []File) []File {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func evidencePath(hash string) string {
	return "evidence/" + strings.TrimPrefix(hash, "sha256:") + ".json"
}
