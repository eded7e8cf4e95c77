package pack

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/atomicfile"
	"github.com/supervisor/supervisor/internal/finding"
	"github.com/supervisor/supervisor/internal/input"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// WriteDir creates the pack's directory inside parent, whole or not at all, and returns its path.
// It replaces only an empty directory, or an unedited pack or skill.
func (p *Pack) WriteDir(parent string) (string, error) {
	dir := filepath.Join(parent, p.Name)
	if err := checkReplaceable(dir); err != nil {
		return "", err
	}
	return dir, writeDir(dir, p.files)
}

// WriteArchive writes the pack's directory as a .tar.gz archive, in which times, owners, modes and order are fixed.
func (p *Pack) WriteArchive(w io.Writer) error {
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
		if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(content))}); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close(), buffered.Flush())
}

// WriteSkills writes a directory in dir for each skill of a report. It returns their paths, and the subjects that it left out.
//
// If the report has a curriculum, the skills are those that a pack would install, CURRICULUM.md
// and curriculum.jsonl stand beside them, and dir is written as a whole, like a pack.
// Otherwise dir may hold anything else, and each skill's directory is written as a whole.
func WriteSkills(report *verify.Report, dir string) (paths []string, leftOut []*verify.Subject, err error) {
	if slices.ContainsFunc(report.Subjects, func(s *verify.Subject) bool { return s.Kind == schemas.KindCurriculum }) {
		return writeCurriculum(report, dir)
	}
	subjects, err := distinct(report, schemas.KindSkill)
	if err != nil {
		return nil, nil, err
	}
	if len(subjects) == 0 {
		return nil, nil, refusal(finding.Empty, report.Subjects[0].File, "there is no skill to compile")
	}
	var bundles []document
	for _, s := range subjects {
		bundles = append(bundles, document{s.ContentHash, s.Document})
	}
	skills, err := compileSkills(bundles)
	if err != nil {
		return nil, nil, err
	}
	for _, skill := range skills {
		if err := checkReplaceable(filepath.Join(dir, skill.name)); err != nil {
			return nil, nil, err
		}
	}
	for _, skill := range skills {
		if err := writeDir(filepath.Join(dir, skill.name), skill.files("")); err != nil {
			return paths, nil, err
		}
		paths = append(paths, filepath.Join(dir, skill.name))
	}
	return paths, slices.DeleteFunc(slices.Clone(report.Subjects), func(s *verify.Subject) bool { return s.Kind == schemas.KindSkill }), nil
}

func writeCurriculum(report *verify.Report, dir string) (paths []string, leftOut []*verify.Subject, err error) {
	c, err := onlyCurriculum(report)
	if err != nil {
		return nil, nil, err
	}
	files, err := c.layout(flat)
	if err != nil {
		return nil, nil, err
	}
	dir = filepath.Clean(dir)
	if err := checkReplaceable(dir); err != nil {
		return nil, nil, fmt.Errorf("%w\nA curriculum's skills need a directory of their own", err)
	}
	if err := writeDir(dir, files); err != nil {
		return nil, nil, err
	}
	for _, f := range files {
		if f.source != nil {
			paths = append(paths, filepath.Dir(filepath.Join(dir, f.path)))
		}
	}
	return paths, c.leftOut(report), nil
}

func writeDir(dir string, files []file) error {
	err := atomicfile.WriteDir(dir, func(add func(string, []byte) error) error {
		for _, f := range files {
			content, err := f.content()
			if err != nil {
				return err
			}
			if err := add(f.path, content); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, err)
	}
	return nil
}

// checkReplaceable passes a path at which nothing would be lost.
func checkReplaceable(dir string) error {
	refuse := func(why string) error { return fmt.Errorf("will not replace %s: %s", dir, why) }
	info, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, err)
	}
	if !info.IsDir() {
		return refuse("it is a file or a link, not a directory")
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(here, info) {
		return refuse("it is the working directory")
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		return nil
	}
	files, err := new(input.Lister).List(dir + string(filepath.Separator)) // which keeps "-" a directory
	if err != nil {
		return err
	}
	if found := sortOut(dir, files); len(found.roots) != 1 || found.roots[0].path != "" {
		return refuse("it is not empty, and is no pack or skill that supervisor wrote")
	}
	for _, s := range Verify(nil, dir+string(filepath.Separator)).Subjects {
		for _, f := range s.Findings {
			if !finding.IsHonest(f.Code) {
				return refuse("it has changed since it was written; move it away first\n" + f.String())
			}
		}
	}
	return nil
}
