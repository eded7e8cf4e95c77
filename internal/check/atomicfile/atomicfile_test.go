package atomicfile

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func expect(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			got[path] = string(data)
		}
		return err
	})
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 1 || !maps.Equal(got, want) {
		t.Fatalf("found %v in %v (%v), want %v", got, entries, err, want)
	}
}

func TestWrite(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	if err := os.WriteFile(path, []byte("old and longer"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	if err := Write(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	expect(t, dir, map[string]string{"f": "new"})
	if after, _ := os.Stat(path); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
}

func TestWriteDirIsAllOrNothing(t *testing.T) {
	parent := t.TempDir()
	write := func(name string, failure error) error {
		return WriteDir(filepath.Join(parent, "d"), func(add func(string, []byte) error) error {
			if err := add(name, []byte("x")); err != nil {
				return err
			}
			return failure
		})
	}
	for _, name := range []string{"old", "a/b/new"} {
		if err := write(name, nil); err != nil {
			t.Fatal(err)
		}
		expect(t, parent, map[string]string{"d/" + name: "x"})
	}
	if write("half", syscall.ENOSPC) == nil || write("../outside", nil) == nil {
		t.Error("a failure was not reported")
	}
	expect(t, parent, map[string]string{"d/a/b/new": "x"})
}

func TestTwoSteps(t *testing.T) {
	parent := t.TempDir()
	at := func(name string) string { return filepath.Join(parent, name) }
	fill := func(dir, name string) {
		if err := WriteDir(at(dir), func(add func(string, []byte) error) error { return add(name, nil) }); err != nil {
			t.Fatal(err)
		}
	}
	fill("d", "old")
	if replaceInTwoSteps(at("staging"), at("d")) == nil {
		t.Error("a directory that is not there took its place")
	}
	expect(t, parent, map[string]string{"d/old": ""})
	fill("staging", "new")
	if err := replaceInTwoSteps(at("staging"), at("d")); err != nil {
		t.Fatal(err)
	}
	expect(t, parent, map[string]string{"d/new": ""})
}
