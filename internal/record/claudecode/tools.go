package claudecode

import (
	"cmp"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/record"
)

// callOf works out a call's server, tool and capability from its name.
func callOf(name string) record.Call {
	call := record.CallTo("claude-code", name)
	call.Capability = cmp.Or(builtinCapability(name), call.Capability)
	return call
}

// builtinCapability returns what one of Claude Code's own tools needs, by its present or former name.
// It is "" for a tool that might do anything.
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
	return ""
}
