package golden

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/needs"
)

// TestRealAgentCLIs runs the scripts in agents/ with the real claude and codex programs.
// They come from the node_modules folder that .ci/install names, since one on PATH may hold a developer's login.
func TestRealAgentCLIs(t *testing.T) {
	modules, bwrap := needs.Folder(t, "SUPERVISOR_AGENT_CLIS"), needs.Program(t, "bwrap")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	sandbox := []string{
		bwrap, "--unshare-all", "--clearenv", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
		"--ro-bind", "/usr", "/usr", "--ro-bind", "/bin", "/bin", "--ro-bind", "/lib", "/lib",
		"--ro-bind-try", "/lib64", "/lib64",
		"--ro-bind", self, "/opt/bin/supervisor", "--ro-bind", self, "/opt/bin/model-api",
		"--ro-bind", onlyMatch(t, modules, "@anthropic-ai/claude-code-linux-*64/claude"), "/opt/bin/claude",
		"--ro-bind", onlyMatch(t, modules, "@openai/codex-linux-*/vendor/*"), "/opt/codex",
		"--setenv", "PATH", "/opt/bin:/opt/codex/bin:/usr/bin", "--setenv", "HOME", "/work/home", "--chdir", "/work",
	}
	// isolated CODE [NAME=VALUE...] PROGRAM ARG... is like exits, in a sandbox whose only network is model-api.
	// The sandbox sees $WORK as /work, and its home is the script's own folder "home".
	isolated := func(ts *testscript.TestScript, negated bool, args []string) {
		line := append([]string{args[0]}, sandbox...)
		line = append(line, "--bind", ts.MkAbs("."), "/work", "model-api", "env")
		exits(ts, negated, append(line, args[1:]...))
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "agents",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"replace": replace, "isolated": isolated,
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("UNGUESSABLE", rand.Text())
			env.Setenv("LOCAL", "--base-url=http://"+modelAPIAddress)
			return nil
		},
	})
}

func onlyMatch(t *testing.T, dir, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) != 1 {
		t.Fatalf("%s has %d matches of %s, want 1", dir, len(paths), pattern)
	}
	return paths[0]
}
