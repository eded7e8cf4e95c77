package cli

import (
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
)

// environment gathers the models and bodies that the flags make available.
func environment(*cli.Command) (teach.Environment, error) {
	now, err := clock.FromEnv()
	return teach.Environment{
		Clock:  now,
		Bodies: map[schemas.Body]body.Body{schemas.BodySimulator: simulator.Body{}},
		Model: func(name string, _ schemas.Budget) (model.Model, error) {
			if name != builtin.Name {
				return nil, fmt.Errorf("the model %q is not available; pass --model %s", name, builtin.Name)
			}
			return builtin.Model{}, nil
		},
	}, err
}
