// Package mcp is the client for an MCP server that the user names, and that server as a body.
package mcp

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/process"
	"github.com/supervisor/supervisor/schemas"
)

// A Config is what flags and settings say about a server.
type Config struct {
	// Address is a command line, or an http or https URL.
	Address string
	Headers http.Header
	Env     map[string]string
	// Timeout bounds the start, and each call.
	Timeout time.Duration
	// Scratch gives each start a new working directory. Fixture does too, and names what it is filled with.
	Scratch bool
	Fixture string
}

// A Server can be connected to, any number of times and side by side.
type Server struct {
	config Config
	// Exactly one of command and endpoint is set.
	command  []string
	endpoint *url.URL
	// label leaves out arguments, path and query, any of which may hold a credential.
	label   string
	secrets secrets
	fixture *fixture
}

// New checks the address. It starts nothing.
func New(config Config) (*Server, error) {
	s := &Server{config: config}
	var err error
	if scheme, _, isURL := strings.Cut(config.Address, "://"); isURL && !strings.ContainsAny(scheme, " \t") {
		s.endpoint, err = url.Parse(config.Address)
		if err != nil || s.endpoint.Host == "" || s.endpoint.Scheme != "http" && s.endpoint.Scheme != "https" {
			return nil, errors.New("--mcp is neither a command nor a well-formed http or https URL")
		}
		s.label = origin(s.endpoint)
	} else {
		if s.command, err = process.Split(config.Address); err != nil {
			return nil, errors.New("--mcp is no command: it is empty, or a quote is not closed")
		}
		s.label = s.command[0]
	}
	s.secrets = secretsOf(config, s.endpoint)
	if err := s.planScratch(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) hasScratch() bool { return s.config.Scratch || s.config.Fixture != "" }

func (s *Server) planScratch() (err error) {
	switch {
	case s.IsRemote() && s.hasScratch():
		return errors.New("--scratch and --fixture are for a command; a URL takes --reset")
	case s.hasScratch():
		s.command = anchored(s.command)
	case !s.IsRemote() && slices.ContainsFunc(slices.Concat(s.command, s.variables()), namesScratch):
		return errNoScratch
	}
	if s.config.Fixture != "" {
		if s.fixture, err = readFixture(s.config.Fixture); err != nil {
			return fmt.Errorf("reading the fixture %s: %w", s.config.Fixture, err)
		}
	}
	return nil
}

// IsRemote reports whether the server is reached by URL.
func (s *Server) IsRemote() bool { return s.endpoint != nil }

// KnownState is nil unless each session begins alike.
func (s *Server) KnownState() *schemas.KnownState {
	switch {
	case s.fixture != nil:
		return &schemas.KnownState{By: "fixture", FixtureHash: s.fixture.hash}
	case s.config.Scratch:
		return &schemas.KnownState{By: "scratch"}
	}
	return nil
}

func (s *Server) variables() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(s.config.Env)) {
		env = append(env, name+"="+s.config.Env[name])
	}
	return env
}

func (s *Server) errorf(format string, args ...any) error {
	return errors.New(s.secrets.text(fmt.Sprintf("the MCP server %s %s", s.label, fmt.Sprintf(format, args...))))
}
