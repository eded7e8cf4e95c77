// Package guide renders the evidence of one MCP server as one skill: SKILL.md and its references.
//
// Start with [Compile]. It reads each skill as a session of calls, finds which result feeds which argument, draws
// workflows and pitfalls from that, and fits the most useful into SKILL.md.
//
// A published guide is checked by compiling it again, so a released [Version] never changes its output.
package guide

import (
	"cmp"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

// Version names this rendering.
const Version = "guide-1"

const maxName = 64

// Evidence is what a guide is compiled from. It must have been verified.
type Evidence struct {
	Curricula []Curriculum
	Recorded  []Skill
}

// A Curriculum is a parsed curriculum with its skills. File is used only in messages.
type Curriculum struct {
	File, Hash string
	Document   jsondoc.Value
	Skills     []Skill
}

// A Skill is a parsed skill. File is used only in messages.
type Skill struct {
	File, Hash string
	Document   jsondoc.Value
	// Sound is set if the skill passes its gates and checks. Only then are its calls shown as ones that work.
	Sound bool
}

// Compile returns a guide's name and files, and warnings for its author. The error is a *finding.Error.
func Compile(evidence Evidence, notesFile []byte) (name string, files map[string][]byte, warnings []string, err error) {
	notes, err := readNotes(notesFile)
	if err != nil {
		return "", nil, nil, err
	}
	s, err := readServer(evidence)
	if err := cmp.Or(limits.Err(), err); err != nil {
		return "", nil, nil, err
	}
	name = cmp.Or(notes.name, slugOf(s.id, maxName), "mcp-server")
	files = s.references()
	page := s.page(name, notes, files)
	files["SKILL.md"] = []byte(page)

	warnings = s.warnings
	if warning := spelling.NameWarning(name); warning != "" {
		warnings = append(warnings, warning+"; set name in the notes")
	}
	if untested := s.untested(); len(untested) > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of %d tools have no working call, and are marked as untested: %s",
			len(untested), len(s.tools), some(untested, 5)))
	}
	if !large.holds(page) {
		warnings = append(warnings, "the notes take SKILL.md over 150 lines or 8 KB; agents follow a short skill better")
	}
	return name, files, warnings, limits.Err()
}
