package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/report"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

func rankCommand() *cli.Command {
	return &cli.Command{
		Name: "rank", Category: "Check", ArgsUsage: inputsUsage,
		Usage: "verify each argument as one submission, and order them as a leaderboard",
		Description: "A submission holds exactly one curriculum. One that is refused does not stop the rest.\n" +
			"Runs of one charter are ordered by the lower bound on their coverage, or with trials on their pass rate.\n" +
			"The flags for an MCP server go with --replay. See docs/leaderboard.md and docs/measuring.md.\n\n" +
			examples("supervisor rank submissions/*",
				"supervisor rank --charter charter.json --require-witnessed --format markdown submissions/*"),
		Flags: slices.Concat([]cli.Flag{
			formatFlag("json", "junit", "markdown", "html"),
			&cli.StringFlag{
				Name: "baseline", TakesFile: true, OnlyOnce: true,
				Usage: "give each entry's difference from `SUBMISSION`, under a charter with trials",
			},
			&cli.BoolFlag{
				Name: "replay", Usage: "refuse a submission whose calls do not reproduce on your server, or the simulator",
			},
			settingsFlag(),
		}, rankServerFlags(), policyFlags()),
		Action: runRank,
	}
}

// rankServerFlags are those that mean something only with --replay.
func rankServerFlags() []cli.Flag {
	isPack := func(flag cli.Flag) bool { return flag.Names()[0] == "invariant-pack" }
	return append(slices.DeleteFunc(mcpFlags(), isPack), toolTimeoutFlag())
}

func runRank(ctx context.Context, c *cli.Command) error {
	policy, err := readPolicy(c)
	if err != nil {
		return err
	}
	replayer, err := readReplayer(c)
	if err != nil {
		return err
	}
	submissions, err := paths(c)
	if err != nil {
		return err
	}
	var ranker rank.Ranker
	if ranker.Policy, err = policyRecord(c, policy); err != nil {
		return err
	}
	if c.IsSet("baseline") {
		if c.String("baseline") == "" {
			return usageError(c, "--baseline is empty")
		}
		submissions, ranker.Baseline = withBaseline(submissions, c.String("baseline"))
	}
	if replayer != nil {
		var stop func()
		ctx, stop = interruptible(ctx)
		defer stop()
		ranker.Policy.Replay = replayer.Terms()
	}
	for _, submission := range submissions {
		evidence := verify.Paths(os.Stdin, submission)
		var replayed rank.Replayed
		if err = policy.Apply(evidence); err == nil && replayer != nil {
			replayed, err = replayer.Check(ctx, evidence)
		}
		if err != nil {
			return err
		}
		ranker.Add(input.Name(submission), evidence, replayed)
	}
	board := ranker.Board()
	if err := writeBoard(c.String("format"), board); err != nil {
		return err
	}
	return exitFor(board.Status)
}

// readReplayer returns nil without --replay.
func readReplayer(c *cli.Command) (*rank.Replayer, error) {
	if !c.Bool("replay") {
		if name := firstSet(c, rankServerFlags()); name != "" {
			return nil, usageError(c, "--%s is for --replay, without which nothing is replayed", name)
		}
		return nil, nil
	}
	server, err := serverFromFlags(c)
	if err != nil {
		return nil, err
	}
	return &rank.Replayer{Server: server, Tools: c.StringSlice("allow-tool")}, nil
}

// withBaseline adds the baseline to the submissions unless it is one of them, and returns its name on the board.
func withBaseline(submissions []string, baseline string) (all []string, name string) {
	wanted, _ := os.Stat(baseline) // one that cannot be read is refused on the board
	for _, submission := range submissions {
		if info, err := os.Stat(submission); submission == baseline || err == nil && os.SameFile(info, wanted) {
			return submissions, input.Name(submission)
		}
	}
	return append(slices.Clip(submissions), baseline), input.Name(baseline)
}

func policyRecord(c *cli.Command, policy verify.Policy) (record rank.Policy, err error) {
	record.MinCoverage = policy.MinCoverage
	for _, flag := range policyFlags() {
		if demand, found := strings.CutPrefix(flag.Names()[0], "require-"); found && c.Bool(flag.Names()[0]) {
			record.Require = append(record.Require, demand)
		}
	}
	for _, key := range policy.Keys {
		id, err := signature.KeyID(key)
		if err != nil {
			return record, err
		}
		record.Keys = append(record.Keys, id)
	}
	record.CommissionRef, err = policy.CommissionRef()
	return record, err
}

func writeBoard(format string, board *rank.Board) error {
	switch format {
	case "json":
		return render.JSON(os.Stdout, board)
	case "junit":
		return render.BoardJUnit(os.Stdout, board)
	case "markdown":
		return render.BoardMarkdown(os.Stdout, render.NewBoardPage(board))
	case "html":
		return report.Board(os.Stdout, board)
	}
	return render.BoardText(os.Stdout, render.NewBoardPage(board), terminal.Styled(os.Stdout))
}
