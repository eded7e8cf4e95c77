package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func willNotReplace(dir, why string) error {
	return finding.Wrap(finding.RefusedReplace, dir, fmt.Errorf("will not replace %s: %s", dir, why))
}

// previous verifies what is already in dir, and returns nil if there is nothing.
// It refuses a path that holds anything but an unedited pack, guide or skill.
func previous(dir string) (*verify.Report, error) {
	refuse := func(why string) (*verify.Report, error) { return nil, willNotReplace(dir, why) }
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
	files, err := new(input.Lister).List(dir + string(filepath.Separator)) // the separator keeps "-" from meaning stdin
	if err != nil {
		return nil, err
	}
	found := sortOut(dir, files)
	if len(found.roots) != 1 || found.roots[0].path != "" {
		return refuse("it is not empty, and is no pack or skill that supervisor wrote")
	}
	if r := found.roots[0]; slices.ContainsFunc(r.bystanders, func(f input.File) bool { return !isFinderFile(f) }) {
		return refuse("it holds files that supervisor did not write, and they would be lost: " + r.bystanderNames())
	}
	report := Verify(nil, dir+string(filepath.Separator))
	for _, s := range report.Subjects {
		for _, f := range s.Findings {
			if !finding.IsHonest(f.Code) {
				return refuse("it has changed since it was written; move it away first\n" + f.String())
			}
		}
	}
	return report, nil
}

// directoryOf returns the guide or signed directory that a report is about, or else an empty one.
func directoryOf(report *verify.Report) *verify.Directory {
	if report != nil {
		for _, s := range report.Subjects {
			if s.Directory != nil {
				return s.Directory
			}
		}
	}
	return &verify.Directory{}
}

func hasCurriculum(report *verify.Report) bool {
	isCurriculum := func(s *verify.Subject) bool { return s != nil && s.Kind == schemas.KindCurriculum }
	return report != nil && slices.ContainsFunc(report.Subjects, isCurriculum)
}

func installable(s *verify.Subject) (count int) {
	for _, skill := range s.Skills {
		if isInstallable(skill) {
			count++
		}
	}
	return count
}

func (p *Pack) checkSuccessor(old *verify.Report, dir string) error {
	if p.guide == nil {
		return p.curriculum.checkSuccessor(old, dir)
	}
	if err := p.guide.checkSuccessor(old, dir); err != nil {
		return err
	}
	if notes := directoryOf(old).Notes; notes != nil && !p.choseNotes && !slices.Equal(notes, p.guide.notes) {
		return willNotReplace(dir, fmt.Sprintf("its notes would be lost; add --notes %s to keep them",
			filepath.Join(dir, guideNotesFile)))
	}
	return nil
}

func hasScenarios(skills []checkedSkill) bool {
	return slices.ContainsFunc(skills, func(skill checkedSkill) bool {
		v, err := skill.value()
		return err == nil && v.Get("evidence", "manifestation", scenario.Dimension).Exists()
	})
}

// checkSuccessor keeps a guide from being wiped out by another server's, or by the result of a run that failed.
func (g *guideSource) checkSuccessor(old *verify.Report, dir string) error {
	if old == nil {
		return nil
	}
	was, now := passingSkills(old), passingSkills(g.report)
	switch {
	case directoryOf(old).Guide == "":
		return willNotReplace(dir, "it is a pack or skill, not a guide; remove it, or write to another directory")
	case len(was) > 0 && len(now) == 0:
		return willNotReplace(dir, "no skill of the new guide passes; remove the old one first if you mean that")
	case serverOf(was) != "" && serverOf(now) != "" && serverOf(was) != serverOf(now):
		return willNotReplace(dir, "it is the guide to another server; remove it, or set another name in the notes")
	case hasScenarios(was) && !hasScenarios(now):
		return willNotReplace(dir, "its scenarios would be lost; pass their run too, or move the guide away")
	}
	return nil
}

// passingSkills returns the lone and listed skills of a report that pass.
func passingSkills(report *verify.Report) (skills []checkedSkill) {
	for _, skill := range checkedSkills(report.Subjects) {
		if skill.verdict == schemas.Pass {
			skills = append(skills, skill)
		}
	}
	return skills
}

// serverOf returns the server that a guide's skills were taught against, or "" if all of them were recorded.
func serverOf(skills []checkedSkill) string {
	for _, skill := range skills {
		if v, err := skill.value(); err == nil && v.Get("evidence", "mcp").Exists() {
			return v.Get("evidence", "mcp", "server_id").Text()
		}
	}
	return ""
}

// checkSuccessor keeps a good pack from being wiped out by that of another charter,
// or by the empty result of a run that failed, which a pipe passes on like any other.
func (c *curriculum) checkSuccessor(previous *verify.Report, dir string) error {
	if directoryOf(previous).Guide != "" {
		return willNotReplace(dir, "it is a guide; remove it, or write to another directory")
	} else if !hasCurriculum(previous) {
		return nil
	}
	old, err := onlyCurriculum(previous)
	if err != nil {
		return err
	}
	// Compare the charters, since all charters for one version of an MCP server give the same directory name.
	isOld := func(ancestor *verify.Subject) bool { return ancestor.ContentHash == old.ContentHash }
	if old.charter.CharterID != c.charter.CharterID && !slices.ContainsFunc(c.Ancestors(), isOld) {
		return finding.Wrap(finding.RefusedReplace, dir, errors.New(scrub.Messagef(
			"will not replace %s: it is the pack of another charter, %q; remove it, or write to another directory",
			dir, old.charter.CharterID)))
	}
	if installable(c.Subject) == 0 && installable(old.Subject) > 0 {
		return willNotReplace(dir, fmt.Sprintf(
			"it has %d skill(s) to install, and the new curriculum has none; remove it first if you mean that",
			installable(old.Subject)))
	}
	return nil
}

// losses returns a note for each thing that the replaced pack had and the new one lacks.
func (p *Pack) losses(old *verify.Report) (notes []string) {
	isSigned, wasSigned := len(p.files) > len(p.unsigned), directoryOf(old).Signed
	if p.guide != nil {
		if was, now := len(passingSkills(old)), len(passingSkills(p.guide.report)); now < was {
			notes = append(notes,
				fmt.Sprintf("the replaced guide had %d skills that pass their own gates, and this one has %d", was, now))
		}
		if directoryOf(old).Notes != nil && p.guide.notes == nil {
			notes = append(notes, "the guide that was replaced had notes, and this one has none")
		}
	} else if c, err := onlyCurriculum(old); err == nil {
		if was, now := installable(c.Subject), installable(p.curriculum.Subject); now < was {
			notes = append(notes,
				fmt.Sprintf("the pack that was replaced had %d skills to install, and this one has %d", was, now))
		}
		isSigned, wasSigned = isSigned || len(p.curriculum.Signatures) > 0, wasSigned || len(c.Signatures) > 0
	}
	if wasSigned && !isSigned {
		notes = append(notes, "the pack that was replaced was signed, and this one is not")
	}
	return notes
}
