package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/record/proxy"
)

// listingTimeout bounds the second session, in which the proxy lists the tools.
const listingTimeout = 30 * time.Second

// withSettledRecordings lets a command see the latest calls of a proxy that runs or was killed. It leaves out rank,
// which reads the files of strangers.
func withSettledRecordings(name string, action cli.ActionFunc) cli.ActionFunc {
	if name == "rank" {
		return action
	}
	return func(ctx context.Context, c *cli.Command) error {
		release, err := proxy.Settle(c.Args().Slice())
		defer release()
		if err != nil {
			return err
		}
		return action(ctx, c)
	}
}

func proxyFlags() []cli.Flag {
	reach := slices.DeleteFunc(mcpFlags(), func(flag cli.Flag) bool {
		return !slices.Contains([]string{"mcp", "mcp-config", "mcp-header", "mcp-env"}, flag.Names()[0])
	})
	return append(reach,
		&cli.StringFlag{
			Name: "output", Aliases: []string{"o"}, TakesFile: true,
			Usage: "with --mcp, add the skills to `FILE`; a directory gets a file for each session",
		},
		&cli.DurationFlag{
			Name: "pause", Value: time.Minute, Validator: positive[time.Duration],
			Usage: "with --mcp, begin a new skill after `DURATION` without a call",
		},
		&cli.BoolFlag{Name: "one-session", Usage: "with --mcp, never start the server a second time to list its tools"},
	)
}

func runProxy(ctx context.Context, c *cli.Command) error {
	flags := mcp.Flags{
		Server: cmp.Or(c.StringSlice("mcp")...), Config: c.String("mcp-config"),
		Headers: c.StringSlice("mcp-header"), Env: c.StringSlice("mcp-env"), Timeout: listingTimeout,
	}
	switch {
	case hasSeveralServers(c):
		return usageError(c, "record stands in for one server, and --mcp is repeated")
	case !flags.NamesServer():
		return usageError(c, "--mcp is empty")
	case c.Args().Present():
		return usageError(c, "--mcp takes no transcript; give the server's command and its arguments as one value")
	case c.String("output") == "" || c.String("output") == "-":
		return usageError(c, "--mcp needs -o FILE, since stdout is for the host")
	}
	config, err := flags.Resolve(settings.MCP{})
	if err != nil {
		return usageError(c, "%v", err)
	}
	if config.LegacySSE {
		return usageError(c, "a server that speaks legacy SSE cannot be recorded")
	}
	options := proxy.Options{
		Output: c.String("output"), Profile: chosenProfile(c), Pause: c.Duration("pause"),
		OneSession: c.Bool("one-session"), Warn: func(message string) { warnf("%s", message) },
	}
	if options.Server, err = mcp.NewHosted(*config); err != nil {
		return err
	}
	if options.Clock, err = clock.FromEnv(); err != nil {
		return err
	}
	status, err := proxy.Run(ctx, os.Stdin, os.Stdout, options)
	if status != 0 {
		return exit(status)
	}
	return err
}
