package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/trace"
)

var (
	errUnanswered  = errors.New("the call has no result on record")
	errNotRecorded = errors.New("the trace does not record what it reads")
)

// A reading says how to take a skill's edges.
type reading struct {
	examiners  map[int]bool
	servers    contract.Servers
	isSkeleton bool
	size       int
}

// A conversation is the agent's calls, each with what came before it.
type conversation struct {
	reading
	calls   []*call
	history *expr.History
	// unseen says why there may have been other calls, or is "".
	unseen string

	users []*expr.Member
	// answered has the calls whose answers the agent had at its last message, and arrived those since.
	answered []*expr.Call
	arrived  []*call
	// open has the calls that await an answer, by call_id, oldest first.
	open map[string][]*call
	// numbered has the messages that edges name, and adjacent is the one that an edge without a number joins.
	numbered map[float64]*message
	adjacent *message
}

// A message is what the agent sent at one time.
type message struct {
	said                 []jsondoc.Value
	calls, before, users int
}

type call struct {
	expr.Call
	edge                    int
	tool, server, arguments jsondoc.Value
	described               *Call

	// These are set with the answer.
	isAnswered, isContracted bool
	observation              jsondoc.Value
	outcome                  string
}

func (how reading) read(edges jsondoc.Value) *conversation {
	c := &conversation{reading: how, open: map[string][]*call{}, numbered: map[float64]*message{}}
	for e := range trace.In(edges) {
		if !how.examiners[e.Position] {
			c.see(e)
		}
	}
	c.history = expr.NewHistory(c.answered, c.users, len(c.calls), how.size)
	return c
}

func (c *conversation) see(e *trace.Edge) {
	isDenial := e.Kind.Is(trace.Authorize) && e.Decision.Is(trace.Deny)
	switch {
	case isDenial || e.Kind.Is(trace.Observe):
		c.seeAnswer(e, isDenial)
	case e.Kind.Is(trace.Authorize):
	case e.ToolCall.Exists() || e.ToolID.Exists() || e.Kind.Is(trace.Act) || e.Kind.Is(trace.MCPCall):
		made := c.add(e, e.ToolCall.Get("name"), e.Arguments())
		made.isContracted = e.Kind.Is(trace.ToolCall)
		if id := e.Whole.Get("call_id").Text(); e.Observation.Exists() || made.isContracted || e.Kind.Is(trace.Perception) {
			c.answer(made, e.Observation, e.Outcome.Text())
		} else {
			c.open[id] = append(c.open[id], made)
		}
	case e.Kind.Is(trace.UserMessage):
		said := e.Observation
		c.users, c.adjacent = append(c.users, &expr.Member{Read: func() any { return textOf(said) }}), nil
	case e.Kind.Is(trace.AssistantMessage):
		if c.adjacent != nil && c.adjacent.calls > 0 {
			c.adjacent = nil
		}
		m := c.messageOf(e)
		m.said = append(m.said, e.Observation)
	}
}

// seeAnswer pairs a result or refusal with its call. A call that was never let through has no edge but that one.
func (c *conversation) seeAnswer(e *trace.Edge, isDenial bool) {
	id, outcome := e.Whole.Get("call_id").Text(), e.Outcome.Text()
	if isDenial {
		outcome = trace.Deny
	}
	isUnanswered := outcome == trace.ProtocolError
	tool, arguments := e.ToolCall.Get("name"), e.Arguments()
	if !tool.Exists() && (isDenial || isUnanswered) {
		tool, arguments = e.Observation.Get("tool"), e.Observation.Get("arguments")
	}
	var made *call
	switch open := c.open[id]; {
	case len(open) > 0 && (!tool.Exists() || tool.Equal(open[0].tool) && (id != "" || e.ToolCall.Exists())):
		made, c.open[id] = open[0], open[1:]
	case tool.Exists() || isDenial:
		made = c.add(e, tool, arguments)
	default:
		if id != "" || len(c.calls) == 0 {
			c.unseen = cmp.Or(c.unseen, fmt.Sprintf("edge %d is the result of a call that is not on record", e.Position))
		}
		return
	}
	if c.adjacent = nil; !isUnanswered {
		c.answer(made, e.Observation, outcome)
	}
}

func (c *conversation) answer(made *call, observation jsondoc.Value, outcome string) {
	made.isAnswered, made.observation, made.outcome = true, observation, outcome
	c.arrived, c.adjacent = append(c.arrived, made), nil
}

// messageOf returns the message that an edge is a part of. All of its calls were made knowing the same.
func (c *conversation) messageOf(e *trace.Edge) *message {
	number, isNumbered := e.Whole.Get("message").Float()
	m := c.adjacent
	if isNumbered {
		m = c.numbered[number]
	}
	if m == nil {
		slices.SortFunc(c.arrived, func(a, b *call) int { return a.edge - b.edge })
		for _, made := range c.arrived {
			c.answered = append(c.answered, &made.Call)
		}
		m, c.arrived = &message{before: len(c.answered), users: len(c.users)}, nil
	}
	if c.adjacent = m; isNumbered {
		c.numbered[number], c.adjacent = m, nil
	}
	return m
}

func (c *conversation) add(e *trace.Edge, tool, arguments jsondoc.Value) *call {
	if c.isSkeleton {
		arguments = jsondoc.Value{}
	}
	made, m := &call{edge: e.Position, tool: tool, arguments: arguments}, c.messageOf(e)
	if made.server = e.ToolCall.Get("server"); !e.ToolCall.Exists() && tool.Exists() && c.servers != nil {
		// A refusal names the tool as the charter does.
		server, name := c.servers.Split(tool.Text())
		made.server, made.tool = jsondoc.Text(server), jsondoc.Text(name)
	}
	m.calls++
	made.Before, made.Users = m.before, m.users
	made.Tool.Read = func() any { return recorded(made.tool, made.tool.Text()) }
	made.Server.Read = func() any { return recorded(made.server, made.server.Text()) }
	made.Args.Read = func() any { return recorded(arguments, arguments) }
	made.Together.Read = func() any { return m.calls }
	made.Said.Read = m.text
	c.bindAnswer(made)
	c.calls = append(c.calls, made)
	return made
}

// recorded returns what was read from a part of the trace, unless that part is missing.
func recorded(source jsondoc.Value, read any) any {
	if !source.Exists() {
		return errNotRecorded
	}
	return read
}

func (m *message) text() any {
	var texts []string
	for _, said := range m.said {
		text, isText := textOf(said).(string)
		if !isText {
			return errNotRecorded
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// textOf returns the text of a message's observation, or an error.
func textOf(said jsondoc.Value) any {
	text, isText := plainText(cmp.Or(said.Get("content"), said))
	if !isText {
		return errNotRecorded
	}
	return text
}

// plainText reads a string, or a list of content blocks, which is how a transcript keeps a result.
func plainText(v jsondoc.Value) (text string, isText bool) {
	if v.Kind() == jsondoc.String {
		return v.Text(), true
	}
	var lines []string
	for _, block := range v.Items() {
		if block.Get("text").Kind() == jsondoc.String && block.Get("type").Is("text") {
			lines = append(lines, block.Get("text").Text())
		} else if !block.Get("type").Is("image") {
			return "", false
		}
	}
	return strings.Join(lines, "\n"), v.Len() > 0 && v.Kind() == jsondoc.Array
}

// bindAnswer gives a call the text, result and failed that a scenario would see. A transcript's result is read like
// the text of an MCP result.
func (c *conversation) bindAnswer(made *call) {
	type answer struct{ text, result, failed any }
	read := sync.OnceValue(func() answer {
		failed := made.outcome != "" && made.outcome != trace.OK
		tool := made.server.Text() + "/" + made.tool.Text()
		switch {
		case !made.isAnswered:
			return answer{errUnanswered, errUnanswered, errUnanswered}
		case !made.observation.Exists() && made.isContracted && !failed && c.servers.ErrorsOf(tool) != nil:
			return answer{errNotRecorded, errNotRecorded, errNotRecorded}
		case !made.observation.Exists():
			return answer{errNotRecorded, errNotRecorded, failed}
		}
		if text, isText := plainText(made.observation); isText {
			return answer{text, func() jsondoc.Value { return scenario.ResultOf(text) }, failed}
		}
		var how scenario.Results
		if made.isContracted {
			how = scenario.Results{Server: "mcp", Servers: c.servers}
		} else if _, hasBlocks := plainText(made.observation.Get("content")); hasBlocks &&
			made.observation.Get("content").Kind() == jsondoc.Array && contract.Text(made.observation) != "" {
			how.Server = "mcp"
		}
		result, text, failed := how.Read(tool, made.observation, made.outcome)
		return answer{text, result, failed}
	})
	made.Text.Read = func() any { return read().text }
	made.Failed.Read = func() any { return read().failed }
	made.Result.Read = func() any {
		if parse, isLazy := read().result.(func() jsondoc.Value); isLazy {
			return parse()
		}
		return read().result
	}
}
