package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
)

func stageCommand() *cli.Command {
	return &cli.Command{
		Name: "stage", Category: "Produce",
		Usage: "run one stage of teach as a filter, so that your own program can replace another",
		Description: examples(
			"supervisor stage route examples/replay.charter.json | supervisor stage goal | supervisor stage lead |",
			"  supervisor stage examine | supervisor stage advocate | supervisor stage seal > run.jsonl"),
		Commands: []*cli.Command{
			{
				Name: "route", ArgsUsage: "[CHARTER|-] [INVARIANT_PACK]",
				Usage:       "write an attempt for each cell that the budget allows",
				Description: examples("supervisor stage route examples/replay.charter.json > routed.jsonl"),
				Flags:       []cli.Flag{modelFlag(), allowToolFlag(), invariantPackFlag(), invariantFlag()},
				Action: func(_ context.Context, c *cli.Command) error {
					name, docs, err := documents(c)
					if err != nil {
						return err
					}
					given, err := readAssignment(c, name, docs)
					if err != nil {
						return err
					}
					return teach.Route(given.charter, os.Stdout)
				},
			},
			filterCommand("goal", "add a goal to each attempt",
				"< routed.jsonl > goals.jsonl", teach.StageGoal),
			filterCommand("lead", "work through each attempt's goal, and add the skill",
				"< goals.jsonl > taught.jsonl", teach.StageLead, skillFlag()),
			filterCommand("examine", "verify each attempt's skill, and add the examination",
				"< taught.jsonl > examined.jsonl", teach.StageExamine),
			filterCommand("advocate", "look for a cheap pass in each attempt's skill, and add the review",
				"< examined.jsonl > reviewed.jsonl", teach.StageAdvocate),
			{
				Name: "seal", ArgsUsage: inputsUsage, Usage: "build a curriculum from attempts, or from skills made elsewhere",
				Description: examples("supervisor stage seal reviewed.jsonl > run.jsonl",
					"supervisor stage seal --charter charter.json skills/ > run.jsonl"),
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "charter", Usage: "seal under the charter in `FILE`", TakesFile: true},
					&cli.StringSliceFlag{
						Name:  "cell",
						Usage: "label bare skills with `DIMENSION=VALUE`, where their evidence cannot show it",
					},
					quietFlag(),
				},
				Action: runSeal,
			},
		},
	}
}

func filterCommand(name, usage, exampleFiles string, stage teach.Stage, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, ArgsUsage: "[FILE|-]...", Usage: usage,
		Description: examples("supervisor stage " + name + " " + exampleFiles),
		Flags:       append(flags, environmentFlags()...),
		Action: func(ctx context.Context, c *cli.Command) error {
			source, docs, err := documents(c)
			if err != nil {
				return err
			}
			env, err := environment(c, nil)
			if err != nil {
				return err
			}
			if env.Skill, err = installedSkill(c); err != nil {
				return err
			}
			if env.Server != nil {
				ctx, docs = interruptibleAtWork(ctx, docs)
			}
			err = stage.Filter(ctx, source, docs, env, os.Stdout, newProgress(c).Warn)
			if cause, ok := errors.AsType[teach.CutShort](err); ok {
				return cutShort(cause.Error())
			}
			return err
		},
	}
}

// interruptibleAtWork catches signals only while a stage works on a document, so that it can stop its MCP server.
// While the stage waits for input no server is running, and a signal ends the process at once.
func interruptibleAtWork(ctx context.Context, docs teach.Documents) (context.Context, teach.Documents) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, func(yield func(input.Document, error) bool) {
		for doc, err := range docs {
			signalled, stop := interruptible(ctx)
			unwatch := context.AfterFunc(signalled, func() { cancel(context.Cause(signalled)) })
			more := yield(doc, err)
			unwatch()
			if stop(); !more {
				return
			}
			if ctx.Err() != nil {
				yield(input.Document{}, context.Cause(ctx))
				return
			}
		}
	}
}

func runSeal(_ context.Context, c *cli.Command) error {
	name, docs, err := documents(c)
	if err != nil {
		return err
	}
	progress := newProgress(c)
	collector := &teach.Collector{Labels: schemas.Cell{}, Observer: progress}
	for _, label := range c.StringSlice("cell") {
		dimension, value, ok := strings.Cut(label, "=")
		if !ok {
			return usageError(c, "--cell %q is not DIMENSION=VALUE", label)
		}
		collector.Labels[dimension] = value
	}
	if collector.Clock, err = clock.FromEnv(); err != nil {
		return err
	}
	if path := c.String("charter"); path != "" {
		if collector.Charter, err = teach.ReadCharter(path, input.Documents(os.Stdin, path)); err != nil {
			return err
		}
	}
	stream, status, err := collector.Seal(name, docs)
	if err != nil {
		return err
	}
	if _, err := os.Stdout.Write(stream); err != nil {
		return err
	}
	return finish(progress, status)
}
