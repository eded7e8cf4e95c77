// Package provider chooses what answers for a model's name. A new provider gets a case in [Config.Open].
package provider

import (
	"cmp"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/endpoint"
	"github.com/supervisor/supervisor/internal/model/program"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/schemas"
)

// A Config is what the user has said about reaching models.
type Config struct {
	Settings settings.Settings
	// BaseURL and KeyEnv take the place of those in Settings, unless they are empty.
	BaseURL, KeyEnv string
	// Timeout limits the wait for one answer.
	Timeout time.Duration
	// ReplyTokens limits the length of one reply.
	ReplyTokens int64
}

// Open returns the model of that name: the built-in teacher, an agent program (claude, codex), a command from the
// settings (exec:NAME), or else a model at an OpenAI-compatible endpoint. The limits are those of the charter.
func (c Config) Open(name string, limits schemas.Budget) (model.Model, error) {
	if name == builtin.Name {
		return builtin.Model{}, nil
	}
	var completer chat.Completer
	var err error
	switch provider, rest, _ := strings.Cut(name, ":"); provider {
	case "claude", "codex":
		return program.NewAgent(provider, rest, c.Settings.Prices, limits, c.Timeout)
	case "exec":
		completer, err = program.NewExec(rest, c.Settings.Exec, c.Timeout)
	default:
		completer, err = endpoint.New(name, endpoint.Config{
			BaseURL: cmp.Or(c.BaseURL, c.Settings.BaseURL),
			KeyEnv:  cmp.Or(c.KeyEnv, c.Settings.APIKeyEnv),
			Timeout: c.Timeout,
			Fields:  c.Settings.RequestFor(name), HasBudget: limits.MaxTokens > 0 || limits.MaxDollars != nil,
		})
	}
	if err != nil {
		return nil, err
	}
	tariff, err := chat.NewTariff(name, c.Settings.Prices, limits)
	m := chat.New(name, completer, tariff)
	m.ReplyTokens = c.ReplyTokens
	return m, err
}
