// Package settings reads the user's own file of endpoints, commands and prices.
// These never come from a charter or a bundle, and never go into one.
package settings

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/shape"
)

// Settings are defaults for flags, and what is too long for one.
type Settings struct {
	BaseURL   string `json:"base_url"`
	APIKeyEnv string `json:"api_key_env"`
	// Prices are by model name.
	Prices map[string]Price `json:"prices"`
	// Requests are by model name, or * for every model.
	Requests map[string]Request `json:"requests"`
	// Exec holds the command of each model named exec:NAME.
	Exec    map[string]string `json:"exec"`
	MCP     MCP               `json:"mcp"`
	Browser Browser           `json:"browser"`
}

// A Price is in dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// MCP holds defaults for the server flags.
type MCP struct {
	Headers    map[string]string `json:"headers"`
	Env        map[string]string `json:"env"`
	Config     string            `json:"config"`
	Scratch    bool              `json:"scratch"`
	Fixture    string            `json:"fixture"`
	Reset      string            `json:"reset"`
	AllowPaths []string          `json:"allow_paths"`
}

// Browser says which browser to drive, and where it may go.
type Browser struct {
	Program string   `json:"program"`
	Origins []string `json:"origins"`
}

// Load reads a YAML or JSON file. With no path, nothing is set: a file that merely lies
// in the working directory is never read, since it could come from a stranger's repository.
func Load(path string) (s Settings, err error) {
	if err := DecodeFile(path, shape.Settings, &s); err != nil {
		return s, err
	}
	for _, model := range slices.Sorted(maps.Keys(s.Requests)) {
		if err := s.Requests[model].check(); err != nil {
			return s, fmt.Errorf("%s: requests for %q: %w", path, model, err)
		}
	}
	return s, nil
}

// DecodeFile reads one of the user's own files, if there is a path, by the schema of its kind.
// A file that is empty, or has only comments, sets nothing.
func DecodeFile[T any](path, kind string, into *T) error {
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("reading the %s: %w", kind, err)
	}
	defer file.Close()
	return Decode(path, file, kind, into)
}

// Decode is [DecodeFile] for what is already open.
func Decode[T any](name string, file io.Reader, kind string, into *T) error {
	docs, err := docfile.AllAs(shape.SlotOf(kind), name, file)
	if len(docs) > 1 {
		return fmt.Errorf("%s: expected one document, found %d", name, len(docs))
	}
	for _, doc := range docs {
		findings := &finding.List{File: name, Document: doc}
		finding.Conform(findings, kind, doc.Value, into)
		err = findings.Err()
	}
	if err != nil {
		return errors.New(err.Error()) // a fault in such a file is wrong usage, not unverifiable evidence
	}
	return nil
}
