package golden

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
)

// twoRuns writes old.jsonl and a larger new.jsonl, whose packs have the same name.
func twoRuns(t *testing.T) (dir string) {
	dir = t.TempDir()
	charter, err := os.ReadFile("../examples/replay.charter.json")
	if err != nil {
		t.Fatal(err)
	}
	for name, skills := range map[string]string{"old.jsonl": "1", "new.jsonl": "24"} {
		run := teachFrom(t, bytes.Replace(charter, []byte(`"max_skills": 24`), []byte(`"max_skills": `+skills), 1))
		if err := os.WriteFile(filepath.Join(dir, name), run, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func commandIn(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	return cmd
}

// packIn returns the files of the example's pack by name.
func packIn(t *testing.T, parent string) map[string]string {
	root, files := filepath.Join(parent, "replay-fidelity"), map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = read(t, filepath.Join(root, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAFullDiskLeavesTheEarlierPack(t *testing.T) {
	bwrap, dir := needs.Program(t, "bwrap"), twoRuns(t)
	if out, err := exec.Command(bwrap, "--dev-bind", "/", "/", "true").CombinedOutput(); err != nil && !needs.Required() {
		t.Skipf("bwrap cannot start here: %s", out)
	}
	const script = `supervisor pack -o want old.jsonl && supervisor pack -o disk old.jsonl && ! supervisor pack -o ` +
		`disk new.jsonl && diff -r want disk`
	out, err := commandIn(dir, bwrap, "--dev-bind", "/", "/", "--size", "131072", "--tmpfs", filepath.Join(dir, "disk"),
		"sh", "-c", script).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "no space left on device") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAKillLeavesTheEarlierPackOrTheNewOne(t *testing.T) {
	dir := twoRuns(t)
	pack := func(into, run string) {
		if out, err := commandIn(dir, "supervisor", "pack", "-o", into, run).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	pack("old", "old.jsonl")
	pack("new", "new.jsonl")
	// Each round kills once that many skills are written. The last falls around the exchange.
	for _, written := range []int{1, 9, 18} {
		into := t.TempDir()
		pack(into, "old.jsonl")
		cmd := commandIn(dir, "supervisor", "pack", "-o", into, "new.jsonl")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for len(ended) == 0 {
			if staged, _ := filepath.Glob(filepath.Join(into, ".supervisor-tmp-*", "skills", "*")); len(staged) >= written {
				_ = cmd.Process.Kill() // it may have just finished
			}
		}
		if left := packIn(t, into); !maps.Equal(left, packIn(t, filepath.Join(dir, "old"))) &&
			!maps.Equal(left, packIn(t, filepath.Join(dir, "new"))) {
			t.Errorf("a kill after %d skills (%v) left a mixture", written, <-ended)
		}
		pack(into, "new.jsonl")
		if left, _ := filepath.Glob(filepath.Join(into, ".supervisor-*")); len(left) > 0 {
			t.Errorf("the next pack did not remove %v", left)
		}
	}
}

func TestAnInterruptedPackCleansUp(t *testing.T) {
	dir, into := twoRuns(t), t.TempDir()
	cmd := commandIn(dir, "supervisor", "pack", "-o", into, "new.jsonl")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	staged := func() bool {
		found, _ := filepath.Glob(filepath.Join(into, ".supervisor-*"))
		return len(found) > 0
	}
	for len(ended) == 0 && !staged() {
		continue
	}
	_ = cmd.Process.Signal(os.Interrupt) // it may have just finished
	if err := <-ended; staged() {
		t.Errorf("it ended with %v, and left its hidden directory", err)
	}
}
