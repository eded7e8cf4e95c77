package golden

import (
	"bytes"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
)

func TestShardsUnderGNUParallel(t *testing.T) {
	parallel := needs.Program(t, "parallel")
	t.Setenv("PARALLEL_HOME", t.TempDir())
	shards := output(t, nil, parallel, "supervisor teach --shard {}/4 ../examples/replay.charter.json", ":::", "1", "2",
		"3", "4")
	report := output(t, output(t, shards, "supervisor", "merge"), "supervisor", "verify")
	if !bytes.Contains(report, []byte("18 of 18 cells covered for gate.replay_fidelity, by 18 skills")) {
		t.Errorf("the shards merge to:\n%s", report)
	}
}
