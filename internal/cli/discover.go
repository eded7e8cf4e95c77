package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/schemas"
)

func discoverCommand() *cli.Command {
	return &cli.Command{
		Name: "discover", Category: "Produce",
		Usage: "write an MCP server's tools as an invariant pack, or as a starter charter",
		Description: "Lists the tools, and calls none. An invariant pack describes them and their rules.\n" +
			"With --charter, the output is ready for teach. See docs/stages.md.\n\n" +
			examples("supervisor discover --scratch --mcp 'go run ./examples/todo' --charter > charter.json",
				"supervisor discover --charter --scenarios examples/stock.scenarios.yaml > charter.json"),
		Flags: append(mcpFlags(),
			&cli.BoolFlag{Name: "charter", Usage: "write a starter charter to stdout"},
			&cli.StringFlag{
				Name: "scenarios", TakesFile: true, Usage: "make the charter from the list of scenarios in `FILE`",
			},
			choiceFlag("body", "with --scenarios and no server, write the charter for `BODY`",
				string(schemas.BodySimulator), string(schemas.BodyHost), string(schemas.BodyBrowser)),
			invariantFlag(), settingsFlag(), toolTimeoutFlag()),
		Action: runDiscover,
	}
}

func runDiscover(ctx context.Context, c *cli.Command) error {
	switch {
	case c.Args().Present():
		return usageError(c, "discover takes no arguments, and writes to stdout; "+
			"quote the server's whole command after --mcp, and redirect with > FILE")
	case !c.Bool("charter") && (c.IsSet("invariant") || c.IsSet("allow-tool") || c.IsSet("invariant-pack")):
		return usageError(c, "--invariant, --invariant-pack and --allow-tool need --charter")
	case hasSeveralServers(c) && (!c.Bool("charter") || c.IsSet("invariant-pack")):
		return usageError(c, "an invariant pack is for one server; with --mcp repeated, use --charter alone")
	case c.IsSet("scenarios") && !c.Bool("charter"):
		return usageError(c, "--scenarios needs --charter")
	case c.IsSet("scenarios") && c.IsSet("invariant"):
		return usageError(c, "--invariant cannot be used with --scenarios, whose invariant is that each goal is met")
	case c.IsSet("body") && !c.IsSet("scenarios"):
		return usageError(c, "--body needs --scenarios")
	}
	pack, err := invariantPack(c)
	if err != nil {
		return err
	}
	listing, err := listServer(ctx, c, pack)
	switch {
	case err != nil:
	case c.IsSet("body") && (pack != nil || listing != nil):
		err = usageError(c, "--body cannot be used with an MCP server, which is a body of its own")
	case pack != nil:
	case listing == nil && c.IsSet("scenarios") && !c.IsSet("allow-tool"):
		return printCharter(bodyCharter(ctx, c))
	case listing == nil:
		err = usageError(c, "name the server's command or URL with --mcp, or a host's file with --mcp-config")
	default:
		pack, err = packOf(ctx, c, listing)
	}
	if err != nil {
		return err
	}
	if !c.Bool("charter") {
		_, err = fmt.Printf("%s\n", pack.Source.Compact())
		return err
	}
	id := cmp.Or(c.String("invariant"), pack.Invariants[0].InvariantID)
	starter, err := starterCharter(discover.Template{
		Pack: pack, InvariantID: id, Picked: c.StringSlice("allow-tool"), Listing: listing,
	})
	if err == nil && c.IsSet("scenarios") {
		var tools *body.Description
		if listing != nil {
			tools = mcp.Describe(pack.ServerID, listing, pack)
		}
		starter, err = scenarioCharter(c, starter.Charter, tools)
	}
	return printCharter(starter, err)
}

func packOf(ctx context.Context, c *cli.Command, listing *discover.Listing) (*charter.InvariantPack, error) {
	pack, err := discover.PinnedPack(listing, func() (*discover.Listing, error) { return listServer(ctx, c, nil) })
	if err == nil && pack.ServerFingerprint == "" {
		warnf("the tools are not pinned, since the server writes a list within them in another order each time")
	}
	return pack, err
}

// printCharter writes a charter for a person to edit, unless making it failed.
func printCharter(starter *charter.Charter, err error) error {
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err = json.Indent(&indented, starter.Source.Raw(), "", "  "); err == nil {
		_, err = fmt.Println(indented.String())
	}
	return err
}

// listServer lists the tools of the named server, or returns nil if none is named.
// Given a pack, it also checks that the server still matches it.
func listServer(ctx context.Context, c *cli.Command, pack *charter.InvariantPack) (*discover.Listing, error) {
	server, err := serverFromFlags(c)
	if server == nil {
		return nil, err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	listing, err := server.List(ctx)
	if err == nil && pack != nil {
		err = mcp.CheckPack(pack, listing)
	}
	return listing, err
}

func starterCharter(template discover.Template) (*charter.Charter, error) {
	starter, summary, err := template.Charter()
	if err == nil {
		warnf("%s", summary)
	}
	return starter, err
}
