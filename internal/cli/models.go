package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/endpoint"
	"github.com/supervisor/supervisor/internal/model/program"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/schemas"
)

func modelFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "base-url", Usage: "reach models at the OpenAI-compatible `URL` instead of OpenRouter"},
		&cli.StringFlag{Name: "api-key-env", Usage: "read the endpoint's key from the environment variable `NAME`"},
		&cli.IntFlag{Name: "reply-tokens", Value: chat.DefaultReplyTokens, Usage: "cut a model's reply at `N` tokens", Validator: positive[int]},
		&cli.DurationFlag{Name: "model-timeout", Value: 5 * time.Minute, Usage: "give up on a model's answer after `DURATION`", Validator: positive[time.Duration]},
	}
}

func models(c *cli.Command, s settings.Settings) func(string, schemas.Budget) (model.Model, error) {
	return func(name string, limits schemas.Budget) (model.Model, error) {
		if name == builtin.Name {
			return builtin.Model{}, nil
		}
		var completer chat.Completer
		var err error
		timeout := c.Duration("model-timeout")
		switch provider, rest, _ := strings.Cut(name, ":"); provider {
		case "claude", "codex":
			return program.NewAgent(provider, rest, s.Prices, limits, timeout)
		case "exec":
			completer, err = program.NewExec(rest, s.Exec, timeout)
		default:
			completer, err = endpoint.New(name, endpoint.Config{
				BaseURL: cmp.Or(c.String("base-url"), s.BaseURL), KeyEnv: cmp.Or(c.String("api-key-env"), s.APIKeyEnv), Timeout: timeout,
			})
		}
		if err != nil {
			return nil, err
		}
		tariff, err := chat.NewTariff(name, s.Prices, limits)
		m := chat.New(name, completer, tariff)
		m.ReplyTokens = int64(c.Int("reply-tokens"))
		return m, err
	}
}
