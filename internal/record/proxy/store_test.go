package proxy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestStoreAddsOnlyToRecordings(t *testing.T) {
	const (
		skill = `{"bundle_version":"0.1.0","evidence":{"producer":"supervisor 0.2.0"}}` + "\n"
		pack  = `{"invariants":[],"server_fingerprint":"sha256:0"}` + "\n"
	)
	for content, isOurs := range map[string]bool{
		"": true, skill: true, pack + skill: true, pack: false, skill + "my note\n": false,
		`{"name": "my checks", "invariants": ["stock is never negative"]}`: false,
		`{"bundle_version": "3"}`: false,
		`{"bundle_version":"0.1.0","evidence":{"producer":"supervisor 0.2.0",` +
			`"charter_ref":"sha256:0"}}`: false,
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		err := newStore(path).replace(nil, [][]byte{[]byte("{}")})
		after, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		if isUntouched := string(after) == content && len(entries) == 1; (err == nil) != isOurs || isUntouched == isOurs {
			t.Errorf("%q: got %v, and left %q among %d files", content, err, after, len(entries))
		}
	}
}
