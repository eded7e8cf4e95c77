package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/needs"
)

func TestFurtherMountsAndEnvironment(t *testing.T) {
	needs.Program(t, "bwrap")
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, "version"), []byte("1.2"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := Run(t.Context(), Command{
		Script:  `cat "$TOOLS/version"; test -w "$TOOLS" || exit 7`,
		Scratch: t.TempDir(), ReadOnly: []string{tools}, Env: map[string]string{"TOOLS": tools}, Timeout: time.Minute,
	})
	if want := (Result{ExitCode: 7, Stdout: "1.2"}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
