// Package golden pins the behaviour of every command, with a script for each topic.
package golden

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/cli"
)

// A suite runs the tests so that their programs can be hung up on, even under nohup.
type suite struct{ *testing.M }

func (s suite) Run() int {
	if signal.Ignored(syscall.SIGHUP) { // a child inherits an ignored signal, but not a handled one
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	return s.M.Run()
}

func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){
		"supervisor":  func() { os.Exit(cli.Main(os.Args)) },
		"mcp-standin": mcpStandIn,
		"mcp-sdk":     mcpSDK,
		"mcp-keeper":  mcpKeeper,
		"mcp-canned":  mcpCanned,
		"mcp-shelf":   mcpShelf,
		"mcp-quirk":   mcpQuirk,
		"mcp-tasks":   mcpTasks,
		"claude":      claudeStandIn,
		"codex":       codexStandIn,
		"model-api":   modelAPI,
		"exec-model":  execModel,
	})
}

// TestScripts runs each script with $CORPUS, $FROZEN and $EXAMPLES set, and the clock fixed.
// Set UPDATE_GOLDEN=1 to rewrite the files that a failing cmp names.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 ".",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       os.Getenv("UPDATE_GOLDEN") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CORPUS", filepath.Join(root, "testdata", "corpus"))
			env.Setenv("FROZEN", filepath.Join(root, "testdata", "frozen"))
			env.Setenv("EXAMPLES", filepath.Join(root, "examples"))
			env.Setenv("SOURCE_DATE_EPOCH", "1780000000")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"copydir":      copyDir,
			"exits":        exits,
			"gomodule":     goModule,
			"keygen":       keygen,
			"retarget":     retarget,
			"lastline":     lastLine,
			"replace":      replace,
			"keepline":     keepLine,
			"rehash":       rehash,
			"model-server": modelServer,
			"provider":     providerServer,
		},
	})
}

// exits CODE PROGRAM ARG... runs a program and asserts its exact exit code.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	var failure *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &failure) {
		code = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// copydir FROM TO copies a directory.
func copyDir(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: copydir FROM TO")
	}
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// replace FILE OLD NEW changes the first OLD in a file, and fails if there is none.
func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o666))
}
