package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

func replayCommand() *cli.Command {
	const server = "--scratch --mcp 'go run ./examples/todo'"
	return &cli.Command{
		Name: "replay", Category: "Check", ArgsUsage: inputsUsage,
		Usage: "make verified skills' calls again, and report what has changed",
		Description: "Without a known state (--scratch, --fixture or --reset), it calls only tools that read or that\n" +
			"--allow-tool names. What writes is then compared by shape. See docs/stages.md.\n" +
			"Exits 3 if a skill fails or is inconclusive, or the server's tools have changed.\n\n" +
			examples("supervisor discover "+server+" --charter > charter.json",
				"supervisor teach "+server+" charter.json > run.jsonl",
				"supervisor replay "+server+" --fail-on breaking run.jsonl"),
		Flags: append(mcpFlags(),
			&cli.BoolFlag{Name: "strict", Usage: "compare values even if skills wrote to a state that is not known"},
			&cli.StringSliceFlag{
				Name: "ignore", Usage: "do not compare `PLACE`: a member's name, a /json/*/pointer, or text:REGEX",
			},
			choiceFlag("fail-on", "fail on this `KIND` of change", "any", "breaking"),
			jobsFlag(0, "one for each processor, if skills share no state"),
			formatFlag("json", "junit", "markdown"), settingsFlag(), toolTimeoutFlag()),
		Action: runReplay,
	}
}

func runReplay(ctx context.Context, c *cli.Command) (err error) {
	options := replay.Options{
		Tools: c.StringSlice("allow-tool"), Strict: c.Bool("strict"), OnlyBreaking: c.String("fail-on") == "breaking",
		Jobs: c.Int("jobs"),
	}
	for _, place := range c.StringSlice("ignore") {
		ignore, err := compare.ParseIgnore(place)
		if err != nil {
			return usageError(c, "--ignore %q: %v", place, err)
		}
		options.Ignore = append(options.Ignore, ignore)
	}
	server, err := serverFromFlags(c)
	if err != nil {
		return err
	}
	evidence, err := honestArguments(c)
	if err != nil {
		return err
	}
	if options.Server, err = serverToReplay(c, server, evidence); err != nil {
		return err
	}
	pack, err := invariantPack(c)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	if pack != nil {
		if _, err := listServer(ctx, c, pack); err != nil {
			return err
		}
	}
	report, err := replayWithProgress(ctx, evidence, options)
	if err != nil {
		return err
	}
	if err = writeReplay(c.String("format"), report); err == nil && !report.Passed {
		return exit(exitFailed)
	}
	return err
}

// replayWithProgress keeps a count of the skills up to date on a terminal.
func replayWithProgress(ctx context.Context, evidence *verify.Report, options replay.Options) (*replay.Report, error) {
	if terminal.Styled(os.Stderr) {
		const erase = "\r\x1b[K"
		options.Progress = func(done, all int) { fmt.Fprintf(os.Stderr, "%sreplayed %d of %d skills", erase, done, all) }
		defer fmt.Fprint(os.Stderr, erase)
	}
	return replay.Run(ctx, evidence, options)
}

// serverToReplay returns nil if the evidence needs no server, and only the settings name one.
func serverToReplay(c *cli.Command, server *mcp.Server, evidence *verify.Report) (*mcp.Server, error) {
	if serverFlags(c).NamesServer() {
		return server, nil
	}
	switch {
	case !replay.NeedsServer(evidence):
		return nil, nil
	case server == nil:
		return nil, usageError(c, "name the server's command or URL with --mcp, or a host's file with --mcp-config")
	}
	return server, nil
}

func writeReplay(format string, report *replay.Report) error {
	switch format {
	case "json":
		return render.JSON(os.Stdout, report)
	case "junit":
		return render.ReplayJUnit(os.Stdout, report)
	case "markdown":
		return render.ReplayMarkdown(os.Stdout, report)
	}
	return render.ReplayText(os.Stdout, report)
}
