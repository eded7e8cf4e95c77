package endpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/settings"
)

type wireRequest struct {
	Model    string            `json:"model"`
	Messages []json.RawMessage `json:"messages"`
	Tools    []wireTool        `json:"tools,omitempty"`
	Seed     int64             `json:"seed"`
}

type wireTool struct {
	Type     string    `json:"type"`
	Function chat.Tool `json:"function"`
}

type wireMessage struct {
	Role       string            `json:"role"`
	Content    content           `json:"content"`
	ToolCalls  []json.RawMessage `json:"tool_calls,omitempty"`
	ToolCallID string            `json:"tool_call_id,omitempty"`
	Reasoning  json.RawMessage   `json:"reasoning_details,omitempty"`
	Refusal    content           `json:"refusal,omitempty"`
}

type wireCall struct {
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name      string         `json:"name"`
	Arguments chat.Arguments `json:"arguments"`
}

// content is a message's text. A server may send it as a string, as null or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*c += content(part.Text)
	}
	return err
}

// encode returns the body of a request. capField names the field that carries the cap on the reply.
func (c *Client) encode(request chat.Request, capField string) ([]byte, error) {
	var failures []error
	// extend encodes a value with extra members, and without those that the settings name under the prefix.
	extend := func(value any, extra chat.Attached, prefix string) json.RawMessage {
		object, err := jsondoc.From(value)
		failures = append(failures, err)
		changes := jsondoc.Changes{}
		for name, member := range extra {
			changes[name] = member
		}
		for _, name := range c.fields.Remove {
			if name, found := strings.CutPrefix(name, prefix); found {
				changes[name] = nil
			}
		}
		return changes.ApplyTo(object)
	}
	wire := wireRequest{Model: c.model, Seed: request.Seed}
	for _, tool := range withinLimit(request.Tools) {
		tool.Parameters = acceptableSchema(tool.Parameters, c.fields.PlainSchemas != nil && *c.fields.PlainSchemas)
		wire.Tools = append(wire.Tools, wireTool{"function", tool})
	}
	for _, m := range request.Messages {
		message := wireMessage{Role: m.Role, Content: content(m.Content), ToolCallID: m.ToolCallID, Reasoning: m.Reasoning}
		for _, call := range m.ToolCalls {
			made := wireCall{call.ID, "function", wireFunction{call.Name, call.Arguments}}
			message.ToolCalls = append(message.ToolCalls, extend(made, call.Attached, settings.InMessages))
		}
		wire.Messages = append(wire.Messages, extend(message, m.Attached, settings.InMessages))
	}
	added := chat.Attached{capField: strconv.AppendInt(nil, request.MaxTokens, 10)}
	maps.Copy(added, c.fields.Add)
	payload := extend(wire, added, "")
	return payload, errors.Join(failures...)
}

// decode reads the model's message.
func decode(data json.RawMessage) (chat.Message, error) {
	var wire wireMessage
	if err := json.Unmarshal(data, &wire); err != nil {
		return chat.Message{}, fmt.Errorf("the reply's message is missing or malformed: %w", err)
	}
	if wire.Refusal != "" {
		return chat.Message{}, fmt.Errorf("the model declined: %s", wire.Refusal)
	}
	message := chat.Message{
		Role: wire.Role, Content: string(wire.Content), Reasoning: wire.Reasoning,
		Attached: attached(data,
			"role", "content", "tool_calls", "tool_call_id", "reasoning_details", "refusal", "annotations", "function_call"),
	}
	for _, data := range wire.ToolCalls {
		var call wireCall
		if err := json.Unmarshal(data, &call); err != nil {
			return chat.Message{}, fmt.Errorf("the reply's tool call is malformed: %w", err)
		}
		call.Function = call.Function.meant()
		message.ToolCalls = append(message.ToolCalls, chat.ToolCall{
			ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments,
			Attached: attached(data, "id", "type", "function", "index"),
		})
	}
	return message, nil
}

// attached returns the members of an object that are neither standard nor null.
func attached(object json.RawMessage, standard ...string) (members chat.Attached) {
	_ = json.Unmarshal(object, &members) // the caller has decoded it once
	maps.DeleteFunc(members, func(name string, value json.RawMessage) bool {
		return slices.Contains(standard, strings.ToLower(name)) || string(value) == "null"
	})
	return members
}
