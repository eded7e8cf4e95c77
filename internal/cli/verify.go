package cli

import (
	"context"
	"os"
	"runtime/debug"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", ArgsUsage: inputsUsage,
		Usage: "recompute everything that skills, curricula, charters and packs state",
		Description: "Works offline. Searches a directory or archive, and reads stdin if there is no argument.\n" +
			"Each finding ends with its code, which docs/reference.md explains.\n\n" +
			examples("supervisor verify < run.jsonl", "supervisor verify --format json curriculum.json skills/",
				"supervisor verify --charter charter.json --min-coverage 0.7 --key key.pub signed.jsonl"),
		Flags: append([]cli.Flag{formatFlag("json", "junit", "markdown")}, policyFlags()...),
		Action: func(_ context.Context, c *cli.Command) error {
			policy, err := readPolicy(c)
			if err != nil {
				return err
			}
			if os.Getenv("GOGC") == "" { // only a large input takes this long, and its heap would double between collections
				defer time.AfterFunc(time.Second, func() { debug.SetGCPercent(50) }).Stop()
			}
			report, err := verifyArguments(c)
			if err != nil {
				return err
			}
			if err := policy.Apply(report); err != nil {
				return err
			}
			switch c.String("format") {
			case "json":
				err = render.JSON(os.Stdout, report)
			case "junit":
				err = render.JUnit(os.Stdout, report)
			case "markdown":
				err = render.Markdown(os.Stdout, report)
			default:
				err = render.Text(os.Stdout, report, terminal.Styled(os.Stdout))
			}
			if err != nil {
				return err
			}
			return exitFor(report.Status)
		},
	}
}
