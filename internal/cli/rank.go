package cli

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/pack"
)

func rankCommand() *cli.Command {
	return &cli.Command{
		Name: "rank", Category: "Check", ArgsUsage: inputsUsage,
		Usage: "verify each argument as one submission, and order them by bound within each commission",
		Description: "A submission holds exactly one curriculum. One that is refused does not stop the rest.\n\n" +
			examples("supervisor rank submissions/*",
				"supervisor rank --charter charter.json --require-witnessed --format markdown submissions/*"),
		Flags:  append([]cli.Flag{formatFlag("json", "junit", "markdown")}, policyFlags()...),
		Action: runRank,
	}
}

func runRank(_ context.Context, c *cli.Command) error {
	policy, err := readPolicy(c)
	if err != nil {
		return err
	}
	submissions, err := paths(c)
	if err != nil {
		return err
	}
	var ranker rank.Ranker
	for _, submission := range submissions {
		report := pack.Verify(os.Stdin, submission)
		if err := policy.Apply(report); err != nil {
			return err
		}
		ranker.Add(input.Name(submission), report)
	}
	board := ranker.Board()
	switch c.String("format") {
	case "json":
		err = render.JSON(os.Stdout, board)
	case "junit":
		err = render.JUnit(os.Stdout, board.Report())
	case "markdown":
		err = render.BoardMarkdown(os.Stdout, board)
	default:
		err = render.BoardText(os.Stdout, board, terminal.Styled(os.Stdout))
	}
	if err != nil {
		return err
	}
	return exitFor(board.Status)
}
