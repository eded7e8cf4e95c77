package mcp

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// A Hosted server is one that a host uses through us. It gets the whole environment, as it would from the host.
type Hosted struct{ server *Server }

// NewHosted checks the configuration. It starts nothing.
func NewHosted(config Config) (*Hosted, error) {
	if slices.Contains(config.Command, "record") && slices.Contains(config.Command, "--mcp-config") {
		return nil, errors.New("the server is itself a `record --mcp-config`, which could start itself without end")
	}
	server, err := New(config)
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); name != "" {
			env[name] = value
		}
	}
	maps.Copy(env, config.Env)
	server.config.Env = env

	// Most of an environment is no secret, and removing it from results would spoil them.
	config.Env = maps.Clone(env)
	maps.DeleteFunc(config.Env, func(name, value string) bool {
		return !looksSecret(strings.ReplaceAll(name, "AUTHOR_", ""), value)
	})
	server.secrets = secretsOf(config, server.endpoint)
	return &Hosted{server}, nil
}

// Command returns the server's command, or nil if it is reached by URL.
func (h *Hosted) Command() *exec.Cmd {
	if h.server.IsRemote() {
		return nil
	}
	cmd := process.Attached(h.server.command...)
	cmd.Dir, cmd.Env = h.server.config.Dir, h.server.variables()
	return cmd
}

// Endpoint returns the server's URL without its credentials, and a client that adds them.
func (h *Hosted) Endpoint() (string, *http.Client) { return h.server.httpClient(new(tap)) }

// PlainListing returns what the server lists to a client with no capabilities, from a session of its own.
// That session's process is killed, or it might save its state over what the host's has changed.
func (h *Hosted) PlainListing(ctx context.Context) (*discover.Listing, error) {
	session, err := h.server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if session.child != nil {
		session.child.Kill()
	}
	return session.Listing, session.Close()
}

// Listing joins what the server told the host of itself with the array of tools that it listed.
func (h *Hosted) Listing(name, version, instructions string, tools jsondoc.Value) (*discover.Listing, error) {
	tools, err := h.server.portableJSON(tools)
	if err != nil {
		return nil, err
	}
	portable := h.server.portable([]byte(h.server.secrets.text(instructions)))
	return h.server.listing(name, version, string(portable), tools)
}

// Conceal removes the secrets that the server was given from a value, and writes the home directory as a placeholder.
func (h *Hosted) Conceal(v jsondoc.Value) (jsondoc.Value, error) {
	v, err := h.server.secrets.json(v)
	if err != nil {
		return v, err
	}
	return h.server.portableJSON(v)
}

// Message makes text fit to show.
func (h *Hosted) Message(text string) string { return scrub.Message(h.server.secrets.text(text)) }
