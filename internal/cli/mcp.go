package cli

import (
	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/settings"
	"github.com/supervisor/supervisor/internal/teach"
)

func mcpFlags() []cli.Flag { return nil }

// mcpServer is nil without --mcp.
func mcpServer(*cli.Command, settings.Settings) (teach.Server, error) { return nil, nil }
