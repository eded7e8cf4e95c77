package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Category: "Produce", Usage: "follow, pause or cancel a run of teach --run-dir, from another terminal",
		Description: "Name the run's directory as the argument, or with --run-dir. See docs/long-runs.md.\n\n" +
			examples("supervisor run status my-run"),
		Commands: []*cli.Command{
			runSubcommand("status", "show the phase, cell, coverage and remaining budget", showStatus),
			runSubcommand("watch", "show the status whenever it changes, until the run stops", watch),
			runSubcommand("pause", "let the attempts under way finish, then stop; the same teach command resumes",
				ask(journal.Pause)),
			runSubcommand("cancel", "stop at once, and seal what was made for good", ask(journal.Cancel)),
		},
	}
}

type runAction func(*cli.Command, *journal.Watcher, journal.Status) error

func runSubcommand(name, usage string, action runAction) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, ArgsUsage: "DIR", Description: examples("supervisor run " + name + " my-run"),
		Flags: []cli.Flag{formatFlag("json"), runDirFlag()},
		Action: func(_ context.Context, c *cli.Command) error {
			dirs := c.Args().Slice()
			if c.IsSet("run-dir") {
				dirs = append(dirs, c.String("run-dir"))
			}
			if len(dirs) != 1 {
				return usageError(c, "name one run directory")
			}
			watcher, err := journal.Watch(dirs[0])
			if err != nil {
				return err
			}
			status, err := watcher.Status()
			if err != nil {
				return err
			}
			return action(c, watcher, status)
		},
	}
}

func runDirFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "run-dir", TakesFile: true, Usage: "the run is kept in `DIR`, and the same teach command resumes it",
	}
}

func printStatus(c *cli.Command, status journal.Status) error {
	if c.String("format") == "json" {
		return render.JSON(os.Stdout, status)
	}
	_, err := fmt.Println(terminal.Safe(status.String()))
	return err
}

func showStatus(c *cli.Command, _ *journal.Watcher, status journal.Status) error {
	return printStatus(c, status)
}

func watch(c *cli.Command, watcher *journal.Watcher, status journal.Status) (err error) {
	for shown := ""; err == nil; status, err = watcher.Status() {
		if position := status.Position(); position != shown {
			shown, err = position, printStatus(c, status)
		}
		if err != nil || !status.IsLive() {
			break
		}
		time.Sleep(200 * time.Millisecond)
	}
	return err
}

func ask(request journal.Request) runAction {
	return func(c *cli.Command, watcher *journal.Watcher, status journal.Status) error {
		if status.State == journal.Sealed || request == journal.Pause && !status.IsLive() {
			warnf("there is nothing to %s: the run is %s", request, status.State)
			return printStatus(c, status)
		}
		if err := watcher.Ask(request); err != nil {
			return err
		}
		status, err := watcher.Status()
		if err != nil {
			return err
		}
		if status.State == journal.Cancelled {
			warnf("no process owns the run; repeat its teach command to seal what was made")
		}
		return printStatus(c, status)
	}
}
