package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/model/faculty"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/teach/installed"
)

// environmentFlags name the models, bodies and server that teaching may use.
func environmentFlags() []cli.Flag {
	instructions := &cli.StringFlag{
		Name:  "instructions",
		Usage: "add `TEXT` to the prompts of the models that write goals and attempt them",
	}
	general := []cli.Flag{settingsFlag(), toolTimeoutFlag(), instructions, registryFlag()}
	return slices.Concat(general, modelFlags(), bodyFlags(), mcpFlags())
}

func skillFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "skill", TakesFile: true, OnlyOnce: true,
		Usage: "give the model the skill in `DIR`, to measure what it adds",
	}
}

// installedSkill returns nil without --skill.
func installedSkill(c *cli.Command) (*installed.Skill, error) {
	if !c.IsSet("skill") {
		return nil, nil
	}
	return installed.Load(c.String("skill"), func(message string) { warnf("%s", message) })
}

func settingsFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "settings", Sources: cli.EnvVars("SUPERVISOR_SETTINGS"), TakesFile: true,
		Usage: "read model endpoints, prices and server defaults from `FILE`",
	}
}

func registryFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "registry", TakesFile: true,
		Usage: "override the built-in prompts and thresholds of teachers and reviewers with `FILE`",
	}
}

func toolTimeoutFlag() cli.Flag {
	return &cli.DurationFlag{
		Name: "tool-timeout", Value: 30 * time.Second, Validator: positive[time.Duration],
		Usage: "give up on a tool call after `DURATION`",
	}
}

func positive[T int | time.Duration](value T) error {
	if value <= 0 {
		return errors.New("it must be above zero")
	}
	return nil
}

// environment gathers what teaching may use from the flags and the settings. The pack is as for [mcpServer].
func environment(c *cli.Command, pack *charter.InvariantPack) (env teach.Environment, err error) {
	s, err := settings.Load(c.String("settings"))
	if err != nil {
		return env, err
	}
	if env.Clock, err = clock.FromEnv(); err != nil {
		return env, err
	}
	if env.Registry, err = faculty.Load(c.String("registry")); err != nil {
		return env, err
	}
	if env.Bodies, err = bodies(c, s); err != nil {
		return env, err
	}
	if env.Server, err = mcpServer(c, s, pack); err != nil {
		return env, err
	}
	env.Model, env.Instructions = providers(c, s).Open, c.String("instructions")
	return env, nil
}
