package program

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

func TestAMissingCLIIsOneError(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, cli := range []string{"claude", "codex"} {
		_, err := NewAgent(cli, "small", nil, schemas.Budget{}, time.Minute)
		if err == nil || !strings.Contains(err.Error(), "needs the program "+cli) {
			t.Errorf("%s gives %v", cli, err)
		}
	}
}

func TestClaudeIsStoppedPastItsReservationAndChargedInFull(t *testing.T) {
	c := &claude{job: job{allowance: budget.Cost{Tokens: 100}}, steps: map[string]int64{}}
	for _, step := range []struct {
		id     string
		tokens int
	}{{"a", 50}, {"a", 90}, {"b", 20}} {
		event, _ := jsondoc.Parse(fmt.Appendf(nil,
			`{"type":"assistant","message":{"id":%q,"usage":{"input_tokens":0,"output_tokens":%d}}}`,
			step.id, step.tokens))
		if err := c.event(event); (err != nil) != (step.id == "b") {
			t.Errorf("%v gives %v", step, err)
		}
	}
	if _, used, _ := c.result(); used.Input == nil || *used.Input+*used.Output != 110 {
		t.Errorf("the usage is %+v", used)
	}
}
