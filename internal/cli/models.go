package cli

import (
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/settings"
	"github.com/supervisor/supervisor/schemas"
)

func modelFlags() []cli.Flag { return nil }

func models(*cli.Command, settings.Settings) func(string, schemas.Budget) (model.Model, error) {
	return func(name string, _ schemas.Budget) (model.Model, error) {
		if name != builtin.Name {
			return nil, fmt.Errorf("the model %q is not available; pass --model %s", name, builtin.Name)
		}
		return builtin.Model{}, nil
	}
}
