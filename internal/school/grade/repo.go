package grade

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body/sandbox"
)

// A repo is the user's repository, which is only ever read.
type repo struct {
	root *os.Root
	// unprotect has the globs by which the user lets private files through.
	unprotect []string
}

// The names under which programs keep credentials, and their harmless look-alikes.
const (
	privateDirs    = ".ssh .aws .gnupg"
	privateFiles   = ".env .env.* *.env .envrc .netrc .npmrc .pypirc .git-credentials id_rsa id_ecdsa id_ed25519"
	privateSamples = ".env.example .env.sample .env.template .env.dist"
)

// isPrivate reports whether a file must reach neither the tests, which run a stranger's code, nor the reviewer.
func (r repo) isPrivate(name string) bool {
	is := func(globs, name string) bool { return matches(strings.Fields(globs), strings.ToLower(name)) }
	base := path.Base(name)
	return (is(privateDirs, name) || is(privateFiles, base) && !is(privateSamples, base)) && !matches(r.unprotect, name)
}

// private lists the files that copyTo leaves out for being private.
func (r repo) private() (names []string, err error) {
	err = r.walk(func(name string, info fs.FileInfo) error {
		if !info.IsDir() && r.isPrivate(name) {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func isGit(name string) bool { return strings.EqualFold(name, ".git") }

// walk visits everything but .git, and follows no link.
func (r repo) walk(visit func(name string, info fs.FileInfo) error) error {
	return fs.WalkDir(r.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case isGit(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case isGit(entry.Name()):
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return visit(name, info)
	})
}

// inScratch calls use with an empty temporary directory, and removes the directory afterwards.
func inScratch(use func(*os.Root) error) (err error) {
	dir, err := sandbox.NewScratch()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sandbox.RemoveScratch(dir)) }()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

// copyTo copies the repository into scratch. It keeps links as links, and leaves out private files, sockets, pipes
// and devices.
func (r repo) copyTo(scratch *os.Root) error {
	itself, err := scratch.Stat(".")
	if err != nil {
		return err
	}
	return r.walk(func(name string, info fs.FileInfo) error {
		switch {
		case os.SameFile(info, itself): // the temporary directory is inside the repository
			return fs.SkipDir
		case info.IsDir():
			return scratch.Mkdir(name, 0o755)
		case r.isPrivate(name):
		case info.Mode().IsRegular():
			return r.copyFile(scratch, name, info)
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := r.root.Readlink(name)
			if err != nil {
				return err
			}
			return scratch.Symlink(target, name)
		}
		return nil
	})
}

func (r repo) copyFile(scratch *os.Root, name string, info fs.FileInfo) error {
	from, err := r.root.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := scratch.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	// Copies keep their times, so build tools see only the files that the patch changes as new.
	return errors.Join(err, to.Close(), scratch.Chtimes(name, info.ModTime(), info.ModTime()))
}

// A file is its content and whether it can be run. A nil *file does not exist.
type file struct {
	data       string
	executable bool
}

// read returns a file of the repository, or nil if it does not exist. It refuses what a patch may not touch:
// a name outside the repository or inside .git, a link, a private file, or anything but a regular file.
func (r repo) read(name string) (*file, error) {
	parts := strings.Split(name, "/")
	if !fs.ValidPath(name) {
		return nil, errors.New("it is outside the repository")
	}
	if slices.ContainsFunc(parts, isGit) {
		return nil, errors.New("it is inside .git")
	}
	var info fs.FileInfo
	for n := range parts {
		var err error
		step := path.Join(parts[:n+1]...)
		if info, err = r.root.Lstat(step); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return nil, fmt.Errorf("%s is a link", step)
		}
		if n < len(parts)-1 && !info.IsDir() { // the patch may put a directory in this file's place
			return nil, nil
		}
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is no regular file")
	}
	if r.isPrivate(name) {
		return nil, errors.New("it may hold secrets; --unprotect lets a patch touch it")
	}
	data, err := r.root.ReadFile(name)
	return &file{string(data), info.Mode()&0o100 != 0}, err
}

func (r repo) has(name string) bool {
	_, err := r.root.Lstat(name)
	return err == nil
}
