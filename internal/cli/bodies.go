package cli

import (
	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/settings"
	"github.com/supervisor/supervisor/schemas"
)

func bodyFlags() []cli.Flag { return nil }

func bodies(*cli.Command, settings.Settings) (map[schemas.Body]body.Body, error) {
	return map[schemas.Body]body.Body{schemas.BodySimulator: simulator.Body{}}, nil
}
