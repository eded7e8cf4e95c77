package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 2 * time.Millisecond

// lockWait is a variable so that tests need not wait.
var lockWait = 5 * time.Second

// A recording is the path of a file of skills, which several sessions may share.
//
// Finished skills are only ever appended. After them comes the tail: the skills that still have a journal. Only the
// tail is written again, so the work does not grow with the file, and the journals mend whatever a kill leaves of it.
type recording string

func recordingAt(path string) recording {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return recording(target)
	}
	return recording(path)
}

func (r recording) beside(suffix string) string {
	return filepath.Join(filepath.Dir(string(r)), "."+filepath.Base(string(r))+suffix)
}

func (r recording) journalDir() string { return r.beside(journalsSuffix) }

// hasJournals goes by a directory that is private, as a proxy makes it. One that came with somebody's repository is
// not, and must not make a command that only reads rewrite the files beside it.
func (r recording) hasJournals() bool {
	info, err := os.Lstat(r.journalDir())
	return err == nil && info.IsDir() && (info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows")
}

// check refuses a file that is no recording, before anything is put beside it.
func (r recording) check() error {
	if err := checkRegular(string(r)); err != nil || r.hasJournals() { // then only an update can tell, under the lock
		return err
	}
	file, err := os.OpenFile(string(r), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	_, err = readTail(file, nil)
	return err
}

var (
	// errBusy says that the recording's lock was held for all of lockWait.
	errBusy     = errors.New("another command is using it")
	errUnsealed = errors.New("some calls are only kept")
)

// lock takes the recording's lock: with TryLockContext to update it, or with TryRLockContext to read it unchanged.
func (r recording) lock(try func(*flock.Flock, context.Context, time.Duration) (bool, error)) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(r.beside(lockSuffix))
	err := errors.Join(checkRegular(string(r)), checkRegular(lock.Path()))
	if err == nil {
		_, err = try(lock, ctx, lockRetry)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errBusy
	}
	return lock, err
}

// tail reads the end of the recording, which need not exist yet.
func (r recording) tail(journals []*journaled) (tail, error) {
	file, err := os.Open(string(r))
	if errors.Is(err, fs.ErrNotExist) {
		return tail{}, nil
	} else if err != nil {
		return tail{}, err
	}
	defer file.Close()
	return readTail(file, journals)
}

// isCurrent reports whether the recording is seen to have every call that its journals have. It writes nothing.
func (r recording) isCurrent() bool {
	journals, err := readJournals(r.journalDir())
	if err != nil {
		return false
	}
	old, err := r.tail(journals)
	content, unsealed := old.renew(journals)
	return err == nil && len(unsealed) == 0 && bytes.Equal(content, old.content)
}

// update writes the tail from the journals, and removes those that are finished.
func (r recording) update() error {
	lock, err := r.lock((*flock.Flock).TryLockContext)
	if err != nil {
		return err
	}
	defer lock.Close()
	journals, err := readJournals(r.journalDir())
	if err != nil || len(journals) == 0 {
		return err
	}
	old, err := r.tail(journals)
	if err != nil {
		return err
	}
	content, unsealed := old.renew(journals)
	if err := r.replaceTail(old, content); err != nil {
		return err
	}
	// In the file's order, so that after a kill the skills that have a journal are still the last.
	for _, j := range journals {
		if !j.finished {
			break
		}
		if failure := unsealed[j]; failure != nil {
			kept := j.path + ".unsealed"
			return errors.Join(fmt.Errorf("%w in %s: %w", errUnsealed, kept, failure), os.Rename(j.path, kept))
		}
		if err := os.Remove(j.path); err != nil {
			return err
		}
		_ = os.Remove(j.path + lockSuffix)
	}
	_ = os.Remove(r.journalDir()) // if it is empty
	return nil
}

func (r recording) replaceTail(old tail, content []byte) error {
	if bytes.Equal(content, old.content) {
		return nil
	}
	at := old.start
	if more, isLonger := bytes.CutPrefix(content, old.content); isLonger {
		at, content = at+int64(len(old.content)), more
	}
	file, err := os.OpenFile(string(r), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		info, err := file.Stat()
		if _ = file.Close(); err == nil && info.Size() == 0 {
			_ = os.Remove(string(r))
		}
	}()
	if err := file.Truncate(at); err != nil {
		return err
	}
	if _, err := file.WriteAt(content, at); err != nil {
		return errors.Join(err, file.Truncate(at))
	}
	return file.Sync()
}

func checkRegular(path string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", filepath.Base(path))
	}
	return nil
}
