package cli

import (
	"cmp"
	"sync"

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
		&cli.BoolFlag{Name: "allow-clicks", Usage: "let the browser click and fill in forms on the sites of --origin"},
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
	chromium.MayAct = sync.OnceValue(func() bool {
		if !c.Bool("allow-clicks") {
			warnf("the browser only reads your own sites; add --allow-clicks to let it act on them")
		}
		return c.Bool("allow-clicks")
	})
	return map[schemas.Body]body.Body{
		schemas.BodySimulator: simulator.Body{},
		schemas.BodyBrowser:   chromium,
		schemas.BodyHost:      host.Body{Timeout: timeout},
	}, nil
}
