// Package program reaches models through programs on this machine: the user's own command,
// or the claude and codex CLIs.
package program

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// Exec is a command that reads one JSON request and writes one JSON reply.
type Exec struct{ program program }

// NewExec finds the command of that name among those in the settings.
func NewExec(name string, commands map[string]string, timeout time.Duration) (*Exec, error) {
	line, known := commands[name]
	if !known {
		return nil, fmt.Errorf("the model \"exec:%s\" has no command (the settings name %q); "+
			"put `exec: {%[1]q: COMMAND}` in a file, and pass --settings FILE",
			name, slices.Sorted(maps.Keys(commands)))
	}
	words, err := process.Split(line)
	if err != nil {
		return nil, err
	}
	found, err := find("exec:"+name, words, timeout)
	return &Exec{found}, err
}

// Complete runs the command once.
func (e *Exec) Complete(ctx context.Context, request chat.Request) (chat.Message, chat.Usage, error) {
	input, err := json.Marshal(request)
	if err != nil {
		return chat.Message{}, chat.Unbilled(), err
	}
	var output []byte
	failure := e.program.run(ctx, invocation{stdin: string(input) + "\n", line: func(line []byte) error {
		if output = append(append(output, line...), '\n'); len(output) > chat.MaxReplyBytes {
			return errors.New("the reply is over the limit of 8 MiB")
		}
		return nil
	}})
	var reply struct {
		Content   string          `json:"content"`
		ToolCalls []chat.ToolCall `json:"tool_calls"`
		Usage     chat.Usage      `json:"usage"`
		Error     string          `json:"error"`
		Final     bool            `json:"final"`
	}
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.DisallowUnknownFields() // a misspelt key would otherwise be a silent empty answer
	switch err := decoder.Decode(&reply); {
	case err != nil:
		cause := cmp.Or(failure, fmt.Errorf("stdout is not the JSON reply: %w", err))
		return chat.Message{}, chat.Usage{}, providerError(ctx, cause, model.Outage)
	case decoder.More():
		failure = errors.New("stdout holds more than the one JSON reply")
	case reply.Error != "":
		failure = errors.New(reply.Error)
	}
	message := chat.Message{Content: reply.Content, ToolCalls: reply.ToolCalls}
	kind := model.Outage
	if reply.Final {
		kind = model.Final
	}
	return message, reply.Usage, providerError(ctx, failure, kind)
}
