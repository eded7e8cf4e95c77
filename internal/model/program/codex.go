package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
)

const tokenVariable = "SUPERVISOR_TOOLS_TOKEN"

// codexSettings switch off what codex would add to a role. They go on top of the user's own configuration,
// which may hold the provider and so cannot be ignored.
var codexSettings = []string{
	// Its own tools.
	"features.shell_tool=false", "features.unified_exec=false", "features.view_image=false", `web_search="disabled"`,
	"features.multi_agent=false", "features.multi_agent_v2=false", "agents.enabled=false",
	"features.goals=false", "features.sleep_tool=false", "features.image_generation=false",
	"features.browser_use=false", "features.computer_use=false", "features.tool_suggest=false",
	"tools.update_plan.enabled=false", "tools.experimental_request_user_input.enabled=false",
	// apply_patch has no switch. With this, nobody can approve a write outside the read-only sandbox.
	`approval_policy="never"`,
	// The user's additions.
	"features.apps=false", "features.plugins=false", "features.hooks=false", "features.memories=false",
	"features.shell_snapshot=false", "skills.include_instructions=false", "skills.bundled.enabled=false",
	"project_doc_max_bytes=0", `developer_instructions=""`, "notify=[]",
}

type codex struct {
	job       job
	outcome   outcome
	completed bool
}

func (c *codex) command(ctx context.Context, j job) (invocation, error) {
	c.job = j
	var settings []string
	for _, setting := range codexSettings {
		settings = append(settings, "-c", setting)
	}
	servers, err := disableServers(ctx, j, settings)
	if err != nil {
		return invocation{}, err
	}
	in := invocation{stdin: j.prompt}
	in.arguments = append([]string{
		"exec", "--json", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only", "-C", j.dir, "-m", j.model,
		"-c", servers,
	}, settings...)
	if j.bridge != nil {
		for _, setting := range []string{
			fmt.Sprintf("url=%q", j.bridge.url), fmt.Sprintf("bearer_token_env_var=%q", tokenVariable),
			"enabled=true", "required=true", `default_tools_approval_mode="approve"`,
			fmt.Sprintf("tool_timeout_sec=%.1f", j.program.timeout.Seconds()),
			// Otherwise the model must search for the tools, or call them from a script that may drop their results.
			`omit_tools_from=["deferred","code_mode"]`,
		} {
			in.arguments = append(in.arguments, "-c", "mcp_servers."+serverName+"."+setting)
		}
		in.env = []string{tokenVariable + "=" + j.bridge.token}
	}
	in.arguments = append(in.arguments, "-")
	return in, nil
}

// disableServers returns a setting that switches off the user's own MCP servers, which codex does only by name.
func disableServers(ctx context.Context, j job, settings []string) (string, error) {
	var listing []byte
	err := j.program.run(ctx, invocation{
		arguments: append([]string{"mcp", "list", "--json"}, settings...), dir: j.dir,
		line: func(line []byte) error { listing = append(listing, line...); return nil },
	})
	var servers []struct{ Name string }
	if err := cmp.Or(err, json.Unmarshal(listing, &servers)); err != nil {
		err = fmt.Errorf("`codex mcp list` failed; check its config.toml, and that codex is 0.160 or later: %w", err)
		return "", providerError(ctx, err, model.Final)
	}
	var entries []string
	for _, server := range servers {
		entries = append(entries, string(jsondoc.Quote(server.Name))+"={enabled=false}")
	}
	return "mcp_servers={" + strings.Join(entries, ",") + "}", nil
}

func (c *codex) event(event jsondoc.Value) error {
	switch kind := event.Get("type").Text(); {
	case strings.HasPrefix(kind, "item."):
		return c.item(event.Get("item"), kind == "item.completed")
	case kind == "turn.completed": // its counts are cumulative, and include the cached tokens
		c.completed, c.outcome.used = true, tokenUsage(event.Get("usage"), "input_tokens")
	case kind == "turn.failed":
		message := cmp.Or(event.Get("error", "message").Text(), "the turn failed")
		c.outcome.err, c.outcome.kind = errors.New(message), failureKind(message, 0)
	}
	return nil
}

// item reads one item of codex's output. An unknown kind is treated as a built-in tool, which voids the attempt.
func (c *codex) item(item jsondoc.Value, completed bool) error {
	switch kind := item.Get("type").Text(); kind {
	case "agent_message":
		c.outcome.answer = item.Get("text").Text()
	case "reasoning", "todo_list", "error":
	case "mcp_tool_call":
		return c.toolCall(item, completed)
	default:
		return builtInTool(kind)
	}
	return nil
}

func (c *codex) toolCall(item jsondoc.Value, completed bool) error {
	server, tool := item.Get("server").Text(), item.Get("tool").Text()
	text := contentText(item.Get("result", "content"))
	ours := server == serverName && c.job.bridge != nil
	switch {
	case ours && c.job.bridge.offers(tool):
	case findsNoResource(tool, text), ours && tool == "read_mcp_resource": // the bridge has no resources
		return nil
	case !ours:
		return builtInTool(server + "." + tool)
	}
	// codex itself answers a call whose arguments are no object, so that call never reaches the bridge.
	arguments := item.Get("arguments")
	malformed := arguments.Exists() && arguments.Kind() != jsondoc.Object && arguments.Kind() != jsondoc.Null
	if completed && !malformed {
		c.outcome.received = append(c.outcome.received, toolResult{
			tool: tool, text: cmp.Or(item.Get("error", "message").Text(), text), failed: !item.Get("status").Is("completed"),
		})
	}
	return nil
}

// findsNoResource reports whether a call is one of codex's listings of MCP resources, and has shown the model none.
func findsNoResource(tool, result string) bool {
	if tool != "list_mcp_resources" && tool != "list_mcp_resource_templates" {
		return false
	}
	listing, err := jsondoc.Parse([]byte(cmp.Or(result, "{}")))
	return err == nil && listing.Get("resources").Len()+listing.Get("resourceTemplates").Len() == 0
}

func (c *codex) result() outcome {
	if c.outcome.err == nil && !c.completed {
		return outcome{err: errNoResult}
	}
	return c.outcome
}
