package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/model/settings"
)

// Stored is a server as a project keeps it, for any clone and any user. Paths are relative to the project's directory,
// and ${…} is filled in as in a host's file.
type Stored struct {
	Command    string            `json:"command"      yaml:"command,omitempty"`
	Cwd        string            `json:"cwd"          yaml:"cwd,omitempty"`
	URL        string            `json:"url"          yaml:"url,omitempty"`
	SSE        bool              `json:"sse"          yaml:"sse,omitempty"`
	Scratch    bool              `json:"scratch"      yaml:"scratch,omitempty"`
	Fixture    string            `json:"fixture"      yaml:"fixture,omitempty"`
	Reset      string            `json:"reset"        yaml:"reset,omitempty"`
	Env        map[string]string `json:"env"          yaml:"env,omitempty"`
	Headers    map[string]string `json:"headers"      yaml:"headers,omitempty"`
	AllowPaths []string          `json:"allow_paths"  yaml:"allow_paths,omitempty"`
	AllowTools []string          `json:"allow_tools"  yaml:"allow_tools,omitempty"`
	Timeout    string            `json:"tool_timeout" yaml:"tool_timeout,omitempty"`
}

// A StoredFault is a member of [Stored] that cannot be used. It quotes no value.
type StoredFault struct {
	Path  []string
	Cause error
}

// Resolve lays the flags over the stored server, as [Flags.Resolve] does over the settings. What a flag replaces is not
// filled in, so its variables need not be set. The timeout stays zero if neither gives one.
func (s Stored) Resolve(f Flags, project string) (*Config, []*StoredFault, error) {
	r := &restorer{expander: expander{project: project}}
	isStored, dir := !f.NamesServer(), ""
	defaults := settings.MCP{Scratch: s.Scratch}
	if isStored || f.Reset == "" && s.Reset != "" {
		dir = r.path(cmp.Or(s.Cwd, "."), "cwd")
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			r.fail(errors.New("it is not a directory"), "cwd")
		}
	}
	switch {
	case !isStored:
	case s.Command != "" && s.URL != "":
		r.fail(errors.New("a server has either a command or a url"), "url")
	case s.URL != "":
		f.Server = r.text(s.URL, "url")
	default:
		f.Server = r.command(s.Command, "command")
	}
	if f.Reset == "" {
		defaults.Reset = r.command(s.Reset, "reset")
	}
	if s.Fixture != "" && f.Fixture == "" && f.Scratch == nil {
		defaults.Fixture = r.path(s.Fixture, "fixture")
	}
	for _, path := range s.AllowPaths {
		defaults.AllowPaths = append(defaults.AllowPaths, r.path(path, "allow_paths"))
	}
	if len(f.Tools) == 0 {
		f.Tools = s.AllowTools
	}
	if f.Timeout == 0 && s.Timeout != "" {
		if f.Timeout, _ = time.ParseDuration(s.Timeout); f.Timeout <= 0 {
			r.fail(errors.New("it must be a duration such as 90s or 2m"), "tool_timeout")
		}
	}
	config, err := f.Resolve(defaults)
	if config == nil {
		return nil, r.faults, err
	}
	if isStored {
		config.Dir, config.LegacySSE = dir, s.SSE
	}
	if f.Reset == "" {
		config.ResetDir = dir
	}
	r.addValues(s, config)
	return config, r.faults, nil
}

// A restorer fills in a stored server, and keeps all its faults.
type restorer struct {
	expander
	faults []*StoredFault
}

func (r *restorer) addValues(s Stored, config *Config) {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if _, given := config.Env[name]; !given && config.Command != nil {
			config.Env[name] = r.text(s.Env[name], "env", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if config.Headers.Values(name) == nil && config.Command == nil {
			config.Headers.Set(name, r.text(s.Headers[name], "headers", name))
		}
	}
	config.Secrets = append(config.Secrets, r.secrets...)
}

func (r *restorer) fail(cause error, path ...string) {
	r.faults = append(r.faults, &StoredFault{path, cause})
}

// escapedReference stands for a literal ${.
const escapedReference = "$${"

func (r *restorer) text(text string, at ...string) string {
	parts := strings.Split(text, escapedReference)
	for n := range parts {
		parts[n] = r.expand(parts[n])
	}
	if r.err != nil {
		r.fail(r.err, at...)
		r.err = nil
	}
	return strings.Join(parts, "${")
}

func (r *restorer) path(text string, at ...string) string {
	return pathIn(r.project, r.text(text, at...))
}

// command fills in each word alone, so that a value with a space stays one word.
func (r *restorer) command(line string, at ...string) string {
	words, err := process.Split(line)
	if err != nil && line != "" {
		r.fail(errors.New("it is no command: it is empty, or a quote is not closed"), at...)
	}
	for n := range words {
		words[n] = r.text(words[n], at...)
	}
	return CommandLine(words...)
}

var needsNoQuotes = lazy.Regexp(`^[\w@%+=:,./{}$-]+$`)

// CommandLine is the reverse of [process.Split].
func CommandLine(words ...string) string {
	quoted := slices.Clone(words)
	for n, word := range words {
		if !needsNoQuotes().MatchString(word) {
			quoted[n] = fmt.Sprintf("'%s'", strings.ReplaceAll(word, "'", `'\''`))
		}
	}
	return strings.Join(quoted, " ")
}
