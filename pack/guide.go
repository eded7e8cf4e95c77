package pack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/verify"
)

// A guideSource is all that a guide is compiled from.
type guideSource struct {
	evidence *evidence.Set
	notes    []byte
	// choseNotes is set if the caller gave the notes, which may then replace others.
	choseNotes bool
}

// CompileGuide lays out one skill for an MCP server, from all the curricula and skills of a report, in whatever order.
// The notes are the author's Markdown. If they are nil, those of a guide or suite in the report are kept.
func CompileGuide(report *verify.Report, notes []byte, options ...Option) (*Pack, error) {
	set, err := report.Evidence()
	if err != nil {
		return nil, err
	}
	stored, err := layout.GuideEvidence(set)
	if err != nil {
		return nil, err
	}
	terms, source := chosen(options), &guideSource{evidence: set, choseNotes: notes != nil}
	p := &Pack{LeftOut: leftOut(report, stored), guide: source, isSigned: terms.key != nil}
	if notes == nil {
		from, err := guideWithNotes(report)
		if err != nil {
			return nil, err
		} else if from != nil {
			notes, p.Notes = from.Notes, []string{"kept the notes of the guide " + from.Path}
			if from.Guide == "" {
				p.Notes = []string{"took the notes from " + from.Path + layout.SuiteNotesFile}
			}
		}
	}
	source.notes = layout.PlainLines(notes)
	lines, err := stored.Content()
	if err != nil {
		return nil, err
	}
	compressed, err := layout.Compress(lines)
	if err != nil {
		return nil, err
	}
	// A guide that is too costly to compile would be too costly to check.
	var pages layout.GuidePages
	if stop := limits.Guard(func() { pages, err = source.renderAsStored(lines) }); stop != nil {
		return nil, finding.Refusef(finding.Limit, set.File, "%v", stop)
	}
	if err := cmp.Or(err, terms.allow(set, stored)); err != nil {
		return nil, err
	}
	p.Name, p.Notes = pages.Name, append(p.Notes, pages.Warnings...)
	if p.files, err = layout.Signed(pages.Beside(compressed, source.notes), terms.key); err != nil {
		return nil, err
	}
	return p, nil
}

// renderAsStored compiles from the evidence in one stream, which is all that a later check has. There a skill may
// meet a curriculum that lists it, and that came in another submission.
func (g *guideSource) renderAsStored(lines []byte) (pages layout.GuidePages, err error) {
	stored, err := verify.Bytes(layout.GuideEvidenceFile, lines).Evidence()
	if err == nil {
		pages, err = layout.RenderGuide(stored, g.notes)
	}
	if err != nil { // a refusal should name the user's own file
		_, atSource := layout.RenderGuide(g.evidence, g.notes)
		return pages, cmp.Or(atSource, err)
	}
	return pages, nil
}

// guideWithNotes returns the guide or suite in a report that has notes, or nil if none has.
func guideWithNotes(report *verify.Report) (from *verify.Directory, err error) {
	for _, s := range report.Subjects {
		if s.Directory == nil || s.Directory.Notes == nil {
			continue
		}
		if from = cmp.Or(from, s.Directory); !slices.Equal(from.Notes, s.Directory.Notes) {
			return nil, finding.Wrap(finding.RefusedAmbiguous, s.Directory.Path, fmt.Errorf(
				"the guides %s and %s have different notes; choose with --notes FILE", from.Path, s.Directory.Path))
		}
	}
	return from, nil
}
