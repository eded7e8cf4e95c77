package record

import (
	"cmp"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// An Event is one thing that happened in a session: a [Prompt], [UserText], [AssistantText], [Call], [Result],
// [Usage] or [Gap]. A [Recorder] copies what it keeps, so its events may point into a buffer that will be reused.
type Event interface{ addTo(*Turn) error }

// A Prompt is a user's message that starts a turn.
type Prompt struct {
	At time.Time
	// Texts are JSON strings. There are none if the user sent only an image or a file.
	Texts []jsondoc.Value
	// Origin tells this message from those of other sessions. The skill's ids are derived from it.
	Origin string
	// Preconditions say what was true when the turn began, such as the git branch.
	Preconditions []string
}

// UserText is something that the user added while a turn was under way.
type UserText struct {
	At time.Time
	// Text is a JSON string.
	Text jsondoc.Value
}

// AssistantText is something that the assistant said to the user.
type AssistantText struct {
	At time.Time
	// Message is equal for the texts and calls that came in one message of the assistant's.
	Message int
	// Text is a JSON string.
	Text jsondoc.Value
}

// A Call is the assistant's use of a tool.
type Call struct {
	At time.Time
	// Message is as in [AssistantText].
	Message int
	// ID is what the call's [Result] names it by. It may be empty.
	ID           string
	Server, Tool string
	// IsMCP is false for a tool that is built into the agent.
	IsMCP bool
	// Capability is what the call needs, such as &host.shell.
	Capability string
	// Arguments are JSON.
	Arguments []byte
}

// CallTo returns a call to an agent's tool, which might do anything. An MCP tool is named mcp__SERVER__TOOL.
func CallTo(agent, name string) Call {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	if server, tool, found := strings.Cut(rest, "__"); isMCP && found {
		return Call{Server: server, Tool: tool, IsMCP: true, Capability: "&mcp." + capabilityWord(server)}
	}
	return Call{Server: agent, Tool: name, Capability: "&host.unknown_" + capabilityWord(name)}
}

// capabilityWord fits a name to Workbench's grammar, which has only lower-case letters and underscores.
func capabilityWord(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return cmp.Or(strings.Join(words, "_"), "unnamed")
}

// A Result is a tool's answer.
type Result struct {
	At time.Time
	// CallID is the ID of the [Call] that this answers. It may be empty.
	CallID string
	// Content is JSON.
	Content []byte
	Fate    Fate
}

// A Fate is how a call ended.
type Fate int

// A call that was Refused never ran: the user, or a rule of theirs, stopped it.
const (
	Worked Fate = iota
	Failed
	Refused
)

// A Gap is a place where the agent may have done something that cannot be read.
type Gap struct{ Cause error }

// Usage says which model wrote one of the assistant's messages, and what the message has cost so far.
type Usage struct {
	// MessageID joins the reports about one message, of which the largest counts. Without it, each counts.
	MessageID string
	Model     string
	// Tokens may be [UnknownTokens].
	Tokens int64
}

// UnknownTokens stands for a count that was not reported. One such message makes the whole turn's usage unknown.
const UnknownTokens = -1
