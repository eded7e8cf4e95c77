//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAbandonedStagingIsSwept(t *testing.T) {
	parent := t.TempDir()
	target := filepath.Join(parent, "out")
	abandoned, aside, usersOwn := hiddenBeside(target, stagingPrefix), hiddenBeside(target, asidePrefix),
		filepath.Join(parent, stagingPrefix+"mine")
	for _, dir := range []string{abandoned, aside, usersOwn} {
		if err := os.MkdirAll(filepath.Join(dir, "skills"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	err := WriteDir(target, func(add func(string, []byte) error) error {
		if err := add("first", nil); err != nil {
			return err
		}
		return WriteDir(filepath.Join(parent, "other"), func(func(string, []byte) error) error { return nil })
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, kept := range map[string]bool{
		abandoned: false, aside: true, usersOwn: true, filepath.Join(target, "first"): true,
	} {
		if _, err := os.Stat(path); (err == nil) != kept {
			t.Errorf("%s: kept should be %v (%v)", path, kept, err)
		}
	}
}
