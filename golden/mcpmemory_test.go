package golden

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/needs"
)

func TestRealMemoryServer(t *testing.T) {
	needs.Program(t, "mcp-server-memory")
	needs.Program(t, "python3")
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{
			"testdata/mcp_memory.txtar", "testdata/uplift.txtar", "testdata/teaching_prompts.txtar",
		},
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"copydir": copyDir, "replace": replace},
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			return nil
		},
	})
}
