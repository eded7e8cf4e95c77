package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// mention matches an @ that claude would read as a request to attach a local file.
// Prompts quote strangers' text, so each one is escaped.
var mention = lazy.Regexp(`(^|[^A-Za-z0-9])@`)

type claude struct {
	job job
	// steps holds the tokens of each message. The events of one message repeat its running count.
	steps  map[string]int64
	tokens int64
	// called holds the tool of each call, by the call's id.
	called   map[string]string
	received []toolResult
	final    jsondoc.Value
}

func newClaude() *claude { return &claude{steps: map[string]int64{}, called: map[string]string{}} }

func (c *claude) command(_ context.Context, j job) (invocation, error) {
	c.job = j
	config, servers := filepath.Join(j.private, "mcp.json"), ""
	login := filepath.Join(j.private, "settings.json")
	arguments := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--model", j.model,
		"--tools", "", "--strict-mcp-config", "--mcp-config", config,
		"--setting-sources=", "--settings", login, "--disable-slash-commands",
		"--permission-mode", "dontAsk", "--max-turns", strconv.Itoa(chat.MaxSteps), "--no-session-persistence",
	}
	if j.allowance.Dollars > 0 {
		// claude checks its limit only between steps, so half the allowance is kept for the step that crosses it.
		arguments = append(arguments, "--max-budget-usd", strconv.FormatFloat(j.allowance.Dollars/2, 'f', -1, 64))
	}
	if j.bridge != nil {
		servers = fmt.Sprintf(`%q:{"type":"http","url":%q,"headers":{"Authorization":"Bearer %s"}}`,
			serverName, j.bridge.url, j.bridge.token)
		arguments = append(arguments, "--allowedTools", "mcp__"+serverName)
	}
	stdin := mention().ReplaceAllString(j.prompt, `$1\@`)
	env := []string{
		// Otherwise claude answers a failed request with another model, whose work the skill would credit to this one.
		"CLAUDE_CODE_NO_MODEL_FALLBACK=1",
		"ENABLE_TOOL_SEARCH=false",
	}
	return invocation{arguments: arguments, env: env, stdin: stdin}, errors.Join(
		os.WriteFile(config, []byte(`{"mcpServers":{`+servers+`}}`), 0o600), os.WriteFile(login, loginSettings(), 0o600))
}

// loginSettings returns the part of the user's claude settings that says how to reach a model.
// Like claude, it passes over a file that it cannot read.
func loginSettings() []byte {
	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	data, _ := os.ReadFile(filepath.Join(dir, "settings.json"))
	all, _ := jsondoc.Parse(data)
	kept := map[string]json.RawMessage{}
	for _, key := range []string{
		"env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "modelOverrides",
	} {
		if value := all.Get(key); value.Exists() {
			kept[key] = value.Raw()
		}
	}
	data, _ = json.Marshal(kept) // the values were parsed as JSON
	return data
}

func (c *claude) event(event jsondoc.Value) error {
	switch kind := event.Get("type"); {
	case kind.Is("system") && event.Get("subtype").Is("init") && c.job.bridge != nil:
		for _, server := range event.Get("mcp_servers").Items() {
			status := server.Get("status")
			if server.Get("name").Is(serverName) && (status.Is("connected") || status.Is("pending")) {
				return nil
			}
		}
		return &model.ProviderError{Err: errNotConnected, Kind: model.Final}
	case kind.Is("assistant"):
		return c.step(event.Get("message"))
	case kind.Is("user"):
		c.receive(event.Get("message"))
	case kind.Is("result"):
		c.final = event
	}
	return nil
}

func (c *claude) step(message jsondoc.Value) error {
	for _, block := range message.Get("content").Items() {
		name := block.Get("name").Text()
		if !strings.HasSuffix(block.Get("type").Text(), "tool_use") {
			continue
		}
		tool, ours := strings.CutPrefix(name, toolPrefix)
		if !ours {
			return builtInTool(name)
		}
		c.called[block.Get("id").Text()] = tool
	}
	if used := claudeUsage(message.Get("usage")); used.Input != nil {
		id, tokens := message.Get("id").Text(), *used.Input+*used.Output
		c.tokens += tokens - c.steps[id]
		c.steps[id] = tokens
	}
	if allowed := c.job.allowance.Tokens; allowed > 0 && c.tokens > allowed {
		return fmt.Errorf("it was stopped at %d tokens, because only %d were reserved", c.tokens, allowed)
	}
	return nil
}

// receive notes the tools' results in a message to the model.
func (c *claude) receive(message jsondoc.Value) {
	for _, block := range message.Get("content").Items() {
		text, failed := contentText(block.Get("content")), block.Get("is_error").IsTrue()
		// This tag is how claude itself answers a malformed call, which never reaches the bridge.
		if block.Get("type").Is("tool_result") && (!failed || !strings.HasPrefix(text, "<tool_use_error>")) {
			c.received = append(c.received, toolResult{c.called[block.Get("tool_use_id").Text()], text, failed})
		}
	}
}

func (c *claude) result() outcome {
	if !c.final.Exists() {
		// Report an overrun in full. Unknown usage would be charged as the smaller reservation.
		if allowed := c.job.allowance.Tokens; allowed > 0 && c.tokens > allowed {
			return outcome{used: chat.Usage{Input: &c.tokens, Output: new(int64)}, err: errNoResult}
		}
		return outcome{err: errNoResult}
	}
	got := outcome{answer: c.final.Get("result").Text(), used: claudeUsage(c.final.Get("usage")), received: c.received}
	// claude works the cost out itself, so 0 means that it lacks the tokens or the price.
	if dollars, _ := c.final.Get("total_cost_usd").Float(); dollars > 0 {
		got.used.Dollars = &dollars
	}
	switch subtype := c.final.Get("subtype").Text(); {
	case c.job.bridge != nil && subtype == "error_max_turns":
		got.err = fmt.Errorf("it was %w after %d steps of one turn", model.ErrOutOfSteps, chat.MaxSteps)
	case c.final.Get("is_error").IsTrue() || strings.HasPrefix(subtype, "error"):
		return c.failed(got)
	}
	return got
}

// failed adds the failure that claude's result reports.
func (c *claude) failed(got outcome) outcome {
	subtype := c.final.Get("subtype").Text()
	said := strings.TrimSpace(got.answer + " " + strings.Join(c.final.Get("errors").Texts(), "; "))
	status, _ := c.final.Get("api_error_status").Float()
	got.err, got.kind = errors.New(cmp.Or(said, subtype, "it reported an error")), failureKind(said, int(status))
	switch {
	case c.final.Get("api_error").Is("usage_limit_reached"):
		got.kind = model.Final
	case strings.HasPrefix(subtype, "error_max_"), c.final.Get("stop_reason").Is("refusal"):
		got.kind = model.Refused
	}
	if status > 0 && c.tokens == 0 && len(c.called) == 0 && got.used.Dollars == nil { // its first request was turned down
		got.used = chat.Unbilled()
	}
	return got
}

// claudeUsage reads claude's usage report. It adds the cached tokens, which input_tokens leaves out.
func claudeUsage(usage jsondoc.Value) chat.Usage {
	return tokenUsage(usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
}
