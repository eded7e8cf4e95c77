package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/teach"
)

// mcpFlags say how to reach a server, and what may be called there.
func mcpFlags() []cli.Flag {
	return inGroup("MCP server",
		&cli.StringSliceFlag{Name: "mcp", Usage: "use the MCP server at `COMMAND|URL`, or of that name in --mcp-config"},
		&cli.StringFlag{Name: "mcp-config", Usage: "take the server from `FILE`, a .mcp.json", TakesFile: true},
		&cli.StringSliceFlag{Name: "mcp-header", Usage: "send the `HEADER`, written 'Name: value', to the server's URL"},
		&cli.StringSliceFlag{Name: "mcp-env", Usage: "give the server's command the variable `NAME[=VALUE]`"},
		&cli.BoolFlag{Name: "scratch", Usage: "give the server a new directory, {scratch}, and a new home each time"},
		&cli.StringFlag{Name: "fixture", Usage: "like --scratch, with a copy of `DIR` in the directory", TakesFile: true},
		&cli.StringFlag{Name: "reset", Usage: "run `COMMAND` before each session, and hold one session at a time"},
		&cli.StringSliceFlag{
			Name: "allow-path", TakesFile: true, Usage: "let the server use `PATH`, outside its scratch directory",
		},
		allowToolFlag(), invariantPackFlag(),
	)
}

func allowToolFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "allow-tool", Usage: "call only the tool `NAME`, even if it may change or send your data",
	}
}

func invariantPackFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "invariant-pack", TakesFile: true,
		Usage: "use the invariant pack in `FILE`, and not the one that discover would write",
	}
}

func invariantFlag() cli.Flag {
	return &cli.StringFlag{Name: "invariant", Usage: "make the charter from the pack's invariant `ID`"}
}

// mcpServer returns the MCP server to teach on, or nil if none is named. A server that only the settings name is
// not looked at until a charter needs it.
//
// The pack is the invariant pack that was read with the charter. If it is nil, --invariant-pack is read here.
func mcpServer(c *cli.Command, s settings.Settings, pack *charter.InvariantPack) (teach.Server, error) {
	named := serverFlags(c).NamesServer()
	connect := sync.OnceValues(func() (*mcp.Server, error) { return namedServer(c, s) })
	if named || s.MCP.Config == "" {
		if server, err := connect(); server == nil {
			return nil, err
		}
	}
	if pack == nil {
		var err error
		if pack, err = invariantPack(c); err != nil {
			return nil, err
		}
	}
	return func(commission *charter.Charter) (body.Body, error) {
		switch {
		case commission.Target == nil && named:
			return nil, errors.New("--mcp was given, but the charter has no mcp_targets; " +
				"`supervisor discover --charter` writes one that does")
		case commission.Target == nil:
			return nil, nil
		}
		server, err := connect()
		if err != nil {
			return nil, err
		}
		// An attempt carries its charter, which a later stage cannot narrow. It can only check it against --allow-tool.
		if allowed := c.StringSlice("allow-tool"); len(allowed) > 0 {
			for _, name := range commission.Target.ToolSubset {
				if !slices.Contains(allowed, name) {
					return nil, fmt.Errorf("the charter allows %q and --allow-tool does not; give the flag to `stage route`", name)
				}
			}
		}
		return &mcp.Body{Server: server, Charter: commission, Pack: pack}, checkPackFits(pack, commission)
	}, nil
}

// serverFromFlags loads the settings and returns the named server, or nil if there is none.
func serverFromFlags(c *cli.Command) (*mcp.Server, error) {
	s, err := settings.Load(c.String("settings"))
	if err != nil {
		return nil, err
	}
	return namedServer(c, s)
}

func serverFlags(c *cli.Command) mcp.Flags {
	flags := mcp.Flags{
		Server: cmp.Or(c.StringSlice("mcp")...), Config: c.String("mcp-config"),
		Fixture: c.String("fixture"), Reset: c.String("reset"),
		Headers: c.StringSlice("mcp-header"), Env: c.StringSlice("mcp-env"), Timeout: c.Duration("tool-timeout"),
		Tools: c.StringSlice("allow-tool"), Paths: c.StringSlice("allow-path"),
	}
	if c.IsSet("scratch") {
		flags.Scratch = new(c.Bool("scratch"))
	}
	return flags
}

// refuseEmptyServerFlags keeps an unset shell variable from quietly leaving a server on the user's own data.
func refuseEmptyServerFlags(c *cli.Command) error {
	if slices.Contains(c.StringSlice("mcp"), "") {
		return usageError(c, "--mcp is empty")
	}
	for _, name := range []string{"mcp-config", "fixture", "reset"} {
		if c.IsSet(name) && c.String(name) == "" {
			return usageError(c, "--%s is empty", name)
		}
	}
	return nil
}

func hasSeveralServers(c *cli.Command) bool { return len(c.StringSlice("mcp")) > 1 }

// namedServer returns the server that the flags or the settings name, or nil if neither does.
func namedServer(c *cli.Command, s settings.Settings) (*mcp.Server, error) {
	if err := refuseEmptyServerFlags(c); err != nil {
		return nil, err
	}
	if hasSeveralServers(c) {
		return serverFlags(c).Several(c.StringSlice("mcp"), s.MCP)
	}
	config, err := serverFlags(c).Resolve(s.MCP)
	if err != nil {
		return nil, usageError(c, "%v", err)
	}
	if config == nil {
		return nil, nil
	}
	return mcp.New(*config)
}

// invariantPack reads the file that --invariant-pack names, and returns nil without the flag.
// The file may be a pipe, so a command calls this once and passes the pack on.
func invariantPack(c *cli.Command) (*charter.InvariantPack, error) {
	path := c.String("invariant-pack")
	if path == "" {
		return nil, nil
	}
	commission, pack, err := teach.ReadCommission(input.Name(path), input.Documents(os.Stdin, path))
	if err == nil && commission != nil {
		err = usageError(c, "--invariant-pack %s holds a charter", path)
	}
	return pack, err
}

func checkPackFits(pack *charter.InvariantPack, commission *charter.Charter) error {
	switch {
	case pack == nil:
	case commission.Target == nil:
		return errors.New("an invariant pack was given, but the charter has no mcp_targets")
	case commission.Target.ServerID != pack.ServerID:
		return fmt.Errorf("the invariant pack is for the server %q, but the charter is for %q",
			pack.ServerID, commission.Target.ServerID)
	}
	return nil
}

// An assignment is a charter, and the invariant pack that came with it, if any.
type assignment struct {
	charter *charter.Charter
	pack    *charter.InvariantPack
}

// readAssignment reads a charter, an invariant pack or both, and applies the flags that change the charter.
func readAssignment(c *cli.Command, name string, docs teach.Documents) (assignment, error) {
	commission, pack, err := teach.ReadCommission(name, docs)
	switch {
	case err != nil:
	case pack == nil:
		pack, err = invariantPack(c)
	case c.IsSet("invariant-pack"):
		err = usageError(c, "give the invariant pack as an argument or with --invariant-pack, not both")
	}
	if err == nil {
		commission, err = charterForPack(c, commission, pack)
	}
	if err == nil && c.String("model") != "" {
		commission, err = teach.WithModel(commission, c.String("model"))
	}
	return assignment{commission, pack}, err
}

// charterForPack checks a charter against the pack and applies --allow-tool. Given no charter, it makes one.
func charterForPack(
	c *cli.Command, commission *charter.Charter, pack *charter.InvariantPack,
) (*charter.Charter, error) {
	switch {
	case commission == nil:
		return templateCharter(c, pack)
	case c.IsSet("invariant"):
		return nil, usageError(c, "--invariant makes a charter from an invariant pack, but a charter was given")
	}
	if err := checkPackFits(pack, commission); err != nil {
		return nil, err
	}
	return teach.WithTools(commission, c.StringSlice("allow-tool"))
}

func templateCharter(c *cli.Command, pack *charter.InvariantPack) (*charter.Charter, error) {
	listing, err := listServer(context.Background(), c, pack)
	if err != nil {
		return nil, err
	}
	return starterCharter(discover.Template{
		Pack: pack, InvariantID: c.String("invariant"), Picked: c.StringSlice("allow-tool"), Listing: listing,
	})
}
