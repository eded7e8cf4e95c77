package program

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// mention matches an @ that claude would read as a request to attach a local file.
// Prompts quote strangers' text, so each one is escaped.
var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^A-Za-z0-9])@`) })

type claude struct {
	job job
	// steps holds the tokens of each message. The events of one message repeat its running count.
	steps  map[string]int64
	tokens int64
	final  jsondoc.Value
}

func (c *claude) command(j job) (invocation, error) {
	c.job = j
	config, servers := filepath.Join(j.private, "mcp.json"), ""
	arguments := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--model", j.model,
		"--tools", "", "--strict-mcp-config", "--mcp-config", config,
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
	err := os.WriteFile(config, []byte(`{"mcpServers":{`+servers+`}}`), 0o600)
	return invocation{arguments: arguments, stdin: stdin}, err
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
	case kind.Is("result"):
		c.final = event
	}
	return nil
}

func (c *claude) step(message jsondoc.Value) error {
	for _, block := range message.Get("content").Items() {
		name := block.Get("name").Text()
		if strings.HasSuffix(block.Get("type").Text(), "tool_use") && !strings.HasPrefix(name, toolPrefix) {
			return builtInTool(name)
		}
	}
	if used := claudeUsage(message.Get("usage")); used.Input != nil && used.Output != nil {
		id, tokens := message.Get("id").Text(), *used.Input+*used.Output
		c.tokens += tokens - c.steps[id]
		c.steps[id] = tokens
	}
	if allowed := c.job.allowance.Tokens; allowed > 0 && c.tokens > allowed {
		return fmt.Errorf("it was stopped at %d tokens, because only %d were reserved", c.tokens, allowed)
	}
	return nil
}

func (c *claude) result() (string, chat.Usage, error) {
	if !c.final.Exists() {
		// Report an overrun in full. Unknown usage would be charged as the smaller reservation.
		if allowed := c.job.allowance.Tokens; allowed > 0 && c.tokens > allowed {
			return "", chat.Usage{Input: &c.tokens, Output: new(int64)}, errNoResult
		}
		return "", chat.Usage{}, errNoResult
	}
	answer, used := c.final.Get("result").Text(), claudeUsage(c.final.Get("usage"))
	if dollars, ok := c.final.Get("total_cost_usd").Float(); ok {
		used.Dollars = &dollars
	}
	if c.job.bridge != nil && c.final.Get("subtype").Is("error_max_turns") {
		return "", used, fmt.Errorf("it was %w after %d steps of one turn", model.ErrOutOfSteps, chat.MaxSteps)
	}
	if subtype := c.final.Get("subtype").Text(); c.final.Get("is_error").IsTrue() || strings.HasPrefix(subtype, "error") {
		return "", used, errors.New(cmp.Or(answer, subtype, "it reported an error"))
	}
	return answer, used, nil
}

// claudeUsage reads claude's usage report. It adds the cached tokens, which input_tokens leaves out.
func claudeUsage(usage jsondoc.Value) chat.Usage {
	used := chat.Usage{Input: count(usage.Get("input_tokens")), Output: count(usage.Get("output_tokens"))}
	for _, key := range []string{"cache_creation_input_tokens", "cache_read_input_tokens"} {
		if cached := count(usage.Get(key)); cached != nil && used.Input != nil {
			*used.Input += *cached
		}
	}
	return used
}
