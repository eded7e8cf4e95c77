package suite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/verify"
)

// Write puts the generated files in place in one step, and removes those that are no longer wanted. It returns the
// slash-separated names of the files that it changed. It refuses to replace a file that it did not generate.
func Write(ctx context.Context, dir string, evidence *verify.Report, accepted []outcome.Change) ([]string, error) {
	files, err := filesOf(evidence)
	if err != nil {
		return nil, err
	}
	changes, err := changesTo(filepath.Clean(dir), files, accepted)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err == nil && len(changes) > 0 {
		err = atomicfile.EditDir(dir, changes)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", dir, err)
	}
	return slices.Sorted(maps.Keys(changes)), nil
}

func filesOf(evidence *verify.Report) ([]layout.File, error) {
	set, err := evidence.Evidence()
	if err != nil {
		return nil, err
	}
	return layout.Suite(set)
}

// changesTo gives the new content of each file that differs, and nil for each that must go.
func changesTo(dir string, files []layout.File, accepted []outcome.Change) (map[string][]byte, error) {
	present, err := readFolder(dir)
	if err != nil {
		return nil, err
	}
	ours, err := generatedAmong(present)
	if err != nil {
		return nil, err
	}
	changes := map[string][]byte{}
	for name := range ours {
		changes[name] = nil
	}
	for _, f := range files {
		if changes[f.Path], err = f.Content(); err != nil {
			return nil, err
		}
		if bytes.Equal(present[f.Path], changes[f.Path]) {
			delete(changes, f.Path)
		} else if err := checkPlace(dir, f.Path, ours[f.Path] || isPage(present[f.Path])); err != nil {
			return nil, err
		}
	}
	if len(changes) == 0 {
		return nil, nil
	}
	if holdsWorkingDirectory(dir) {
		return nil, errors.New("it is replaced as a whole, so run the command from outside it")
	}
	isOurs := bytes.HasPrefix(present[unshownFile], []byte(unshownMarker))
	if unshown := unshownChanges(accepted, present, changes); unshown != nil || isOurs {
		changes[unshownFile] = unshown
		return changes, checkPlace(dir, unshownFile, isOurs)
	}
	return changes, nil
}

// readFolder returns the regular files that stand where generated ones may, with plain line ends.
func readFolder(dir string) (map[string][]byte, error) {
	present := map[string][]byte{}
	err := filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(dir, file) // the walk stays below dir
		name = filepath.ToSlash(name)
		inEvidence := strings.HasPrefix(name+"/", layout.SuiteEvidenceDir)
		switch {
		case file == dir && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case file == dir && !entry.IsDir():
			return errors.New("it is a file or a link, not a directory")
		case file != dir && entry.IsDir() && !inEvidence:
			return fs.SkipDir
		case entry.Type().IsRegular() && (inEvidence || path.Ext(name) == ".md" || name == unshownFile):
			data, err := os.ReadFile(file)
			present[name] = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
			return err
		}
		return nil
	})
	return present, err
}

func isPage(content []byte) bool { return bytes.HasPrefix(content, []byte(layout.SuitePageMarker)) }

// generatedAmong marks the files that the evidence among them compiles to. With no evidence, the pages are told by
// their first line.
func generatedAmong(present map[string][]byte) (map[string]bool, error) {
	var stream []byte
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if document, err := jsondoc.Parse(present[name]); err == nil && shape.Identify(document) != "" {
			stream = append(append(stream, present[name]...), '\n')
		}
	}
	ours := map[string]bool{}
	if stream == nil {
		for name, content := range present {
			if isPage(content) {
				ours[name] = true
			}
		}
		return ours, nil
	}
	files, err := filesOf(verify.Bytes(layout.SuiteEvidenceDir, stream))
	if err != nil {
		return nil, fmt.Errorf("its evidence is damaged; restore it, or remove %s to start again: %w",
			layout.SuiteEvidenceDir, err)
	}
	for _, f := range files {
		if _, isPresent := present[f.Path]; isPresent {
			ours[f.Path] = true
		}
	}
	return ours, nil
}

// checkPlace fails if something of the user's is in the way of a file, as is a link to any directory above it.
func checkPlace(dir, name string, isOurs bool) error {
	for at := name; at != "."; at = path.Dir(at) {
		info, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(at)))
		if err == nil && (at == name && !isOurs || at != name && !info.IsDir()) {
			return fmt.Errorf("%s was not generated, and is in the way of a file that is; rename it", at)
		}
	}
	return nil
}

func holdsWorkingDirectory(dir string) bool {
	folder, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for at, _ := os.Getwd(); at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}
