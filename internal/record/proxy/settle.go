package proxy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Settle brings up to date each recording that is among the paths, or under one, and whose proxy still runs or was
// killed. Until release is called, no proxy changes those files in place. It touches nothing that has no journals.
func Settle(paths []string) (release func(), err error) {
	var held []*flock.Flock
	for _, path := range paths {
		for _, r := range recordingsWithJournals(path) {
			failure := r.locked(func() error {
				err := r.update()
				reading := flock.New(string(r), flock.SetFlag(os.O_RDONLY))
				_, _ = reading.TryRLock() // there is no file until there is a skill
				held = append(held, reading)
				return err
			})
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("cannot add the proxy's latest calls to %s: %w", r, failure))
			}
		}
	}
	return func() {
		for _, reading := range held {
			_ = reading.Close()
		}
	}, err
}

func recordingsWithJournals(path string) (found []recording) {
	r := recordingAt(path)
	if r.hasJournals() {
		return []recording{r}
	}
	// Whoever reads the path reports what is wrong with it.
	_ = filepath.WalkDir(string(r), func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			name, holdsJournals := strings.CutSuffix(entry.Name()[1:], journalsSuffix)
			r := recording(filepath.Join(filepath.Dir(dir), name))
			if holdsJournals && strings.Trim(name, ".") != "" && r.hasJournals() {
				found = append(found, r)
			}
		}
		return nil
	})
	return found
}
