package report

import (
	"os/exec"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
)

func TestTheExampleWorkflowPassesActionlint(t *testing.T) {
	if out, err := exec.Command(needs.Program(t, "actionlint"), "../../../examples/github-actions.yml").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
