package golden

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/needs"
)

var memoryTeaching struct {
	sync.Mutex
	stream []byte
}

// taughtMemory returns the run that covers the memory server's tools. Teaching is dear, so the tests share one.
func taughtMemory(t *testing.T) []byte {
	t.Helper()
	flags := memoryFlags(needs.Program(t, "mcp-server-memory"))
	memoryTeaching.Lock()
	defer memoryTeaching.Unlock()
	if memoryTeaching.stream == nil {
		memoryTeaching.stream = teachServer(t, starterCharter(t, flags), flags)
	}
	return memoryTeaching.stream
}

func memoryFlags(command string) []string {
	return []string{"--scratch", "--mcp", command, "--mcp-env", "MEMORY_FILE_PATH={scratch}/graph.jsonl"}
}

func TestRealMemoryServer(t *testing.T) {
	taught := taughtMemory(t)
	needs.Program(t, "python3")
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/mcp_memory.txtar", "testdata/teaching_prompts.txtar"},
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"copydir": copyDir, "replace": replace},
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			return os.WriteFile(filepath.Join(env.WorkDir, "taught.jsonl"), taught, 0o666)
		},
	})
}
