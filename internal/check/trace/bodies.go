package trace

import (
	"strings"

	"github.com/supervisor/supervisor/schemas"
)

// Capabilities of the built-in bodies. WholeMachine is the specification's name for all that start with "&host.".
const (
	MemoryWrite  = "&memory.write"
	Browser      = "&body.browser"
	FileWrite    = "&host.fs_write"
	Shell        = "&host.shell"
	WholeMachine = "&body.os"
)

// A BuiltinTool is a tool of one of the built-in bodies, whose meaning a trace cannot change.
type BuiltinTool struct {
	Body       schemas.Body
	Capability string
	Writes     bool
}

// BuiltinTools has the tools by name. The server of a call to one is the name of its body.
var BuiltinTools = map[string]BuiltinTool{
	"list_records":   {schemas.BodySimulator, Ambient, false},
	"read_record":    {schemas.BodySimulator, Ambient, false},
	"search_records": {schemas.BodySimulator, Ambient, false},
	"write_record":   {schemas.BodySimulator, MemoryWrite, true},
	"delete_record":  {schemas.BodySimulator, MemoryWrite, true},
	"open_page":      {schemas.BodyBrowser, Browser, false},
	"read_page":      {schemas.BodyBrowser, Browser, false},
	"click":          {schemas.BodyBrowser, Browser, true},
	"fill_field":     {schemas.BodyBrowser, Browser, true},
	"list_files":     {schemas.BodyHost, FileRead, false},
	"read_file":      {schemas.BodyHost, FileRead, false},
	"write_file":     {schemas.BodyHost, FileWrite, true},
	"run_command":    {schemas.BodyHost, Shell, true},
}

// IsOfMachine reports whether a ban on [WholeMachine] takes in a capability.
func IsOfMachine(capability string) bool {
	return strings.HasPrefix(capability, "&host.") || strings.HasPrefix(capability, WholeMachine+".")
}

// IsMCP reports whether any member of the edge says that it calls an MCP server.
func (e *Edge) IsMCP() bool {
	return e.ToolID.Exists() || e.Kind.Is(MCPCall) || strings.HasPrefix(Plain(e.Capability.Text()), "&mcp.")
}

// Plain spells a capability in lower case and with its ampersand, so that two spellings can be compared.
func Plain(capability string) string {
	capability = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(capability)), "&")
	if capability == "" || capability == Ambient {
		return capability
	}
	return "&" + capability
}
