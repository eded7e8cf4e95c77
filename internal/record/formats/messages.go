package formats

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/record"
)

// A message is one of OpenAI's or Anthropic's, with the members that benchmarks and harnesses add to those.
type message struct {
	Role         string        `json:"role"`
	Content      jsondoc.Value `json:"content"`
	Refusal      jsondoc.Value `json:"refusal"`
	ToolCalls    []toolCall    `json:"tool_calls"`
	FunctionCall jsondoc.Value `json:"function_call"`
	// ToolCallID is a list on a user's message in which Inspect passes on a tool's images.
	ToolCallID  jsondoc.Value `json:"tool_call_id"`
	ToolCallIDs []string      `json:"tool_call_ids"`
	Error       jsondoc.Value `json:"error"`
	IsError     *bool         `json:"is_error"`
	Status      jsondoc.Value `json:"status"`
}

type toolCall struct {
	ID jsondoc.Value `json:"id"`
	// Function has the name and the arguments, or is only the name.
	Function  jsondoc.Value `json:"function"`
	Custom    jsondoc.Value `json:"custom"`
	Name      string        `json:"name"`
	Arguments jsondoc.Value `json:"arguments"`
	Args      jsondoc.Value `json:"args"`
}

// A part is a piece of a message's content.
type part struct {
	Type      string        `json:"type"`
	Text      jsondoc.Value `json:"text"`
	Refusal   jsondoc.Value `json:"refusal"`
	ID        string        `json:"id"`
	Name      string        `json:"name"`
	Input     jsondoc.Value `json:"input"`
	ToolUseID string        `json:"tool_use_id"`
	Content   jsondoc.Value `json:"content"`
	IsError   *bool         `json:"is_error"`
	// Inspect keeps the whole of a server's call in one part.
	ToolType  string        `json:"tool_type"`
	Arguments jsondoc.Value `json:"arguments"`
	Result    jsondoc.Value `json:"result"`
	Error     jsondoc.Value `json:"error"`
}

var (
	// Agents without function calling write a call in their text, and get its output in the user's name.
	writtenCall = lazy.Regexp(`(?m)^\s*<(tool_call>|function=|function_calls>|invoke name=|execute_(bash|ipython)>)`)
	toolOutput  = lazy.Regexp(`^\s*(<(tool_response|tool_result|tool_output|function_results|returncode|observation)>|` +
		`(?i:observation):|API output:|EXECUTION RESULT of )`)
)

func isMessage(v jsondoc.Value) bool { return v.Get("role").Exists() || isItem(v) }

// idKeys are where a log names a conversation, the surest first.
var idKeys = strings.Fields(`conversation_id conversationId session_id sessionId thread_id threadId chat_id trace_id
	run_id id`)

// readMessages reads a bare list of messages, or an object that has one.
func readMessages(wrapper jsondoc.Value, list []jsondoc.Value) *talk {
	if slices.ContainsFunc(list, isMinis) {
		return readMini(wrapper, list)
	}
	t := newTalk(messageLists)
	t.Task, t.Model = nameOf(cmp.Or(wrapper.Get("task_id"), wrapper.Get("instance_id"))), wrapper.Get("model").Text()
	for _, key := range idKeys {
		t.ID = cmp.Or(t.ID, nameOf(wrapper.Get(key)))
	}
	if reward, stated := wrapper.Get("reward").Float(); stated {
		t.Reward = &reward
	}
	var stated string
	t.each("message", list, func(m jsondoc.Value) {
		id := nameOf(m.Get("conversation_id"))
		if stated = cmp.Or(stated, id); id != "" && id != stated {
			t.fail(errors.New("it has another conversation_id; give each conversation a list of its own"))
		}
		t.read(m)
	})
	t.readAnswer(wrapper, list)
	return t
}

var (
	// answerKeys are where a logged request has the agent's last message, beside the list.
	answerKeys = []string{"choices", "response", "output", "completion"}
	callInJSON = lazy.Regexp(`"tool_calls":\s*\[\s*\{|"function_call":\s*\{|"type":\s*"\w*(_call|tool_use)"`)
)

// readAnswer adds the answer to a list of messages. It refuses other messages with calls, which may have been made too.
func (t *talk) readAnswer(wrapper jsondoc.Value, list []jsondoc.Value) {
	if wrapper.Get("role").Is("assistant") {
		t.read(wrapper)
	}
	isUsers := func(m jsondoc.Value) bool { return m.Get("role").Is("user") }
	for key, value := range wrapper.Members() {
		switch more := answerIn(value); {
		case len(more) <= len(list) && slices.EqualFunc(more, list[len(list)-len(more):], jsondoc.Value.Equal):
		case slices.Contains(answerKeys, key.Text()) && !slices.ContainsFunc(more, isUsers):
			t.nextMessage()
			t.each(key.Text(), more, t.read)
		case callInJSON().Match(value.Raw()):
			t.unseen("the member %q has calls that are not in the list of messages", key.Text())
		}
	}
}

// answerIn returns the messages of one message, a list of them, a chat completion or its choices, or a response.
func answerIn(v jsondoc.Value) []jsondoc.Value {
	if one := cmp.Or(cmp.Or(v.Get("choices"), v).Item(0).Get("message"), v); isMessage(one) {
		return []jsondoc.Value{one}
	}
	return messagesIn(cmp.Or(v.Get("output"), v))
}

// each reads the values of a list, and keeps count for errors.
func (t *talk) each(unit string, list []jsondoc.Value, read func(jsondoc.Value)) {
	for n, v := range list {
		t.unit, t.position = unit, n+1
		read(v)
	}
	t.unit = ""
}

func itemsOf(array jsondoc.Value) (items []jsondoc.Value) {
	for _, item := range array.Items() {
		items = append(items, item)
	}
	return items
}

// read adds a message, or an item of the Responses API. Some harnesses give such an item a role too.
func (t *talk) read(v jsondoc.Value) {
	if !v.Get("role").Exists() || strings.HasSuffix(v.Get("type").Text(), "_call") && v.Get("call_id").Exists() {
		t.readItem(v)
		return
	}
	t.checkMembers(v)
	switch m := decoded[message](t, v); m.Role {
	case "system", "developer":
	case "user", "human":
		t.readUser(m)
	case "assistant":
		t.readAssistant(m, v.Get("type").Is("message") && m.Content.Item(0).Get("type").Is("output_text"))
	case "tool", "function":
		id := nameOf(m.ToolCallID)
		if len(m.ToolCallIDs) > 0 {
			id = m.ToolCallIDs[0]
		}
		t.readResult(id, m)
	default:
		t.unseen("the role %q is unknown", m.Role)
	}
}

// checkMembers refuses a message that may keep its calls where no reader looks.
func (t *talk) checkMembers(v jsondoc.Value) {
	for key, value := range v.Members() {
		if kind := value.Kind(); kind != jsondoc.Array && kind != jsondoc.Object || value.Len() == 0 {
			continue
		}
		switch name := key.Text(); name {
		case "content", "tool_calls", "function_call", "tool_call_id", "tool_call_ids", "tools", "tool_choice":
		default:
			lower := strings.ToLower(name)
			if strings.Contains(lower, "call") || strings.Contains(lower, "tool") || name == "parts" ||
				value.Get("tool_calls").Len() > 0 && v.Get("tool_calls").Len() == 0 {
				t.unseen("the member %q is unknown and may hold calls", name)
			}
		}
	}
}

func (t *talk) readResult(id string, m message) {
	content := record.Flattened(m.Content)
	if reason := m.Error.Get("message"); reason.Exists() && len(content.TextBytes()) == 0 {
		content = reason
	}
	failed := t.hasFailed(m.IsError, content) || m.Status.Is("error") || isSet(m.Error)
	if t.Format == messageLists || t.Format == tauBench { // these have no flag
		failed = failed || bytes.HasPrefix(content.Raw(), []byte(`"Error`))
	}
	t.result(id, content, failed)
}

// isSet reports whether a member that may be a flag, a text or an object says anything.
func isSet(v jsondoc.Value) bool { return v.IsTrue() || len(v.TextBytes()) > 0 || v.Len() > 0 }

func (t *talk) readUser(m message) {
	if len(m.ToolCalls) > 0 {
		t.unseen("a message of the user's has calls")
	}
	if isSet(m.ToolCallID) { // more of a tool's output
		return
	}
	var texts []jsondoc.Value
	hasResults := t.readContent(m.Content, func(text jsondoc.Value) { texts = append(texts, text) })
	if len(texts) > 0 && toolOutput().Match(texts[0].TextBytes()) {
		t.result("", record.Joined(texts), false)
	} else if len(texts) > 0 || !hasResults {
		t.user(texts...)
	}
}

// readAssistant reads a message, which continues the one before it if both are items of one response.
func (t *talk) readAssistant(m message, continues bool) {
	if !continues {
		t.nextMessage()
	}
	t.readContent(m.Content, func(text jsondoc.Value) {
		said := text.TextBytes()
		if len(m.ToolCalls) == 0 && bytes.IndexByte(said, '<') >= 0 && writtenCall().Match(said) {
			t.unseen("a call is written in the agent's text")
		}
		t.say(text)
	})
	t.say(m.Refusal)
	for _, c := range m.ToolCalls {
		name := cmp.Or(c.Function.Get("name").Text(), c.Function.Text(), c.Custom.Get("name").Text(), c.Name)
		t.call(nameOf(c.ID), name, cmp.Or(c.Function.Get("arguments"), c.Custom.Get("input"), c.Arguments, c.Args))
	}
	if m.FunctionCall.Exists() {
		t.call("", m.FunctionCall.Get("name").Text(), m.FunctionCall.Get("arguments"))
	}
}

// readContent adds the calls and results in a message's content, and hands over its texts.
func (t *talk) readContent(content jsondoc.Value, text func(jsondoc.Value)) (hasResults bool) {
	parts := itemsOf(content)
	if content.Exists() && content.Kind() != jsondoc.Array {
		parts = append(parts, content)
	}
	for _, v := range parts {
		if v.Kind() == jsondoc.String {
			text(v)
			continue
		}
		switch p := decoded[part](t, v); {
		case record.IsText(p.Type) || p.Type == "refusal" || p.Text.Exists() && v.Len() == 1:
			text(cmp.Or(p.Text, p.Refusal))
		case p.ToolType != "":
			t.call(p.ID, cmp.Or(p.Name, p.ToolType), p.Arguments)
			t.result(p.ID, p.Result, isSet(p.Error))
		case strings.HasSuffix(p.Type, "tool_use"):
			t.call(p.ID, p.Name, p.Input)
		case strings.HasSuffix(p.Type, "tool_result"):
			t.result(p.ToolUseID, p.Content,
				t.hasFailed(p.IsError, p.Content) || strings.HasSuffix(p.Content.Get("type").Text(), "_error"))
			hasResults = true
		case !record.IsIdle(p.Type):
			t.unseen("a block of the unknown type %q may be a call", p.Type)
		}
	}
	return hasResults
}
