package program

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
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
	c := newClaude()
	c.job.allowance = budget.Cost{Tokens: 100}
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
	if used := c.result().used; used.Input == nil || *used.Input+*used.Output != 110 {
		t.Errorf("the usage is %+v", used)
	}
}

func parse(t *testing.T, format string, values ...any) jsondoc.Value {
	t.Helper()
	event, err := jsondoc.Parse(fmt.Appendf(nil, format, values...))
	if err != nil {
		t.Fatal(err)
	}
	return event
}

func TestKindsOfClaudeFailure(t *testing.T) {
	for members, want := range map[string]model.Failure{
		`"api_error_status":429,"api_error":"usage_limit_reached","result":"Resets at 5"`: model.Final,
		`"api_error_status":429,"result":"You've hit your weekly limit"`:                  model.Final,
		`"api_error_status":400,"result":"Credit balance is too low"`:                     model.Final,
		`"api_error_status":401,"result":"Failed to authenticate"`:                        model.Final,
		`"subtype":"error_during_execution","errors":["Usage limit reached"]`:             model.Final,
		`"api_error_status":429,"result":"Request rejected (429)"`:                        model.Outage,
		`"api_error_status":529,"result":"Overloaded"`:                                    model.Outage,
		`"result":"Unable to connect to API"`:                                             model.Outage,
		`"api_error_status":400,"result":"Prompt is too long"`:                            model.Refused,
		`"stop_reason":"refusal","result":"It cannot respond"`:                            model.Refused,
		`"subtype":"error_max_budget_usd"`:                                                model.Refused,
	} {
		c := newClaude()
		_ = c.event(parse(t, `{"type":"result","is_error":true,%s}`, members))
		if got := c.result(); got.err == nil || got.kind != want {
			t.Errorf("%s gives %v of kind %d, want %d", members, got.err, got.kind, want)
		}
	}
}

func TestKindsOfCodexFailure(t *testing.T) {
	for message, want := range map[string]model.Failure{
		"Quota exceeded. Check your plan and billing details.":     model.Final,
		"unexpected status 404 Not Found: no such model":           model.Final,
		"exceeded retry limit, last status: 429 Too Many Requests": model.Outage,
		"unexpected status 503 Service Unavailable: quota service": model.Outage,
		"stream disconnected before completion":                    model.Outage,
		"unexpected status 413 Payload Too Large":                  model.Refused,
		"Codex ran out of room in the model's context window.":     model.Refused,
		`{"error":{"code":400,"message":"a proxy's own wording"}}`: model.Refused,
	} {
		c := &codex{}
		_ = c.event(parse(t, `{"type":"turn.failed","error":{"message":%q}}`, message))
		if got := c.result(); got.err == nil || got.kind != want {
			t.Errorf("%s gives %v of kind %d, want %d", message, got.err, got.kind, want)
		}
	}
}

func TestOnlyAnEmptyListingOfResourcesIsHarmless(t *testing.T) {
	for _, call := range []struct {
		server, tool, result string
		void                 bool
	}{
		{"codex", "list_mcp_resources", `{"resources":[]}`, false},
		{"guessed", "list_mcp_resource_templates", "", false},
		{"supervisor", "read_mcp_resource", "", false},
		{"codex", "list_mcp_resources", `{"resources":[{"uri":"notes://a"}]}`, true},
		{"codex", "list_mcp_resource_templates", `{"resourceTemplates":[{"name":"a"}]}`, true},
		{"codex", "list_mcp_resources", `{"resources":[{"ur…`, true},
		{"other", "read_mcp_resource", "", true},
		{"other", "look", "", true},
	} {
		c := &codex{job: job{bridge: testBridge(t)}}
		err := c.event(parse(t, `{"type":"item.completed","item":{"type":"mcp_tool_call","server":%q,"tool":%q,`+
			`"result":{"content":[{"text":%q}]}}}`, call.server, call.tool, call.result))
		if (err != nil) != call.void || len(c.outcome.received) > 0 {
			t.Errorf("%v gives %v and %v", call, err, c.outcome.received)
		}
	}
}

func TestEachResultMustArriveOnce(t *testing.T) {
	short, long := toolResult{"look", `{"n":1}`, false}, toolResult{"look", `{"n":12}`, false}
	for name, c := range map[string]struct {
		received []toolResult
		void     bool
	}{
		"in another order":   {[]toolResult{long, short}, false},
		"with added words":   {[]toolResult{short, {"look", "Output: " + long.text, false}}, false},
		"one is missing":     {[]toolResult{long}, true},
		"one came twice":     {[]toolResult{short, short}, true},
		"quoted in an error": {[]toolResult{short, {"look", "invalid result " + long.text, true}}, true},
		"a call was denied":  {[]toolResult{short, long, {"look", "permission denied", true}}, true},
	} {
		if err := checkDelivery([]toolResult{short, long}, c.received); (err != nil) != c.void {
			t.Errorf("%s: %v", name, err)
		}
	}
}
