package mcp

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestFixtureHashFollowsNamesAndContents(t *testing.T) {
	hashOf := func(files fstest.MapFS) string {
		dir := t.TempDir()
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		server, err := New(Config{Command: []string{"server"}, Fixture: dir})
		if err != nil {
			t.Fatal(err)
		}
		return server.KnownState().FixtureHash
	}
	seen := map[string]string{}
	for name, files := range map[string]fstest.MapFS{
		"nothing":         {},
		"a file":          {"a": {Data: []byte("b")}},
		"other content":   {"a": {Data: []byte("c")}},
		"another name":    {"c": {Data: []byte("b")}},
		"an empty file":   {"a": {}},
		"a directory":     {"a": {Mode: os.ModeDir}},
		"a file within":   {"d/a": {Data: []byte("b")}},
		"a link, no file": {"a": {Data: []byte("b"), Mode: os.ModeSymlink}},
	} {
		hash := hashOf(files)
		if hash != hashOf(files) {
			t.Errorf("the hash of %s depends on where it lies", name)
		}
		if other, taken := seen[hash]; taken {
			t.Errorf("%s and %s have the same hash", name, other)
		}
		seen[hash] = name
	}
}
