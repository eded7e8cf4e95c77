package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

// A hostFile is where a host such as Claude Code or VS Code keeps its servers.
type hostFile struct {
	path string
	// project is the directory in which the host would start them.
	project string
	// servers are decoded one at a time, so that a fault in another does not matter.
	servers map[string]json.RawMessage
}

type hostEntry struct {
	Type, Command, URL, Cwd, EnvFile string
	Args                             []string
	Env, Headers                     map[string]scalar
}

// A scalar is a string, or a number or boolean that stands for its text.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if strings.ContainsAny(string(raw[:1]), `"{[n`) {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = scalar(raw)
	return nil
}

func readHostFile(path string) (*hostFile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the MCP configuration: %w", err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	var file struct{ MCPServers, Servers map[string]json.RawMessage }
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data, err = hujson.Standardize(append(data, '\n')) // a last comment needs its line end
	}
	if err != nil {
		// The parser quotes what it met, which may be a token that lacks its quotes.
		place, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ":")
		return nil, fmt.Errorf("%s: %s: this is not valid JSON", path, place)
	}
	f := &hostFile{path: path, servers: map[string]json.RawMessage{}}
	err = json.Unmarshal(data, &file)
	maps.Copy(f.servers, file.Servers)
	maps.Copy(f.servers, file.MCPServers)
	if err == nil && file.Servers == nil && file.MCPServers == nil { // as in a Claude Code plugin
		err = json.Unmarshal(data, &f.servers)
		maps.DeleteFunc(f.servers, func(_ string, member json.RawMessage) bool {
			var entry struct{ Command, URL json.RawMessage }
			return json.Unmarshal(member, &entry) != nil || entry.Command == nil && entry.URL == nil
		})
	}
	if err != nil || len(f.servers) == 0 {
		return nil, fmt.Errorf("%s has no object of servers under mcpServers or servers, or at its top level", path)
	}
	f.project, err = projectOf(path)
	return f, err
}

func projectOf(path string) (string, error) {
	path, err := filepath.Abs(path)
	switch dir := filepath.Dir(path); {
	case err != nil:
		return "", err
	case slices.Contains([]string{".vscode", ".cursor"}, filepath.Base(dir)):
		return filepath.Dir(dir), nil
	case filepath.Base(path) == ".mcp.json":
		return dir, nil
	}
	return os.Getwd()
}

// fill copies the named server, or the file's only one, into config. Variables and headers already in config are kept.
func (f *hostFile) fill(config *Config, name string) error {
	names := slices.Sorted(maps.Keys(f.servers))
	switch {
	case name == "" && len(names) == 1:
		name = names[0]
	case name == "":
		return fmt.Errorf("%s has several servers; pick one with --mcp NAME: %s", f.path, strings.Join(names, ", "))
	case f.servers[name] == nil:
		return fmt.Errorf("%s has no server of the name that --mcp gives, only %s%s",
			f.path, strings.Join(names, ", "), spelling.Hint(name, names))
	}
	var entry hostEntry
	err := json.Unmarshal(f.servers[name], &entry)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(mistyped.Field), "it"), mistyped.Value)
	}
	if err == nil {
		err = entry.fill(config, &expander{project: f.project})
	}
	if err != nil {
		return fmt.Errorf("%s: the server %q: %w", f.path, name, err)
	}
	return nil
}

func (e hostEntry) fill(config *Config, x *expander) error {
	switch {
	case (e.Command == "") == (e.URL == ""):
		return errors.New("it needs either a command or a url")
	case e.EnvFile != "":
		return errors.New("envFile is not read; name its variables under env, as ${NAME}")
	case e.Command != "":
		for _, word := range append([]string{e.Command}, e.Args...) {
			config.Command = append(config.Command, x.expand(word))
		}
		config.Dir = pathIn(x.project, x.expand(e.Cwd))
		if info, err := os.Stat(config.Dir); x.err == nil && (err != nil || !info.IsDir()) {
			return fmt.Errorf("its cwd %q is not a directory", e.Cwd)
		}
		for _, name := range slices.Sorted(maps.Keys(e.Env)) {
			if _, given := config.Env[name]; !given {
				config.Env[name] = x.expand(string(e.Env[name]))
			}
		}
	default:
		config.URL, config.LegacySSE = x.expand(e.URL), e.Type == "sse"
		for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
			if config.Headers[http.CanonicalHeaderKey(name)] == nil {
				config.Headers.Set(name, x.expand(string(e.Headers[name])))
			}
		}
	}
	config.Secrets = x.secrets
	return x.err
}

// An expander fills in ${…} as hosts do, and keeps the first reference that has no value.
type expander struct {
	project string
	secrets []string
	err     error
}

var reference = lazy.Regexp(`\$\{[^}]*\}`)

func (x *expander) expand(text string) string {
	return reference().ReplaceAllStringFunc(text, func(whole string) string {
		name, fallback, hasFallback := strings.Cut(whole[2:len(whole)-1], ":-")
		value, err := x.value(strings.TrimPrefix(name, "env:"))
		if value == "" && hasFallback {
			return fallback
		}
		x.err = cmp.Or(x.err, err)
		return value
	})
}

func (x *expander) value(name string) (string, error) {
	switch {
	case name == "workspaceFolder", name == "CLAUDE_PLUGIN_ROOT" && os.Getenv(name) == "":
		return x.project, nil
	case name == "userHome":
		return os.UserHomeDir()
	case strings.HasPrefix(name, "input:"):
		return "", fmt.Errorf("only the editor can ask for ${%s}; write ${NAME} to take the value from the environment or, "+
			"for a lone server, give it with --mcp-env or --mcp-header", name)
	}
	value, set := os.LookupEnv(name)
	if !set {
		return "", fmt.Errorf("the variable %s is not set", name)
	}
	if looksSecret(name, value) && !isPlace(value) {
		x.secrets = append(x.secrets, value)
	}
	return value, nil
}
