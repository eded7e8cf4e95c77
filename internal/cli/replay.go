package cli

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/mcp/replay"
	"github.com/supervisor/supervisor/internal/view/render"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name: "replay", Category: "Check", ArgsUsage: inputsUsage,
		Usage: "make verified skills' MCP calls again, and report drift",
		Description: "The calls are real, writes included. " +
			"Exits 3 unless every skill is exact or structural and the contract is unchanged.\n\n" +
			examples("supervisor discover --mcp mcp-server-memory --charter > charter.json",
				"supervisor teach --mcp mcp-server-memory charter.json | supervisor pack -o dist",
				"supervisor replay --mcp mcp-server-memory dist/*"),
		Flags:  append(mcpFlags(), formatFlag("json"), settingsFlag(), toolTimeoutFlag()),
		Action: runReplay,
	}
}

func runReplay(ctx context.Context, c *cli.Command) error {
	server, err := serverFromFlags(c)
	if err != nil {
		return err
	}
	if server == nil {
		return usageError(c, "name the server's command or URL with --mcp, or a host's file with --mcp-config")
	}
	evidence, err := honestArguments(c)
	if err != nil {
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
	report, err := replay.Run(ctx, server, evidence, c.StringSlice("allow-tool"))
	if err != nil {
		return err
	}
	if c.String("format") == "json" {
		err = render.JSON(os.Stdout, report)
	} else {
		err = report.Text(os.Stdout)
	}
	if err == nil && !report.Passed {
		return exit(exitFailed)
	}
	return err
}
