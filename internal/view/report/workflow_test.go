package report

import (
	"os/exec"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
)

func TestTheExampleWorkflowPassesActionlint(t *testing.T) {
	out, err := exec.Command(needs.Program(t, "actionlint"), "../../../examples/github-actions.yml").CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
