package formats

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/record"
)

// A talk is a conversation that is being read. It keeps its first fault, so a reader need not check each step.
type talk struct {
	record.Conversation
	log record.Log
	// unit and position say what is being read, such as message 3.
	unit     string
	position int
	at       time.Time
	// message tells the agent's messages apart, and open has the ids of the latest one's calls that await a result.
	message int
	open    []string
	// delegated is set while a subagent's work is read. What it is told is another agent's word, not the user's.
	delegated bool
	// parts are the other files that the conversation has drawn on.
	parts []string
	err   error
}

func newTalk(format string) *talk { return &talk{Conversation: record.Conversation{Format: format}} }

func (t *talk) fail(err error) {
	switch {
	case t.err != nil || err == nil:
	case t.unit == "":
		t.err = err
	default:
		t.err = fmt.Errorf("%s %d: %w", t.unit, t.position, err)
	}
}

// unseen refuses the conversation for something that may hide work.
func (t *talk) unseen(format string, names ...any) {
	t.fail(errors.New(scrub.Messagef(format, names...) + ", so what the agent did cannot be seen"))
}

// delegate reads a subagent's work, which stands between a call and its result.
func (t *talk) delegate(read func()) {
	unit, position, open, at, delegated := t.unit, t.position, t.open, t.at, t.delegated
	t.delegated = true
	t.nextMessage()
	read()
	t.nextMessage()
	t.unit, t.position, t.open, t.at, t.delegated = unit, position, open, at, delegated
}

// decoded returns a value as a struct. One that does not fit fails the talk.
func decoded[T any](t *talk, v jsondoc.Value) (into T) {
	t.fail(jsondoc.Decode(v, &into))
	return into
}

func (t *talk) add(event record.Event) { t.fail(t.log.Add(event)) }

func (t *talk) nextMessage() { t.message, t.open = t.message+1, nil }

func (t *talk) model(name string) { t.add(record.Usage{Model: name}) }

// user adds one message of the user's. One with no text, such as an image, is still their latest word.
func (t *talk) user(texts ...jsondoc.Value) {
	var typed []jsondoc.Value
	for _, text := range texts {
		if text = record.Typed(text); text.Exists() {
			typed = append(typed, text)
		}
	}
	if !t.delegated && (len(typed) > 0 || len(texts) == 0) {
		t.add(record.UserText{At: t.at, Text: record.Joined(typed)})
		t.message++
	}
}

func (t *talk) say(text jsondoc.Value) {
	if len(bytes.TrimSpace(text.TextBytes())) > 0 {
		t.add(record.AssistantText{At: t.at, Message: t.message, Text: text})
	}
}

var shellTools = []string{"bash", "shell", "shell_command", "local_shell", "exec_command", "execute_bash"}

func (t *talk) call(id, name string, arguments jsondoc.Value) {
	if name == "" {
		t.unseen("a call names no tool")
	}
	call := record.CallTo("agent", name)
	if slices.Contains(shellTools, name) {
		call.Capability = trace.Shell
	}
	call.At, call.Message, call.ID, call.Arguments = t.at, t.message, id, t.arguments(arguments)
	t.open = append(t.open, id)
	t.add(call)
}

// command adds a call that an agent made in text.
func (t *talk) command(text string) {
	t.call("", "bash", jsondoc.Text(`{"command":`+string(jsondoc.Quote(text))+"}"))
}

// arguments returns a call's arguments as an object. They may be JSON in a string; free text becomes its input.
func (t *talk) arguments(given jsondoc.Value) []byte {
	if given.Kind() == jsondoc.String {
		inner, err := jsondoc.Parse(given.TextBytes())
		if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok &&
			(syntax.Fault == jsondoc.DuplicateKey || syntax.Fault == jsondoc.OverLimit) {
			t.unseen("a call's arguments cannot be read (%s)", syntax.Cause)
		}
		if inner.Kind() == jsondoc.Object {
			given = inner
		}
	}
	switch {
	case given.Kind() == jsondoc.Object:
		return given.Compact()
	case !given.Exists() || given.Is(""):
		return []byte("{}")
	}
	return slices.Concat([]byte(`{"input":`), given.Compact(), []byte("}"))
}

// result adds a tool's answer. Where the call or the result has no id, it answers the first call that is open.
func (t *talk) result(id string, content jsondoc.Value, failed bool) {
	n := slices.IndexFunc(t.open, func(open string) bool { return open == id || open == "" || id == "" })
	if n >= 0 {
		id = t.open[n]
		t.open = slices.Delete(t.open, n, n+1)
	}
	result := record.Result{At: t.at, CallID: id, Content: []byte("null")}
	if content = record.Flattened(content); content.Kind() == jsondoc.String {
		result.Content = content.Raw()
	} else if content.Exists() {
		result.Content = content.Compact()
	}
	if failed {
		result.Fate = record.Failed
	}
	t.add(result)
	t.message++ // what the agent does next, it does knowing this
}

// nameOf returns an id that is a string or a number.
func nameOf(id jsondoc.Value) string {
	if id.Kind() == jsondoc.Number {
		return string(id.Compact())
	}
	return id.Text()
}

// timeOf returns the zero time for one that has no zone, since any zone would be a guess.
func timeOf(stated jsondoc.Value) time.Time {
	at, _ := time.Parse(time.RFC3339, stated.Text())
	return at
}
