package cli

import (
	"cmp"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/browser"
	"github.com/supervisor/supervisor/internal/body/host"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/schemas"
)

func bodyFlags() []cli.Flag {
	return inGroup("Browser",
		&cli.StringFlag{
			Name: "browser", TakesFile: true,
			Usage: "drive `PROGRAM` as the browser body (default: Chromium or Chrome on PATH)",
		},
		&cli.StringSliceFlag{
			Name:  "origin",
			Usage: "let the browser reach `ORIGIN`, such as http://localhost:8080 (default: a built-in practice site)",
		},
	)
}

func bodies(c *cli.Command, s settings.Settings) (map[schemas.Body]body.Body, error) {
	origins, timeout := s.Browser.Origins, c.Duration("tool-timeout")
	if c.IsSet("origin") {
		origins = c.StringSlice("origin")
	}
	chromium, err := browser.New(cmp.Or(c.String("browser"), s.Browser.Program), origins, timeout)
	if err != nil {
		return nil, err
	}
	return map[schemas.Body]body.Body{
		schemas.BodySimulator: simulator.Body{},
		schemas.BodyBrowser:   chromium,
		schemas.BodyHost:      host.Body{Timeout: timeout},
	}, nil
}
