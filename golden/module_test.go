package golden

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestAnotherModuleCanVerify builds the program in the docs as a stranger would.
func TestAnotherModuleCanVerify(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles a program")
	}
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	ours, dir := strings.TrimSuffix(module, "/"), t.TempDir()
	// It takes our requirements, so that nothing has to be fetched.
	requirements := strings.Replace(read(t, "../go.mod"), "module "+ours, "module example.test/checker", 1)
	for name, content := range map[string]string{
		"main.go": regexp.MustCompile("(?s)```go\n(.*?)```").FindStringSubmatch(read(t, "../docs/architecture.md"))[1],
		"go.mod":  requirements + "\nrequire " + ours + " v0.0.0\n",
		"go.sum":  read(t, "../go.sum"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	output(t, nil, "go", "-C", dir, "mod", "edit", "-replace", ours+"="+root)
	bundle := read(t, "../testdata/corpus/skills/teach-browser.json")
	status := output(t, []byte(bundle), "go", "-C", dir, "run", "-buildvcs=false", ".")
	if string(status) != "verified\n" {
		t.Errorf("the program says %q", status)
	}
}
