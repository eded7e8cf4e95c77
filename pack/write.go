package pack

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"crypto"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// WriteDir creates the pack's directory inside parent, whole or not at all, and returns its path.
// It replaces only an empty directory, or an unedited skill or pack. That pack must be of the same
// charter_id or an ancestor, and is kept if it has skills to install and the new one has none.
// A guide replaces only a guide for the same server, on the same terms. The old one is kept if it has
// scenarios and the new one has none, or if it has other notes and [CompileGuide] was given none.
func (p *Pack) WriteDir(parent string) (string, error) {
	return p.WriteDirContext(context.Background(), parent)
}

// WriteDirContext is like [Pack.WriteDir]. If ctx ends first, it removes what it has written.
func (p *Pack) WriteDirContext(ctx context.Context, parent string) (string, error) {
	if err := p.checkCompiled(); err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(parent, guideEvidenceFile)); err == nil {
		return "", fmt.Errorf("%s is a guide, and anything written into it would spoil it; name its parent", parent)
	}
	dir := filepath.Join(parent, p.Name)
	old, err := previous(dir)
	if err != nil {
		return "", err
	}
	if err := p.checkSuccessor(old, dir); err != nil {
		return "", err
	}
	var lost []string
	if old != nil {
		lost = p.losses(old) // it reads the old files
	}
	if err := writeDir(ctx, dir, p.files); err != nil {
		return "", err
	}
	p.Notes = append(p.Notes, lost...)
	return dir, nil
}

// WriteArchive writes the pack's directory as a .tar.gz archive, in which times, owners, modes and order are fixed.
func (p *Pack) WriteArchive(w io.Writer) error {
	if err := p.checkCompiled(); err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	compressed := gzip.NewWriter(buffered)
	archive, written := tar.NewWriter(compressed), map[string]bool{}
	for _, f := range p.files {
		name := p.Name + "/" + f.path
		for n := range name {
			if dir := name[:n+1]; name[n] == '/' && !written[dir] {
				if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir, Mode: 0o755}); err != nil {
					return err
				}
				written[dir] = true
			}
		}
		content, err := f.content()
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{
			Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(content)),
		}); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close(), buffered.Flush())
}

// checkCompiled refuses a Pack that Compile did not make, which would be written as an empty one.
func (p *Pack) checkCompiled() error {
	if p.files == nil {
		return finding.Wrap(finding.RefusedReport, "", errors.New("the pack is empty: it must come from Compile"))
	}
	return nil
}

// WriteSkills writes a directory in dir for each skill of a report.
// It returns their paths, and the subjects that it left out.
//
// If the report has a curriculum, the skills are those that a pack would install, CURRICULUM.md
// and curriculum.jsonl stand beside them, and dir is written as a whole, like a pack.
// Otherwise dir may hold anything else, and each skill's directory is written as a whole.
func WriteSkills(report *verify.Report, dir string) (paths []string, leftOut []*verify.Subject, err error) {
	return WriteSignedSkills(context.Background(), report, dir, nil)
}

// WriteSignedSkills is like [WriteSkills], and signs as [Pack.Sign] does, unless key is nil.
// If ctx ends first, it removes the directory that it is writing.
func WriteSignedSkills(
	ctx context.Context, report *verify.Report, dir string, key crypto.Signer,
) (paths []string, leftOut []*verify.Subject, err error) {
	if hasCurriculum(report) {
		return writeCurriculum(ctx, report, dir, key)
	}
	subjects, err := distinct(report, schemas.KindSkill)
	if err != nil {
		return nil, nil, err
	}
	if len(subjects) == 0 {
		return nil, nil, finding.Refusef(finding.Empty, report.Subjects[0].File, "there is no skill to compile")
	}
	var bundles []checkedSkill
	for _, s := range subjects {
		skill := loneSkill(s)
		bundles = append(bundles, skill)
	}
	skills, err := compileSkills(compiler.Current, bundles)
	if err != nil {
		return nil, nil, err
	}
	for _, skill := range skills {
		path := filepath.Join(dir, skill.name)
		if old, err := previous(path); err != nil {
			return nil, nil, err
		} else if hasCurriculum(old) || directoryOf(old).Guide != "" {
			return nil, nil, willNotReplace(path, "it is a pack or a guide; write to another directory")
		}
	}
	for _, skill := range skills {
		files, err := signed(skill.files(""), key)
		if err == nil {
			err = writeDir(ctx, filepath.Join(dir, skill.name), files)
		}
		if err != nil {
			return paths, nil, err
		}
		paths = append(paths, filepath.Join(dir, skill.name))
	}
	return paths, slices.DeleteFunc(slices.Clone(report.Subjects), func(s *verify.Subject) bool {
		return s.Kind == schemas.KindSkill
	}), nil
}

func writeCurriculum(
	ctx context.Context, report *verify.Report, dir string, key crypto.Signer,
) (paths []string, leftOut []*verify.Subject, err error) {
	c, err := onlyCurriculum(report)
	if err != nil {
		return nil, nil, err
	}
	files, err := c.layout(compiler.Current, flat)
	if err == nil {
		files, err = signed(files, key)
	}
	if err != nil {
		return nil, nil, err
	}
	dir = filepath.Clean(dir)
	old, err := previous(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("%w\nA curriculum's skills need a directory of their own", err)
	}
	if err := c.checkSuccessor(old, dir); err != nil {
		return nil, nil, err
	}
	if err := writeDir(ctx, dir, files); err != nil {
		return nil, nil, err
	}
	for _, f := range files {
		if f.source != nil {
			paths = append(paths, filepath.Dir(filepath.Join(dir, f.path)))
		}
	}
	return paths, c.leftOut(report), nil
}

func writeDir(ctx context.Context, dir string, files []file) error {
	err := atomicfile.WriteDir(dir, func(add func(string, []byte) error) error {
		for _, f := range files {
			content, err := f.content()
			if err := cmp.Or(err, context.Cause(ctx)); err != nil {
				return err
			}
			if err := add(f.path, content); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, err)
	}
	return nil
}
