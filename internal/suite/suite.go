// Package suite keeps a folder of snapshot tests for an MCP server. It is a thin layer over discover, teach and replay.
package suite

import (
	"context"
	"errors"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/verify"
)

// A Suite is a folder of tests, and the server that they are for.
type Suite struct {
	Dir    string
	Server *mcp.Server
	// Env has the built-in model only. The suite sets its Server.
	Env teach.Environment
	// Examples are a charter's fixture seeds, and Skip names the tools to leave out.
	Examples, Skip []string
	ErrorPattern   string
	Ignore         []compare.Ignore
	// Only holds the tools or scenarios that were named on the command line.
	Only     []string
	Jobs     int
	Observer teach.Observer
}

// Charters are what the live server and the user's files call for now.
type Charters struct {
	Tools *charter.Charter
	// Scenarios is nil if the user has none.
	Scenarios *charter.Charter
}

// Charters lists the server's tools, and reads the user's scenarios.
func (s *Suite) Charters(ctx context.Context) (*Charters, error) { return nil, errors.ErrUnsupported }

// Record teaches everything. It writes nothing.
func (s *Suite) Record(ctx context.Context) (*verify.Report, error) { return nil, errors.ErrUnsupported }

// Update accepts what the server does now. It writes nothing.
func (s *Suite) Update(ctx context.Context, old *verify.Report) (*verify.Report, *replay.Report, error) {
	return nil, nil, errors.ErrUnsupported
}

// Write puts the generated files in place, and returns the names of those that it changed.
func Write(ctx context.Context, dir string, evidence *verify.Report) (changed []string, err error) {
	return nil, errors.ErrUnsupported
}
