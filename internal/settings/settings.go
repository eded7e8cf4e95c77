// Package settings reads the user's own file of endpoints, commands and prices.
// These never come from a charter or a bundle, and never go into one.
package settings

import (
	"errors"
	"fmt"
	"os"

	"github.com/supervisor/supervisor/internal/docfile"
	"github.com/supervisor/supervisor/internal/finding"
	"github.com/supervisor/supervisor/internal/shape"
)

// Settings are defaults for flags, and what is too long for one.
type Settings struct {
	BaseURL   string `json:"base_url"`
	APIKeyEnv string `json:"api_key_env"`
	// Prices are by model name.
	Prices map[string]Price `json:"prices"`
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

// MCP is what a server is given.
type MCP struct {
	Headers map[string]string `json:"headers"`
	Env     map[string]string `json:"env"`
}

// Browser says which browser to drive, and where it may go.
type Browser struct {
	Program string   `json:"program"`
	Origins []string `json:"origins"`
}

// Load reads a YAML or JSON file. With no path, nothing is set: a file that merely lies
// in the working directory is never read, since it could come from a stranger's repository.
func Load(path string) (s Settings, err error) {
	if path == "" {
		return s, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return s, fmt.Errorf("reading the settings: %w", err)
	}
	defer file.Close()
	doc, err := docfile.One(path, file)
	if err == nil {
		findings := &finding.List{File: path, Document: doc}
		finding.Conform(findings, shape.Settings, doc.Value, &s)
		err = findings.Err()
	}
	if err != nil {
		return s, errors.New(err.Error()) // a fault in the settings is wrong usage, not unverifiable evidence
	}
	return s, nil
}
