package mcp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A fixture is a directory, read once so that every session gets the very files that were hashed.
type fixture struct {
	entries []fixtureEntry
	hash    string
}

type fixtureEntry struct {
	name string
	mode fs.FileMode
	// content is a file's bytes, or a link's target.
	content []byte
}

func readFixture(dir string) (*fixture, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	f, hash := &fixture{}, sha256.New()
	err = fs.WalkDir(root.FS(), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		info, err := found.Info()
		if err != nil {
			return err
		}
		entry, kind := fixtureEntry{name: name, mode: info.Mode()}, "directory"
		switch info.Mode().Type() {
		case fs.ModeDir:
		case 0:
			kind = "file"
			entry.content, err = root.ReadFile(name)
		case fs.ModeSymlink:
			kind = "link"
			entry.content, err = readInnerLink(root, name)
		default:
			err = fmt.Errorf("%s is no file, directory or link", name)
		}
		f.entries = append(f.entries, entry)
		fmt.Fprintf(hash, "%s\x00%s\x00%x\n", kind, name, sha256.Sum256(entry.content))
		return err
	})
	f.hash = jsondoc.Digest(hash.Sum(nil)).String()
	return f, err
}

// readInnerLink returns a link's target. It refuses a link through which a server could change files outside its copy.
func readInnerLink(root *os.Root, name string) ([]byte, error) {
	target, err := root.Readlink(name)
	if err != nil {
		return nil, err
	}
	_, err = root.Stat(name)
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || !filepath.IsLocal(target)) {
		return nil, fmt.Errorf("%s is a link to %s, which is not inside it; put a copy there", name, target)
	}
	return []byte(target), nil
}

// copyTo writes the fixture's files into dir. A nil fixture writes nothing.
func (f *fixture) copyTo(dir string) (err error) {
	if f == nil {
		return nil
	}
	for _, entry := range f.entries {
		switch path := filepath.Join(dir, filepath.FromSlash(entry.name)); entry.mode.Type() {
		case fs.ModeDir:
			err = os.Mkdir(path, 0o755)
		case fs.ModeSymlink:
			err = os.Symlink(string(entry.content), path)
		default:
			err = os.WriteFile(path, entry.content, entry.mode.Perm()|0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
