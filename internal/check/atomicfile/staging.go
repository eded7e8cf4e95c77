package atomicfile

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// stagingName matches what hiddenBeside makes with stagingPrefix.
var stagingName = lazy.Regexp(`^` + regexp.QuoteMeta(stagingPrefix) + `[A-Z2-7]{12}$`)

func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// newStaging makes a hidden directory beside path, and locks it to show that its writer is alive.
func newStaging(path string) (dir string, release func(), err error) {
	for {
		dir = hiddenBeside(path, stagingPrefix)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return "", nil, err
		}
		lock := lockOf(dir)
		_ = lock.Lock() // where directories cannot be locked, nothing is swept either
		release = func() { _ = lock.Close() }
		if _, err := os.Lstat(dir); !os.IsNotExist(err) {
			return dir, release, nil
		}
		release() // another process swept it before it was locked
	}
}

// sweep removes the staging directories in parent whose writers were killed.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !stagingName().MatchString(entry.Name()) {
			continue
		}
		lock := lockOf(filepath.Join(parent, entry.Name()))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = os.RemoveAll(lock.Path())
		}
		_ = lock.Close()
	}
}
