package program

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model/chat"
)

const tokenVariable = "SUPERVISOR_TOOLS_TOKEN"

type codex struct {
	answer    string
	used      chat.Usage
	completed bool
	failure   error
}

func (c *codex) command(j job) (invocation, error) {
	in := invocation{
		arguments: []string{"exec", "--json", "--skip-git-repo-check", "--sandbox", "read-only", "-C", j.dir, "-m", j.model},
		stdin:     "Do not use your shell, file or web tools: that would void this work.\n" + j.prompt,
	}
	if j.bridge != nil {
		for _, setting := range []string{
			fmt.Sprintf("url=%q", j.bridge.url), fmt.Sprintf("bearer_token_env_var=%q", tokenVariable),
			"required=true", `default_tools_approval_mode="approve"`,
		} {
			in.arguments = append(in.arguments, "-c", "mcp_servers."+serverName+"."+setting)
		}
		in.env = []string{tokenVariable + "=" + j.bridge.token}
	}
	in.arguments = append(in.arguments, "-")
	return in, nil
}

func (c *codex) event(event jsondoc.Value) error {
	switch kind := event.Get("type").Text(); {
	case strings.HasPrefix(kind, "item."):
		return c.item(event.Get("item"))
	case kind == "turn.completed": // its counts are cumulative, and include the cached tokens
		usage := event.Get("usage")
		c.completed = true
		c.used = chat.Usage{Input: count(usage.Get("input_tokens")), Output: count(usage.Get("output_tokens"))}
	case kind == "turn.failed":
		c.failure = errors.New(cmp.Or(event.Get("error", "message").Text(), "the turn failed"))
	}
	return nil
}

// item reads one item of codex's output. An unknown kind is treated as a built-in tool, which voids the attempt.
func (c *codex) item(item jsondoc.Value) error {
	switch kind := item.Get("type").Text(); kind {
	case "agent_message":
		c.answer = item.Get("text").Text()
	case "reasoning", "todo_list", "error":
	case "mcp_tool_call":
		if !item.Get("server").Is(serverName) {
			return builtInTool(item.Get("server").Text() + "." + item.Get("tool").Text())
		}
	default:
		return builtInTool(kind)
	}
	return nil
}

func (c *codex) result() (string, chat.Usage, error) {
	if c.failure == nil && !c.completed {
		return "", c.used, errNoResult
	}
	return c.answer, c.used, c.failure
}
