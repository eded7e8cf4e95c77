package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/model/settings"
)

// Flags are the server flags, as the user typed them.
type Flags struct {
	// Server is a command line, a URL, or a name in the file Config.
	Server, Config, Fixture, Reset string
	Headers, Env, Tools, Paths     []string
	// Scratch is nil unless the flag was given.
	Scratch *bool
	Timeout time.Duration
}

// A Config is what flags, a host's file and settings together say about a server.
type Config struct {
	// Exactly one of Command and URL is set.
	Command []string
	URL     string
	// Dir is where the command's relative paths begin, if not in the working directory.
	Dir       string
	LegacySSE bool
	Headers   http.Header
	Env       map[string]string
	// Secrets were written into the command or the URL from the environment.
	Secrets []string
	// Timeout bounds the reset, the start, and each call.
	Timeout time.Duration
	// Scratch gives each start a new working directory. Fixture does too, and names what it is filled with.
	Scratch bool
	Fixture string
	// Reset is a command line to run before each session, in ResetDir if that is set.
	Reset, ResetDir string
	// NamedTools may be called whatever they do, and AllowedPaths may be used although they are not in the scratch
	// directory. Both are this user's own word.
	NamedTools, AllowedPaths []string
	// isOneOfSeveral is set for a server that takes no variable or header from the flags.
	isOneOfSeveral bool
}

func (c Config) hasScratch() bool { return c.Scratch || c.Fixture != "" }

// NamesServer reports whether the flags name a server, as opposed to leaving that to the settings.
func (f Flags) NamesServer() bool { return f.Server != "" || f.Config != "" }

// Resolve combines the flags, the host's file and the settings, in that order of precedence. It returns nil if no
// server is named. Its errors never quote a value.
func (f Flags) Resolve(defaults settings.MCP) (*Config, error) {
	if !f.NamesServer() && defaults.Config == "" {
		if len(f.Headers)+len(f.Env) > 0 || f.Scratch != nil || f.Fixture != "" || f.Reset != "" {
			return nil, errors.New("--mcp-header, --mcp-env, --scratch, --fixture and --reset " +
				"need --mcp or --mcp-config")
		}
		return nil, nil
	}
	config := &Config{
		Headers: http.Header{}, Env: map[string]string{}, Timeout: f.Timeout,
		Scratch: f.Scratch != nil && *f.Scratch, Fixture: f.Fixture, Reset: cmp.Or(f.Reset, defaults.Reset),
		NamedTools: f.Tools, AllowedPaths: slices.Concat(f.Paths, defaults.AllowPaths),
	}
	if err := f.readValues(config); err != nil {
		return nil, err
	}
	if err := f.locate(config, defaults.Config); err != nil {
		return nil, err
	}
	switch isRemote := config.Command == nil; {
	case isRemote && len(f.Env) > 0:
		return nil, errors.New("--mcp-env is for a command; a URL takes --mcp-header")
	case isRemote && config.hasScratch():
		return nil, errors.New("--scratch and --fixture are for a command; a URL takes --reset")
	case !isRemote && len(f.Headers) > 0:
		return nil, errors.New("--mcp-header is for a URL; a command takes --mcp-env")
	case !isRemote && f.Scratch == nil && f.Fixture == "":
		config.Scratch, config.Fixture = defaults.Scratch, defaults.Fixture
	}
	for name, value := range defaults.Headers {
		if config.Headers.Values(name) == nil {
			config.Headers.Set(name, value)
		}
	}
	for name, value := range defaults.Env {
		if _, given := config.Env[name]; !given {
			config.Env[name] = value
		}
	}
	return config, nil
}

func (f Flags) readValues(config *Config) error {
	for _, header := range f.Headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok || name == "" || strings.ContainsAny(name, " \t") {
			return errors.New("an --mcp-header is not of the form 'Name: value'")
		}
		config.Headers.Set(name, strings.TrimSpace(value))
	}
	for _, variable := range f.Env {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			value, ok = os.LookupEnv(name)
		}
		if !ok || name == "" {
			return fmt.Errorf("--mcp-env %q names no variable that is set", name)
		}
		config.Env[name] = value
	}
	return nil
}

// locate sets the command or the URL. If only the settings name a host's file, --mcp may be a name in that file, a
// command or a URL.
func (f Flags) locate(config *Config, defaultFile string) (err error) {
	if path := cmp.Or(f.Config, defaultFile); path != "" {
		file, err := readHostFile(path)
		if err != nil {
			return err
		}
		if f.Config != "" || f.Server == "" || file.servers[f.Server] != nil {
			return file.fill(config, f.Server)
		}
	}
	if scheme, _, isURL := strings.Cut(f.Server, "://"); isURL && !strings.ContainsAny(scheme, " \t") {
		config.URL = f.Server
	} else if config.Command, err = process.Split(f.Server); err != nil {
		return errors.New("--mcp is no command: it is empty, or a quote is not closed")
	}
	return nil
}
