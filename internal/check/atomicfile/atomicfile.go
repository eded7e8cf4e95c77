// Package atomicfile writes files and directories whole or not at all.
//
// The content goes to a hidden name beside the target, is synced, and then takes the
// target's place. Whether the target may be replaced is for the caller to decide.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// Write creates or replaces one file. A file that is replaced keeps its permissions.
func Write(path string, data []byte) error { return write(path, data, 0o666) }

// WritePrivate is like [Write], but only the user may read a new file.
func WritePrivate(path string, data []byte) error { return write(path, data, 0o600) }

func write(path string, data []byte, mode fs.FileMode) error {
	staging := hiddenBeside(path, stagingPrefix)
	defer os.Remove(staging)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	f, err := create(staging, data, mode)
	if err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(staging, path); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

// WriteDir creates or replaces a directory. It holds the files that fill adds, under slash-separated names.
// It first removes what killed writers left beside it.
func WriteDir(path string, fill func(add func(name string, data []byte) error) error) error {
	return writeDir(path, func(string) error { return nil }, fill)
}

// writeDir lets start prepare the staging directory before it is filled.
func writeDir(path string, start func(staging string) error, fill func(func(string, []byte) error) error) error {
	path = filepath.Clean(path)
	sweep(filepath.Dir(path))
	staging, release, err := newStaging(path)
	if err != nil {
		return err
	}
	defer release()
	defer os.RemoveAll(staging) // after an exchange, this is the old directory
	if err := start(staging); err != nil {
		return err
	}

	// The files are synced concurrently, so that they share the disk's flushes.
	var syncs errgroup.Group
	syncs.SetLimit(32)
	dirs := map[string]bool{staging: true}
	err = fill(func(name string, data []byte) error {
		local, err := filepath.Localize(name)
		if err != nil {
			return &fs.PathError{Op: "write", Path: name, Err: err}
		}
		file := filepath.Join(staging, local)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		for dir := filepath.Dir(file); !dirs[dir]; dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
		f, err := create(file, data, 0o666)
		if err == nil {
			syncs.Go(func() error { return errors.Join(f.Sync(), f.Close()) })
		}
		return err
	})
	for dir := range dirs {
		syncs.Go(func() error { syncDir(dir); return nil })
	}
	if err := errors.Join(err, syncs.Wait()); err != nil {
		return err
	}
	if err := replace(staging, path); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

const (
	stagingPrefix = ".supervisor-tmp-"
	// asidePrefix marks what may be the only copy of a directory, which is never swept.
	asidePrefix = ".supervisor-old-"
)

func hiddenBeside(path, prefix string) string {
	return filepath.Join(filepath.Dir(path), prefix+rand.Text()[:12])
}

func create(path string, data []byte, mode fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if _, err := f.Write(data); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// syncDir flushes a directory to disk. It ignores errors, because Windows and some file systems cannot do this.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

func replace(staging, path string) error {
	if _, err := os.Lstat(path); err != nil {
		return os.Rename(staging, path)
	}
	if exchange(staging, path) == nil {
		return nil
	}
	return replaceInTwoSteps(staging, path)
}

// replaceInTwoSteps moves path aside, then moves staging into its place. It is for systems with no atomic exchange.
// A kill between the steps leaves the old directory under a hidden name.
func replaceInTwoSteps(staging, path string) error {
	old := hiddenBeside(path, asidePrefix)
	if err := os.Rename(path, old); err != nil {
		return err
	}
	if err := os.Rename(staging, path); err != nil {
		return errors.Join(err, os.Rename(old, path))
	}
	return os.RemoveAll(old)
}
