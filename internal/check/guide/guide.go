// Package guide renders the evidence of one MCP server as one skill: SKILL.md and its references.
package guide

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/markdown"
	"github.com/supervisor/supervisor/internal/check/slug"
)

// Version names this rendering.
const Version = "guide-1"

// Evidence is what a guide is compiled from. It must have been verified.
type Evidence struct {
	Curricula []Curriculum
	Recorded  []Skill
}

// A Curriculum is a parsed curriculum with its skills.
type Curriculum struct {
	File, Hash string
	Document   jsondoc.Value
	Skills     []Skill
}

// A Skill is a parsed skill.
type Skill struct {
	File, Hash string
	Document   jsondoc.Value
	Sound      bool
}

// Compile returns a guide's name and files, and warnings for its author.
func Compile(evidence Evidence, notes []byte) (name string, files map[string][]byte, warnings []string, err error) {
	tools := ""
	for _, c := range evidence.Curricula {
		target := c.Document.Get("charter", "mcp_targets").Item(0)
		name = slug.From(target.Get("server_id").Text(), 64)
		for _, tool := range target.Get("tool_subset").Texts() {
			tools += "- " + markdown.Text(tool) + "\n"
		}
	}
	if name == "" {
		return "", nil, nil, finding.Refusef(finding.NoArtifact, "", "the evidence names no MCP server")
	}
	return name, map[string][]byte{
		"SKILL.md": fmt.Appendf(nil, "---\nname: %q\ndescription: \"Use with the %s MCP server.\"\nmetadata:\n"+
			"  compiler: %q\n---\n\n# %[1]s\n\n%[4]s\nSee [the tools](references/tools.md).\n", name, name, Version, notes),
		"references/tools.md": []byte("# Tools\n\n" + tools),
	}, nil, nil
}
