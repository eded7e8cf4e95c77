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
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func willNotReplace(dir, why string) error {
	return finding.Wrap(finding.RefusedReplace, dir, fmt.Errorf("will not replace %s: %s", dir, why))
}

// previous returns the curriculum of the pack that is already in dir, or nil if there is none.
// It refuses a path that holds anything but an unedited pack or skill.
func previous(dir string) (*curriculum, error) {
	refuse := func(why string) (*curriculum, error) { return nil, willNotReplace(dir, why) }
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
	if found := sortOut(dir, files); len(found.roots) != 1 || found.roots[0].path != "" {
		return refuse("it is not empty, and is no pack or skill that supervisor wrote")
	}
	report := Verify(nil, dir+string(filepath.Separator))
	for _, s := range report.Subjects {
		for _, f := range s.Findings {
			if !finding.IsHonest(f.Code) {
				return refuse("it has changed since it was written; move it away first\n" + f.String())
			}
		}
	}
	if !hasCurriculum(report) {
		return nil, nil
	}
	return onlyCurriculum(report)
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

// checkSuccessor keeps a good pack from being wiped out by that of another charter,
// or by the empty result of a run that failed, which a pipe passes on like any other.
func (c *curriculum) checkSuccessor(old *curriculum, dir string) error {
	if old == nil {
		return nil
	}
	// Compare the charters, since all charters for one version of an MCP server give the same directory name.
	isOld := func(ancestor *verify.Subject) bool { return ancestor.ContentHash == old.ContentHash }
	if old.charter.CharterID != c.charter.CharterID && !slices.ContainsFunc(c.Ancestors(), isOld) {
		return finding.Wrap(finding.RefusedReplace, dir, errors.New(redact.Messagef(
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
func (c *curriculum) losses(old *curriculum) (notes []string) {
	if was, now := installable(old.Subject), installable(c.Subject); now < was {
		notes = append(notes,
			fmt.Sprintf("the pack that was replaced had %d skills to install, and this one has %d", was, now))
	}
	if len(old.Signatures) > 0 && len(c.Signatures) == 0 {
		notes = append(notes, "the pack that was replaced was signed, and this one is not")
	}
	return notes
}
