package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFlagFilesAreReadAsWindowsSavesThem(t *testing.T) {
	for _, saved := range []string{"key", "\xef\xbb\xbfkey", "\xff\xfek\x00e\x00y\x00"} {
		path := filepath.Join(t.TempDir(), "key.pub")
		if err := os.WriteFile(path, []byte(saved), 0o666); err != nil {
			t.Fatal(err)
		}
		text, err := readFlagFile("key", path, func(text []byte) (string, error) { return string(text), nil })
		if text != "key" || err != nil {
			t.Errorf("%q is read as %q, %v", saved, text, err)
		}
	}
}
