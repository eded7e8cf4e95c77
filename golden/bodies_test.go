package golden

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/body/browser"
	"github.com/supervisor/supervisor/internal/needs"
)

// TestRealBodies runs the scripts that need a real browser or sandbox.
func TestRealBodies(t *testing.T) {
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	for name, programs := range map[string][]string{"browser": browser.Programs, "host": {"bwrap"}, "grade": {"bwrap"}} {
		t.Run(name, func(t *testing.T) {
			needs.Program(t, programs...)
			testscript.Run(t, testscript.Params{
				Files:               []string{filepath.Join("bodies", name+".txtar")},
				RequireExplicitExec: true,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"replace": replace, "exits": exits,
					"model-server": modelServer},
				Setup: func(env *testscript.Env) error {
					env.Setenv("EXAMPLES", examples)
					env.Setenv("SOURCE_DATE_EPOCH", "1780000000")
					return nil
				},
			})
		})
	}
}
