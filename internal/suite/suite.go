// Package suite keeps a folder of snapshot tests for an MCP server. It is a thin layer over discover, teach and replay.
package suite

import (
	"slices"

	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/internal/teach"
)

// A Suite is a folder of tests, and the server that they are for.
type Suite struct {
	Dir    string
	Server *mcp.Server
	// Env has the built-in model only. The suite sets its Server.
	Env teach.Environment
	// Examples are a charter's fixture seeds, and Skip names the tools to leave out.
	Examples, Skip []string
	// ErrorPattern matches errors that the default pattern misses.
	ErrorPattern string
	Ignore       []compare.Ignore
	// Only holds the tools or scenarios that were named on the command line.
	Only     []string
	Jobs     int
	Observer teach.Observer
}

// isNamed reports whether the run is about a tool or scenario.
func (s *Suite) isNamed(name string) bool { return len(s.Only) == 0 || slices.Contains(s.Only, name) }

func (s *Suite) isDue(tool string) bool { return s.isNamed(tool) && !slices.Contains(s.Skip, tool) }
