package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func willNotReplace(dir, why string) error {
	return finding.Wrap(finding.RefusedReplace, dir, fmt.Errorf("will not replace %s: %s", dir, why))
}

// A predecessor is the pack, guide or skill that is already in a directory.
type predecessor struct {
	*evidence.Set
	verify.Directory
}

// previous verifies what is already in dir, and returns nil if there is nothing.
// It refuses a path that holds anything but an unedited pack, guide or skill.
func previous(dir string) (*predecessor, error) {
	refuse := func(why string) (*predecessor, error) { return nil, willNotReplace(dir, why) }
	info, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", dir, err)
	}
	if !info.IsDir() {
		return refuse("it is a file or a link, not a directory")
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(here, info) {
		return refuse("it is the working directory")
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		return nil, nil
	}
	argument := dir + string(filepath.Separator) // the separator keeps "-" from meaning stdin
	roots := new(input.Lister).Search(argument).Roots
	if len(roots) != 1 || !roots[0].IsTop {
		return refuse("it is not empty, and is no pack or skill that supervisor wrote")
	}
	if slices.ContainsFunc(roots[0].Bystanders, func(f input.File) bool { return !f.IsFindersOwn() }) {
		return refuse("it holds files that supervisor did not write, and they would be lost: " + roots[0].BystanderNames())
	}
	report, old := verify.Paths(nil, argument), &predecessor{}
	for _, s := range slices.Backward(report.Subjects) {
		if s.Directory != nil {
			old.Directory = *s.Directory
		}
	}
	for _, s := range report.Subjects {
		for _, f := range s.Findings {
			if !finding.IsHonest(f.Code) {
				return refuse("it has changed since it was written; move it away first\n" + f.String())
			}
		}
	}
	old.Set, err = report.Evidence()
	return old, err
}

// replacing refuses to wipe out what should be kept, and otherwise returns a note for each thing that will be lost.
func (p *Pack) replacing(old *predecessor, dir string) (lost []string, err error) {
	isSigned, wasSigned := p.isSigned, old.Signed
	switch {
	case p.guide != nil:
		lost, err = p.guide.replacing(old, dir)
	case old.Guide != "":
		err = willNotReplace(dir, "it is a guide; remove it, or write to another directory")
	case len(old.Curricula) > 0:
		lost, err = replacingCurriculum(old.Curricula[0], p.curriculum, dir)
		isSigned, wasSigned = isSigned || len(p.curriculum.Signatures) > 0, wasSigned || len(old.Curricula[0].Signatures) > 0
	}
	if wasSigned && !isSigned {
		lost = append(lost, "the pack that was replaced was signed, and this one is not")
	}
	return lost, err
}

// replacing keeps a guide from being wiped out by another server's, or by the result of a run that failed.
func (g *guideSource) replacing(old *predecessor, dir string) (lost []string, err error) {
	was, now := workOf(old.Set), workOf(g.evidence)
	why := ""
	switch {
	case old.Guide == "":
		why = "it is a pack or skill, not a guide; remove it, or write to another directory"
	case was.skills > 0 && now.skills == 0:
		why = "no skill of the new guide passes; remove the old one first if you mean that"
	case was.server != "" && now.server != "" && was.server != now.server:
		why = "it is the guide to another server; remove it, or set another name in the notes"
	case was.hasScenarios && !now.hasScenarios:
		why = "its scenarios would be lost; pass their run too, or move the guide away"
	case old.Notes != nil && !g.choseNotes && !slices.Equal(old.Notes, g.notes):
		why = fmt.Sprintf("its notes would be lost; add --notes %s to keep them", filepath.Join(dir, layout.GuideNotesFile))
	}
	if why != "" {
		return nil, willNotReplace(dir, why)
	}
	if now.skills < was.skills {
		lost = append(lost, fmt.Sprintf("the replaced guide had %d skills that pass their own gates, and this one has %d",
			was.skills, now.skills))
	}
	if old.Notes != nil && g.notes == nil {
		lost = append(lost, "the guide that was replaced had notes, and this one has none")
	}
	return lost, nil
}

// work sums up the lone and listed skills that pass.
type work struct {
	skills int
	// server is empty if all of them were recorded.
	server       string
	hasScenarios bool
}

func workOf(set *evidence.Set) (w work) {
	skills, seen := slices.Clone(set.Skills), map[string]bool{}
	for _, c := range set.Curricula {
		skills = append(skills, c.Skills...)
	}
	for _, s := range skills {
		if s.Verdict != schemas.Pass || seen[s.Hash] {
			continue
		}
		seen[s.Hash], w.skills, w.hasScenarios = true, w.skills+1, w.hasScenarios || s.Skill.IsScenario
		if s.Skill.Server != nil {
			w.server = s.Skill.Server.ID
		}
	}
	return w
}

// replacingCurriculum keeps a good pack from being wiped out by that of another charter,
// or by the empty result of a run that failed, which a pipe passes on like any other.
func replacingCurriculum(old, c *evidence.Curriculum, dir string) (lost []string, err error) {
	// Compare the charters, since all charters for one version of an MCP server give the same directory name.
	isOld := func(ancestor *evidence.Curriculum) bool { return ancestor.Hash == old.Hash }
	was, now := len(old.Installable()), len(c.Installable())
	switch {
	case old.Charter.CharterID != c.Charter.CharterID && !slices.ContainsFunc(c.Lineage(), isOld):
		return nil, willNotReplace(dir, scrub.Messagef(
			"it is the pack of another charter, %q; remove it, or write to another directory", old.Charter.CharterID))
	case now == 0 && was > 0:
		return nil, willNotReplace(dir, fmt.Sprintf(
			"it has %d skill(s) to install, and the new curriculum has none; remove it first if you mean that", was))
	case now < was:
		lost = append(lost, fmt.Sprintf("the pack that was replaced had %d skills to install, and this one has %d", was, now))
	}
	return lost, nil
}
