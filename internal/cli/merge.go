package cli

import (
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/seal/merge"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Category: "Produce", ArgsUsage: inputsUsage,
		Usage: "join verified curricula of one charter, such as the shards of a run",
		Description: examples("supervisor teach --shard 1/2 examples/replay.charter.json > shard-1.jsonl",
			"supervisor teach --shard 2/2 examples/replay.charter.json > shard-2.jsonl",
			"supervisor merge shard-1.jsonl shard-2.jsonl > run.jsonl"),
		Action: guarded(func(_ context.Context, c *cli.Command) error {
			report, err := honestArguments(c)
			if err != nil {
				return err
			}
			merged, err := merge.Curricula(report)
			if limits.Reached() {
				return limits.ErrReached
			}
			if refusal, refused := errors.AsType[*merge.Refusal](err); refused {
				warnf("%v", refusal)
				return exit(exitFailed)
			} else if err != nil {
				return err
			}
			for _, s := range merged.LeftOut {
				warnf("%s: the %s %s is left out, since no curriculum lists it", s.File, s.Kind, s.Name)
			}
			if _, err := os.Stdout.Write(merged.Stream); err != nil {
				return err
			}
			terminal.Linef(os.Stderr, "merged: %d of %d cells covered, bound %.3f",
				merged.Covered, merged.Total, merged.Bound)
			return nil
		}),
	}
}
