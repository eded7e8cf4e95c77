// Package endpoint gets completions from an OpenAI-compatible server.
package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// DefaultURL is the base URL of OpenRouter, which is used when the user names no server.
const DefaultURL = "https://openrouter.ai/api/v1"

const openAI = "https://api.openai.com"

// Config says where a model is. Only the Timeout is needed.
type Config struct {
	BaseURL string
	// KeyEnv names the variable that holds the key.
	KeyEnv string
	// Timeout bounds one completion, with its retries.
	Timeout time.Duration
}

// A Client gets completions from one model on one server.
type Client struct {
	model, key string
	url        *url.URL
	timeout    time.Duration
	firstWait  time.Duration
	// newCap is set for a server that wants max_completion_tokens in place of max_tokens.
	// Other servers ignore the newer field, and would then have no cap at all.
	newCap atomic.Bool
}

// New returns a client for the named model. It checks the URL and finds the key, but opens no connection.
func New(name string, config Config) (*Client, error) {
	base, err := url.Parse(cmp.Or(config.BaseURL, DefaultURL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the base URL must be an http or https URL, such as http://localhost:11434/v1")
	}
	origin := base.Scheme + "://" + strings.TrimSuffix(strings.ToLower(base.Host), ":443")
	c := &Client{
		model: name, url: base.JoinPath("chat/completions"), timeout: config.Timeout, firstWait: 500 * time.Millisecond,
	}
	c.newCap.Store(origin == openAI)
	// A key that the user did not name goes only to the service that issued it.
	usualKeys := map[string]string{"https://openrouter.ai": "OPENROUTER_API_KEY", openAI: "OPENAI_API_KEY"}
	if keyEnv := cmp.Or(config.KeyEnv, usualKeys[origin]); keyEnv != "" {
		if strings.ContainsAny(keyEnv, "-. ") {
			return nil, errors.New("--api-key-env takes the name of an environment variable, not the key itself")
		}
		if c.key = strings.TrimSpace(os.Getenv(keyEnv)); c.key == "" {
			return nil, fmt.Errorf("the model %q needs a key for %s, but %s is not set; "+
				"set it, name a local server with --base-url, or pass --model builtin, which needs no key",
				name, base.Host, redact.Text(keyEnv))
		}
	}
	return c, nil
}

// Complete gets one completion from the server. Its error is a *model.ProviderError, unless ctx has ended.
func (c *Client) Complete(ctx context.Context, request chat.Request) (chat.Message, chat.Usage, error) {
	timedOut := fmt.Errorf("no answer within %s; raise --model-timeout", c.timeout)
	limited, cancel := context.WithTimeoutCause(ctx, c.timeout, timedOut)
	defer cancel()
	newCap := c.newCap.Load()
	got := c.post(limited, encode(c.model, request, newCap))
	if !newCap && got.unbilled && got.err != nil && strings.Contains(got.err.Error(), "max_completion_tokens") {
		c.newCap.Store(true)
		got = c.post(limited, encode(c.model, request, true))
	}
	if got.unbilled {
		got.usage = chat.Unbilled()
	}
	switch {
	case got.err == nil:
		return got.message, got.usage, nil
	case ctx.Err() != nil:
		return chat.Message{}, got.usage, context.Cause(ctx)
	}
	said := got.err.Error()
	if c.key != "" {
		said = strings.ReplaceAll(said, c.key, "[key]")
	}
	cause := errors.New(redact.Messagef("%s: %s", c.url.Host, said))
	failure := &model.ProviderError{Err: cause}
	if got.final {
		failure.Kind = model.Final
	}
	return chat.Message{}, got.usage, failure
}

type wireRequest struct {
	Model               string        `json:"model"`
	Messages            []wireMessage `json:"messages"`
	Tools               []wireTool    `json:"tools,omitempty"`
	Seed                int64         `json:"seed"`
	MaxTokens           int64         `json:"max_tokens,omitempty"`
	MaxCompletionTokens int64         `json:"max_completion_tokens,omitempty"`
}

type wireTool struct {
	Type     string    `json:"type"`
	Function chat.Tool `json:"function"`
}

type wireMessage struct {
	Role       string          `json:"role"`
	Content    content         `json:"content"`
	ToolCalls  []wireCall      `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
	Reasoning  json.RawMessage `json:"reasoning_details,omitempty"`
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

func encode(name string, request chat.Request, newCap bool) wireRequest {
	wire := wireRequest{Model: name, Seed: request.Seed, MaxTokens: request.MaxTokens}
	if newCap {
		wire.MaxTokens, wire.MaxCompletionTokens = 0, request.MaxTokens
	}
	for _, tool := range request.Tools {
		wire.Tools = append(wire.Tools, wireTool{"function", tool})
	}
	for _, m := range request.Messages {
		message := wireMessage{Role: m.Role, Content: content(m.Content), ToolCallID: m.ToolCallID, Reasoning: m.Reasoning}
		for _, call := range m.ToolCalls {
			message.ToolCalls = append(message.ToolCalls, wireCall{call.ID, "function", wireFunction{call.Name, call.Arguments}})
		}
		wire.Messages = append(wire.Messages, message)
	}
	return wire
}

func (m wireMessage) decode() chat.Message {
	message := chat.Message{Role: m.Role, Content: string(m.Content), Reasoning: m.Reasoning}
	for _, call := range m.ToolCalls {
		message.ToolCalls = append(message.ToolCalls, chat.ToolCall{
			ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments,
		})
	}
	return message
}
