package skillmd

import (
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/verify"
)

// A Guide is the Markdown of one skill for a whole MCP server. Its fields are:
//
//	Name     string            // which must also be that of the guide's directory
//	Files    map[string][]byte // SKILL.md and references/*.md, by their paths with forward slashes
//	Warnings []string          // for the author; they do not keep the guide from being published
type Guide = layout.GuidePages

// CompileGuide renders the curricula and recorded skills of one server as one skill. The result depends only on
// their hashed content and the notes, and not on their order.
//
// The notes may be nil. They are the author's Markdown, whose frontmatter may set name, description, license
// and version.
//
// Unverifiable evidence, evidence of no server or of several, and notes that a host would act on
// give a [verify.RefusalError]. A finding about the notes has the file "notes" and a line.
func CompileGuide(report *verify.Report, notes []byte) (*Guide, error) {
	set, err := report.Evidence()
	if err != nil {
		return nil, err
	}
	guide, err := layout.RenderGuide(set, notes)
	if err != nil {
		return nil, err
	}
	return &guide, nil
}
