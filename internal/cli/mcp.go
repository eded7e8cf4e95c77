package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/mcp"
	"github.com/supervisor/supervisor/internal/charter"
	"github.com/supervisor/supervisor/internal/discover"
	"github.com/supervisor/supervisor/internal/input"
	"github.com/supervisor/supervisor/internal/settings"
	"github.com/supervisor/supervisor/internal/teach"
)

// mcpFlags say how to reach a server, and what may be called there.
func mcpFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "mcp", Usage: "start or reach the MCP server at `COMMAND|URL`"},
		&cli.StringSliceFlag{Name: "mcp-header", Usage: "send the `HEADER`, written 'Name: value', to the server's URL"},
		&cli.StringSliceFlag{Name: "mcp-env", Usage: "give the server's command the variable `NAME[=VALUE]`"},
		&cli.BoolFlag{Name: "scratch", Usage: "start the server in a new, empty directory each time, which {scratch} names"},
		&cli.StringFlag{Name: "fixture", Usage: "as --scratch, with a copy of `DIR` in it", TakesFile: true},
		allowToolFlag(), invariantPackFlag(),
	}
}

func allowToolFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "allow-tool", Usage: "let only the tool `NAME` be called; repeat it for more"}
}

func invariantPackFlag() cli.Flag {
	return &cli.StringFlag{Name: "invariant-pack", Usage: "use the invariant pack in `FILE`, and not the one that discover would write", TakesFile: true}
}

func invariantFlag() cli.Flag {
	return &cli.StringFlag{Name: "invariant", Usage: "make the charter from the pack's invariant `ID`"}
}

// mcpServer is nil without --mcp.
func mcpServer(c *cli.Command, s settings.Settings) (teach.Server, error) {
	server, err := namedServer(c, s)
	if server == nil {
		return nil, err
	}
	pack, err := invariantPack(c)
	if err != nil {
		return nil, err
	}
	return func(commission *charter.Charter) (body.Body, error) {
		// Attempts already carry their charter, so a later stage can only hold it to the flag.
		if allowed := c.StringSlice("allow-tool"); len(allowed) > 0 {
			for _, name := range commission.Target.ToolSubset {
				if !slices.Contains(allowed, name) {
					return nil, fmt.Errorf("the charter allows %q and --allow-tool does not; give the flag to `stage route`", name)
				}
			}
		}
		return &mcp.Body{Server: server, Target: commission.Target, Pack: pack}, checkPackFits(pack, commission)
	}, nil
}

// serverFromFlags is namedServer for a command that needs nothing else from the settings.
func serverFromFlags(c *cli.Command) (*mcp.Server, error) {
	s, err := settings.Load(c.String("settings"))
	if err != nil {
		return nil, err
	}
	return namedServer(c, s)
}

// namedServer is nil without --mcp. Its errors never quote a value.
func namedServer(c *cli.Command, s settings.Settings) (*mcp.Server, error) {
	headers, variables := c.StringSlice("mcp-header"), c.StringSlice("mcp-env")
	if !c.IsSet("mcp") {
		if len(headers)+len(variables) > 0 {
			return nil, usageError(c, "--mcp-header and --mcp-env need --mcp")
		}
		return nil, nil
	}
	config := mcp.Config{Address: c.String("mcp"), Headers: http.Header{}, Env: map[string]string{}, Timeout: c.Duration("tool-timeout")}
	config.Scratch, config.Fixture = c.Bool("scratch"), c.String("fixture")
	for name, value := range s.MCP.Headers {
		config.Headers.Set(name, value)
	}
	for _, header := range headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok || name == "" || strings.ContainsAny(name, " \t") {
			return nil, usageError(c, "an --mcp-header is not of the form 'Name: value'")
		}
		config.Headers.Set(name, strings.TrimSpace(value))
	}
	maps.Copy(config.Env, s.MCP.Env)
	for _, variable := range variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			value, ok = os.LookupEnv(name)
		}
		if !ok || name == "" {
			return nil, usageError(c, "--mcp-env %q names no variable that is set", name)
		}
		config.Env[name] = value
	}
	server, err := mcp.New(config)
	switch {
	case err != nil:
		return nil, err
	case server.IsRemote() && len(variables) > 0:
		return nil, usageError(c, "--mcp-env is for a command; a URL takes --mcp-header")
	case !server.IsRemote() && len(headers) > 0:
		return nil, usageError(c, "--mcp-header is for a URL; a command takes --mcp-env")
	}
	return server, nil
}

// packKey is where a command keeps its invariant pack, which may have come through a pipe and cannot be read twice.
const packKey = "invariant-pack"

// invariantPack is nil if neither the flag nor an argument gave one.
func invariantPack(c *cli.Command) (*charter.InvariantPack, error) {
	path := c.String("invariant-pack")
	if pack, read := c.Metadata[packKey].(*charter.InvariantPack); read || path == "" {
		return pack, nil
	}
	commission, pack, err := teach.ReadCommission(input.Name(path), input.Documents(os.Stdin, path))
	if err == nil && commission != nil {
		err = usageError(c, "--invariant-pack %s holds a charter", path)
	}
	c.Metadata = map[string]any{packKey: pack}
	return pack, err
}

func checkPackFits(pack *charter.InvariantPack, commission *charter.Charter) error {
	switch {
	case pack == nil:
	case commission.Target == nil:
		return errors.New("an invariant pack was given, but the charter has no mcp_targets")
	case commission.Target.ServerID != pack.ServerID:
		return fmt.Errorf("the invariant pack is for the server %q, but the charter is for %q", pack.ServerID, commission.Target.ServerID)
	}
	return nil
}

// mcpCommission reads a charter, an invariant pack or both, and applies the flags about tools.
func mcpCommission(c *cli.Command, name string, docs teach.Documents) (*charter.Charter, error) {
	commission, pack, err := teach.ReadCommission(name, docs)
	switch {
	case err != nil:
	case pack == nil:
		pack, err = invariantPack(c)
	case c.IsSet("invariant-pack"):
		err = usageError(c, "give the invariant pack as an argument or with --invariant-pack, not both")
	default:
		c.Metadata = map[string]any{packKey: pack}
	}
	switch {
	case err != nil:
		return nil, err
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
	return starterCharter(discover.Template{Pack: pack, InvariantID: c.String("invariant"), Picked: c.StringSlice("allow-tool"), Listing: listing})
}
