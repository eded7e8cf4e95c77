package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// mirror fills an empty directory with what another holds, but for some slash-separated names. Files are hard links
// where they can be, so they stay the same files. Symbolic links are never followed.
func mirror(from, to string, except map[string][]byte) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if path == from && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		name, _ := filepath.Rel(from, path) // the walk stays below from
		twin := filepath.Join(to, name)
		if _, isLeftOut := except[filepath.ToSlash(name)]; isLeftOut && !entry.IsDir() {
			return nil
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return errors.Join(os.MkdirAll(twin, 0o700), os.Chmod(twin, info.Mode()|0o700))
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(target, twin)
		}
		if err := os.Link(path, twin); err == nil || !entry.Type().IsRegular() {
			return err
		}
		// Another user's file cannot be linked, and some file systems link nothing.
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return write(twin, data, info.Mode().Perm())
	})
}

// EditDir changes several files of a directory in one step, and keeps all else that it holds. The names are
// slash-separated, and nil removes a file. The caller must see to it that none leads through a symbolic link.
func EditDir(path string, changes map[string][]byte) error {
	start := func(staging string) error { return mirror(filepath.Clean(path), staging, changes) }
	return writeDir(path, start, func(add func(string, []byte) error) error {
		for name, data := range changes {
			if data == nil {
				continue
			}
			if err := add(name, data); err != nil {
				return err
			}
		}
		return nil
	})
}
