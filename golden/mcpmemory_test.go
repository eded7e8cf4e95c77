package golden

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/needs"
)

func TestRealMemoryServer(t *testing.T) {
	needs.Program(t, "mcp-server-memory")
	testscript.Run(t, testscript.Params{Files: []string{"testdata/mcp_memory.txtar"}, RequireExplicitExec: true})
}
