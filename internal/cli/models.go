package cli

import (
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/provider"
	"github.com/supervisor/supervisor/internal/model/settings"
)

func modelFlags() []cli.Flag {
	return inGroup("Models",
		&cli.StringFlag{Name: "base-url", Usage: "reach models at the OpenAI-compatible `URL` instead of OpenRouter"},
		&cli.StringFlag{Name: "api-key-env", Usage: "read the endpoint's key from the environment variable `NAME`"},
		&cli.IntFlag{
			Name: "reply-tokens", Value: chat.DefaultReplyTokens, Validator: positive[int],
			Usage: "cut a model's reply at `N` tokens",
		},
		&cli.DurationFlag{
			Name: "model-timeout", Value: 5 * time.Minute, Validator: positive[time.Duration],
			Usage: "give up on a model's answer after `DURATION`",
		},
	)
}

func providers(c *cli.Command, s settings.Settings) provider.Config {
	return provider.Config{
		Settings: s, BaseURL: c.String("base-url"), KeyEnv: c.String("api-key-env"),
		Timeout: c.Duration("model-timeout"), ReplyTokens: int64(c.Int("reply-tokens")),
	}
}
