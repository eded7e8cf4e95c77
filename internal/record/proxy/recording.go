package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
)

const (
	lockWait  = 5 * time.Second
	lockRetry = 2 * time.Millisecond
)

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
	return err == nil && info.IsDir() && (info.Mode().Perm() == 0o700 || runtime.GOOS == "windows")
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

// locked runs work while no other process updates the recording.
func (r recording) locked(work func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(r.beside(lockSuffix))
	if err := errors.Join(checkRegular(string(r)), checkRegular(lock.Path())); err != nil {
		return err
	}
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("taking its lock: %w", err)
	}
	defer lock.Close()
	return work()
}

// update writes the tail from the journals, and removes those that are finished. It needs the lock.
func (r recording) update() error {
	journals, err := readJournals(r.journalDir())
	if err != nil || len(journals) == 0 {
		return err
	}
	file, err := os.OpenFile(string(r), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		info, err := file.Stat()
		if _ = file.Close(); err == nil && info.Size() == 0 {
			_ = os.Remove(string(r))
		}
	}()
	old, err := readTail(file, journals)
	if err != nil {
		return err
	}
	content, unsealed := old.renew(journals)
	if err := r.replaceTail(file, old, content); err != nil {
		return err
	}
	// In the file's order, so that after a kill the skills that have a journal are still the last.
	for _, j := range journals {
		if !j.finished {
			break
		}
		if failure := unsealed[j]; failure != nil {
			kept := j.path + ".unsealed"
			return errors.Join(fmt.Errorf("some calls are only kept in %s: %w", kept, failure), os.Rename(j.path, kept))
		}
		if err := os.Remove(j.path); err != nil {
			return err
		}
		_ = os.Remove(j.path + lockSuffix)
	}
	_ = os.Remove(r.journalDir()) // if it is empty
	return nil
}

func (r recording) replaceTail(file *os.File, old tail, content []byte) error {
	if bytes.Equal(content, old.content) {
		return nil
	}
	if unread, _ := isUnlocked(string(r)); !unread { // a command is reading it, and must meet no half of a skill
		kept, err := io.ReadAll(io.NewSectionReader(file, 0, old.start))
		if err != nil {
			return err
		}
		return atomicfile.Write(string(r), append(kept, content...))
	}
	at := old.start
	if more, isLonger := bytes.CutPrefix(content, old.content); isLonger {
		at, content = at+int64(len(old.content)), more
	}
	if err := file.Truncate(at); err != nil {
		return err
	}
	if _, err := file.WriteAt(content, at); err != nil {
		return errors.Join(err, file.Truncate(at))
	}
	return file.Sync()
}

// isUnlocked reports whether nobody holds a lock on a file, which need not exist.
func isUnlocked(path string) (bool, error) {
	if err := checkRegular(path); err != nil {
		return false, err
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	free, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return free, err
}

func checkRegular(path string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", filepath.Base(path))
	}
	return nil
}
