package record

import (
	"cmp"
	"strings"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

func call(name string, arguments []byte) schemas.Edge {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	if server, tool, found := strings.Cut(rest, "__"); isMCP && found {
		return schemas.Edge{
			Kind: trace.MCPCall, Capability: "&mcp." + capabilityWord(server),
			ToolCall: &schemas.ToolCall{Server: server, Name: tool, Arguments: arguments},
		}
	}
	return schemas.Edge{
		Kind: trace.Act, Capability: builtinCapability(name),
		ToolCall: &schemas.ToolCall{Server: "claude-code", Name: name, Arguments: arguments},
	}
}

// builtinCapability knows the present and former names of Claude Code's tools. One that might do anything stays unknown.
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
