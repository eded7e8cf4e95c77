// Package mcp is the client for an MCP server that the user names, and that server as a body.
package mcp

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"sync/atomic"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/redact"
)

// A Server can be connected to any number of times, and side by side unless it has a reset command.
type Server struct {
	config Config
	// Exactly one of command and endpoint is set.
	command  []string
	endpoint *url.URL
	// label names the server in messages. It leaves out arguments, path and query, which may hold a credential.
	label   string
	secrets secrets
	// homes has the user's home directory, which evidence does not name.
	homes    redact.Homes
	fixture  *fixture
	launch   *launch
	reset    []string
	resetEnv []string
	turn     chan struct{}
	// members is set if this stands for several servers. It then has no command or endpoint.
	members map[string]*Server

	// speaks is the dialect that worked before. ignoresEOF is set once the server has failed to exit when its stdin
	// closed. Both save later sessions time.
	speaks     atomic.Pointer[dialect]
	ignoresEOF atomic.Bool
	lastList   lastList
}

// New checks the configuration, and reads the fixture. It starts nothing.
func New(config Config) (_ *Server, err error) {
	s := &Server{config: config, command: config.Command, launch: new(launch), turn: make(chan struct{}, 1)}
	if s.command != nil {
		s.label = s.command[0]
	} else {
		s.endpoint, err = url.Parse(config.URL)
		if err != nil || s.endpoint.Host == "" || s.endpoint.Scheme != "http" && s.endpoint.Scheme != "https" {
			return nil, errors.New("--mcp is neither a command nor a well-formed http or https URL")
		}
		s.label = origin(s.endpoint)
	}
	s.secrets, s.resetEnv = secretsOf(config, s.endpoint), s.variables()
	if home, err := os.UserHomeDir(); err == nil {
		s.homes.Add(home)
	}
	if config.Reset != "" {
		if s.reset, err = process.Split(config.Reset); err != nil {
			return nil, errors.New("--reset is no command: it is empty, or a quote is not closed")
		}
	}
	if err := s.planScratch(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) hasScratch() bool { return s.config.hasScratch() }

func (s *Server) planScratch() (err error) {
	switch {
	case s.hasScratch():
		if s.launch, err = planLaunch(s.config); err != nil {
			return err
		}
		s.command, s.config.Env = s.launch.command, s.launch.env
		if err := s.checkInside(); err != nil {
			return err
		}
	case slices.ContainsFunc(s.reset, namesScratch),
		!s.IsRemote() && slices.ContainsFunc(slices.Concat(s.command, s.variables()), namesScratch):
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

func (s *Server) variables() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(s.config.Env)) {
		env = append(env, name+"="+s.config.Env[name])
	}
	return env
}

// setting says how the user gives this server a variable.
func (s *Server) setting(name, value string) string {
	if s.config.isOneOfSeveral {
		return fmt.Sprintf(`"env": {%q: %q} in its entry in --mcp-config`, name, value)
	}
	return fmt.Sprintf("--mcp-env '%s=%s'", name, value)
}

func (s *Server) errorf(format string, args ...any) error {
	return errors.New(s.secrets.text(fmt.Sprintf("the MCP server %s %s", s.label, fmt.Sprintf(format, args...))))
}
