package suite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/replay/compare"
)

// Settings are a folder's settings.yaml, which is the user's own once it exists.
type Settings struct {
	written
	// Path is where the file is, or will be.
	Path   string
	Exists bool
	// project is the folder's parent, where the file's paths begin.
	project  string
	document docfile.Document
}

type written struct {
	MCP          mcp.Stored `json:"mcp"`
	Examples     []string   `json:"examples"`
	Ignore       []string   `json:"ignore"`
	Skip         []string   `json:"skip"`
	ErrorPattern string     `json:"error_pattern"`
}

func settingsPath(dir string) string { return filepath.Join(dir, "settings.yaml") }

// LoadSettings reads the settings of a folder, which need not have any.
func LoadSettings(dir string) (*Settings, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Settings{Path: settingsPath(dir), project: filepath.Dir(absolute)}
	data, err := os.ReadFile(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	s.Exists = true
	s.document, _ = docfile.OneAs(shape.SlotOf(shape.Suite), s.Path, bytes.NewReader(data)) // decoding reports a fault
	return s, settings.Decode(s.Path, bytes.NewReader(data), shape.Suite, &s.written)
}

// NamesServer reports whether the settings say how to reach the server.
func (s *Settings) NamesServer() bool { return s.MCP.Command != "" || s.MCP.URL != "" }

func (s *Settings) fault(cause error, path ...string) error {
	findings := &finding.List{File: s.Path, Document: s.document}
	findings.Addf(finding.Schema, jsondoc.Pointer(path...), "%v", cause)
	f := findings.All()[0]
	return fmt.Errorf("%s:%d: %s: %s", f.File, f.Line, f.Pointer, f.Message)
}

// Server lays the flags over the stored server. It returns nil if neither names one.
func (s *Settings) Server(flags mcp.Flags) (*mcp.Config, error) {
	config, faults, err := s.MCP.Resolve(flags, s.project)
	if len(faults) == 0 {
		return config, err
	}
	var all []error
	for _, f := range faults {
		all = append(all, s.fault(f.Cause, append([]string{"mcp"}, f.Path...)...))
	}
	return nil, errors.Join(all...)
}

// Apply gives a suite the examples, masks, skipped tools and error pattern.
func (s *Settings) Apply(suite *Suite) error {
	suite.Examples, suite.Skip, suite.ErrorPattern = s.Examples, s.Skip, s.ErrorPattern
	if _, err := regexp.Compile(s.ErrorPattern); err != nil {
		return s.fault(err, "error_pattern")
	}
	for n, place := range s.Ignore {
		ignore, err := compare.ParseIgnore(place)
		if err != nil {
			return s.fault(err, "ignore", strconv.Itoa(n))
		}
		suite.Ignore = append(suite.Ignore, ignore)
	}
	return nil
}

// Adopt takes the server that the flags named as the one to store. It returns the variables for its secrets.
func (s *Settings) Adopt(flags mcp.Flags, config *mcp.Config) (variables map[string]string, err error) {
	s.MCP, variables, err = mcp.Store(flags, config, s.project)
	return variables, err
}

const (
	settingsHead = `# How "supervisor test" starts the server. This file is yours: no command rewrites it.
# Paths begin at this folder's parent, and ${NAME} is read from the environment.
`
	settingsTail = `
# After changing examples or skip, run "supervisor test --update".
# examples:                  # arguments that work, for a tool that cannot be called without help
#   - 'get_order {"id": "A-17"}'
# ignore:                    # what varies honestly: a member's name, a /json/*/pointer or text:REGEX
#   - etag
# skip:                      # tools to leave out
#   - send_email
`
)

// ServerLine returns one line for the file that says how to start the server.
func (s *Settings) ServerLine() (string, error) {
	line, err := yaml.Marshal(struct {
		MCP mcp.Stored `yaml:"mcp,flow"`
	}{s.MCP})
	return string(bytes.TrimSpace(line)), err
}

// Create writes the file for a folder that has none.
func (s *Settings) Create() error {
	text := bytes.NewBufferString(settingsHead)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(map[string]mcp.Stored{"mcp": s.MCP}), encoder.Close()); err != nil {
		return err
	}
	return atomicfile.Write(s.Path, append(text.Bytes(), settingsTail...))
}
