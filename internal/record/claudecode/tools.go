package claudecode

import (
	"cmp"
	"strings"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/record"
)

// callOf works out a call's server, tool and capability from its name. An MCP tool is named mcp__SERVER__TOOL.
func callOf(name string) record.Call {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	if server, tool, found := strings.Cut(rest, "__"); isMCP && found {
		return record.Call{Server: server, Tool: tool, IsMCP: true, Capability: "&mcp." + capabilityWord(server)}
	}
	return record.Call{Server: "claude-code", Tool: name, Capability: builtinCapability(name)}
}

// builtinCapability returns what one of Claude Code's own tools needs, by its present or former name.
// A tool that might do anything gets an unknown capability.
func builtinCapability(name string) string {
	switch name {
	case "Bash", "BashOutput", "KillBash", "KillShell", "PowerShell":
		return "&host.shell"
	case "Read", "Glob", "Grep", "LS", "NotebookRead", "LSP":
		return trace.FileRead
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "EnterWorktree", "ExitWorktree":
		return "&host.fs_write"
	case "WebFetch", "WebSearch":
		return "&net.http"
	case "Task", "Agent":
		return "&agent.spawn"
	case "TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput",
		"EnterPlanMode", "ExitPlanMode", "exit_plan_mode", "AskUserQuestion", "ToolSearch":
		return trace.Ambient
	}
	return "&host.unknown_" + capabilityWord(name)
}

// capabilityWord fits a name to Workbench's grammar, which has only lower-case letters and underscores.
func capabilityWord(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return cmp.Or(strings.Join(words, "_"), "unnamed")
}
