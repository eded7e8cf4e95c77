package proxy

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// Settle brings up to date each recording that is among the paths, or under one, and whose proxy still runs or was
// killed. Until release is called nothing changes those files, and new calls wait in the journals. It touches nothing
// that has no journals, and fails only for a recording that lacks calls and cannot be written.
func Settle(paths []string) (release func(), err error) {
	var found []recording
	for _, path := range paths {
		found = append(found, recordingsWithJournals(path)...)
	}
	slices.Sort(found)
	var held []*flock.Flock
	for _, r := range slices.Compact(found) {
		failure := r.update()
		reading, _ := r.lock((*flock.Flock).TryRLockContext) // where no lock can be made, no proxy writes either
		if held = append(held, reading); errors.Is(failure, errUnsealed) || failure != nil && !r.isCurrent() {
			err = errors.Join(err, fmt.Errorf("cannot add the proxy's latest calls to %s: %w\n"+
				"to read it without them, give it on stdin", r, failure))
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
