package input

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
)

// Found is what one argument holds.
type Found struct {
	// Name is what messages call the argument.
	Name string
	// Files are those that may hold artifacts, and lie outside every root.
	Files []File
	Roots []*Root
	// Skipped are the other files that a user might take for checked.
	Skipped []Skipped
	// Refused has a finding for whatever makes a claim, and cannot be checked.
	Refused []finding.Finding

	yamlBytes int64
}

// Skipped is a file that is not checked.
type Skipped struct{ File, Reason string }

// Two of the reasons to skip a file.
const (
	NoArtifact = "it is not an artifact"
	LinkLeaves = "it is a link that leads out of what was checked, and links are never followed"
)

// Search sorts out the files of an argument. One that names a SKILL.md or an index page stands for its directory.
func (l *Lister) Search(argument string) Found {
	found := Found{Name: Name(argument)}
	roots, loose, err := l.sortOut(argument)
	if err != nil {
		found.Refused = []finding.Finding{Finding(found.Name, err)}
		return found
	}
	found.Roots, found.Files = roots, slices.DeleteFunc(loose, func(f File) bool { return !found.admit(f) })
	return found
}

func (l *Lister) sortOut(argument string) (roots []*Root, loose []File, err error) {
	dir, name := filepath.Split(argument)
	if layout.IsSkillFile(name) || layout.IsIndexFile(name) {
		if info, err := os.Stat(argument); err == nil && !info.IsDir() {
			return l.sortOutAround(dir, File{Name: argument, Path: name})
		}
	}
	files, err := l.List(argument)
	roots, loose = intoRoots(argument, files)
	return roots, loose, err
}

func (l *Lister) sortOutAround(dir string, named File) ([]*Root, []File, error) {
	evidence := []string{layout.Nested.EvidenceFile, layout.Flat.EvidenceFile}
	if layout.IsSkillFile(named.Path) {
		evidence = []string{layout.BundleFile, layout.GuideEvidenceFile, layout.FirstGuide.EvidenceFile}
	}
	// Without evidence the directory may be anyone's, and huge, so it is not listed.
	if slices.ContainsFunc(evidence, func(file string) bool { _, err := os.Lstat(dir + file); return err == nil }) {
		dir = cmp.Or(dir, ".")
		files, err := l.List(dir)
		if roots, loose := intoRoots(dir, files); err != nil || len(roots) == 1 && roots[0].IsTop {
			return roots, loose, err
		}
	}
	return nil, []File{named}, nil
}

// admit reports whether a file outside any root is to be read. If it is not, it may be a finding.
func (found *Found) admit(f File) bool {
	name := path.Base(f.Path)
	isClaim := layout.IsSkillFile(name) || layout.IsIndexFile(name)
	switch {
	case leadsToUncheckedSkill(f):
		found.refuse(f, finding.PackLink,
			"it is a link by which a host finds skills outside this directory; name it to check it")
	case f.IsFindersOwn():
	case isCommentedConfiguration(f):
		found.skip(f, NoArtifact)
	case f.Err == ErrLink && !isClaim && !f.HoldsDocuments() && leaves(f):
		found.skip(f, LinkLeaves)
	case f.IsIrregular() && !isClaim && !f.HoldsDocuments():
		found.skip(f, f.Err.Error())
	case f.Err != nil:
		found.Refused = append(found.Refused, Finding(f.Name, f.Err))
	case layout.IsSkillFile(name):
		found.refuse(f, finding.PackNoEvidence,
			"it cannot be checked: there is no "+layout.BundleFile+" beside it, nor a guide's "+
				layout.GuideEvidenceFile)
	case layout.IsIndexFile(name):
		found.refuse(f, finding.PackNoEvidence,
			"it cannot be checked: there is no curriculum.json or curriculum.jsonl beside it")
	case wholeOf(f) != "":
		found.refuse(f, finding.NoArtifact,
			"it is one page of "+wholeOf(f)+", which is checked as a whole; name that directory")
	case f.HoldsDocuments():
		return true
	case isSuitePage(f):
		found.refuse(f, finding.PackNoEvidence, "it cannot be checked: there is no "+layout.SuiteToolsFile+" beside it")
	case isYAMLArtifact(f):
		if found.yamlBytes += max(f.Size, leastYAMLFile); found.yamlBytes <= maxYAMLFound {
			return true
		}
		found.skip(f, "so much YAML is checked only when it is named")
	case agentSetting().MatchString(f.Path):
		found.skip(f, "it can instruct an agent, but lies outside every pack and skill")
	case f.IsArchive():
		found.skip(f, "an archive is checked only when it is named")
	}
	return false
}

func (found *Found) refuse(f File, code, message string) {
	found.Refused = append(found.Refused, finding.Finding{Code: code, File: f.Name, Message: message})
}

func (found *Found) skip(f File, reason string) {
	found.Skipped = append(found.Skipped, Skipped{f.Name, reason})
}
