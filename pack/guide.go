package pack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/outline"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/pack/internal/choose"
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
// A finding about them has the file "notes" and a line.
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
	if len(lines) > limits.GuideBytes {
		return nil, finding.Refusef(finding.Limit, set.File, "%v", limits.ErrGuideBytes)
	}
	// A guide that is too costly to write would be too costly to check.
	if stop := limits.Guard(func() { err = p.writeGuide(lines) }); stop != nil {
		return nil, finding.Refusef(finding.Limit, set.File, "%v", stop)
	}
	if err := cmp.Or(err, terms.allow(set, stored)); err != nil {
		return nil, err
	}
	if p.files, err = layout.Signed(p.files, terms.key); err != nil {
		return nil, err
	}
	return p, nil
}

// writeGuide gives the pack its name, files and warnings.
func (p *Pack) writeGuide(lines []byte) error {
	notes, err := outline.ReadNotes(p.guide.notes)
	if err != nil {
		return err
	}
	e, err := p.guide.readAsStored(lines)
	if err != nil {
		return err
	}
	chosen, err := choose.Outline(e, notes)
	if err != nil {
		return err
	}
	if p.Name, p.files, err = layout.PrintGuide(e, chosen, lines, p.guide.notes); err != nil {
		return err
	}
	p.Notes = append(p.Notes, e.Warnings...)
	if warning := spelling.NameWarning(p.Name); warning != "" {
		p.Notes = append(p.Notes, warning+"; set name in the notes")
	}
	if untested := e.Untested(); len(untested) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("%d of %d tools have no working call, and are marked as untested: %s",
			len(untested), len(e.ToolNames()), outline.Codes(untested, 5)))
	}
	isLong := func(f layout.File) bool { return f.Path == layout.SkillFile && !choose.Fits(f.Bytes) }
	if slices.ContainsFunc(p.files, isLong) {
		p.Notes = append(p.Notes, "the notes take SKILL.md over 150 lines or 8 KB; agents follow a short skill better")
	}
	return nil
}

// readAsStored reads the evidence from one stream, which is all that a later check has. There a skill may meet a
// curriculum that lists it, and that came in another submission.
func (g *guideSource) readAsStored(lines []byte) (e *outline.Evidence, err error) {
	stored, err := verify.Bytes(layout.GuideEvidenceFile, lines).Evidence()
	if err == nil {
		e, err = outline.Read(stored)
	}
	if err != nil { // a refusal should name the user's own file
		_, atSource := outline.Read(g.evidence)
		return nil, cmp.Or(atSource, err)
	}
	return e, nil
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
