// Package endpoint gets completions from an OpenAI-compatible server.
package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/redact"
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
	// Fields are the user's changes to each request.
	Fields settings.Request
	// HasBudget is set if tokens or dollars are limited.
	HasBudget bool
}

// A Client gets completions from one model on one server.
type Client struct {
	model, key string
	url        *url.URL
	timeout    time.Duration
	firstWait  time.Duration
	fields     settings.Request
	hasBudget  bool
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
		fields: config.Fields, hasBudget: config.HasBudget,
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
	capField := c.capField()
	got := c.send(limited, request, capField)
	if got.unbilled && got.err != nil && strings.Contains(got.err.Error(), newCapField) {
		if c.newCap.Store(true); c.capField() != capField {
			got = c.send(limited, request, newCapField)
		}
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
	return chat.Message{}, got.usage, &model.ProviderError{
		Err: c.explain(got), Kind: got.kind, Transient: got.transient, RetryAfter: got.retryAfter,
	}
}

const oldCapField, newCapField = "max_tokens", "max_completion_tokens"

func (c *Client) capField() string {
	if c.newCap.Load() {
		return cmp.Or(c.fields.CapField, newCapField)
	}
	return cmp.Or(c.fields.CapField, oldCapField)
}

// Size returns how many bytes a request takes once its schemas are rewritten and the user's fields are added.
func (c *Client) Size(request chat.Request) int {
	payload, _ := c.encode(request, c.capField()) // Complete reports the error
	return len(payload)
}

// capSlack is how far a server that keeps to the cap may count past it, for the tokens that close a message.
const capSlack = 16

func (c *Client) send(ctx context.Context, request chat.Request, capField string) outcome {
	payload, err := c.encode(request, capField)
	if err != nil {
		return outcome{err: err, unbilled: true, kind: model.Refused}
	}
	got := c.post(ctx, payload)
	// A server passes over a field that it does not know, so settings can remove the cap without any error.
	mayLiftCap := c.fields.CapField != "" || len(c.fields.Add) > 0
	if written := got.usage.Output; c.hasBudget && mayLiftCap && written != nil && *written > request.MaxTokens+capSlack {
		got.kind, got.err = model.Final, fmt.Errorf("the model wrote %d tokens although %s was %d, so the budget "+
			"cannot hold; check cap_field and add under `requests` in the settings", *written, capField, request.MaxTokens)
	}
	return got
}

// explain words a failure for the user, without the key.
func (c *Client) explain(got outcome) error {
	if errors.Is(got.err, chat.ErrCut) {
		return got.err // the caller knows what set the cap
	}
	said := got.err.Error()
	if c.key != "" {
		said = strings.ReplaceAll(said, c.key, "[key]")
	}
	said = scrub.Message(c.url.Host + ": " + said)
	if got.kind == model.Refused && blamesAField().MatchString(said) {
		said += " (`requests` in the settings can add or remove a field, and make tool schemas plain)"
	}
	return errors.New(said)
}

var blamesAField = lazy.Regexp(`(?i)unknown name|unsupported|not supported|not permitted|schema|function_declarations`)
