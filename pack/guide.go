package pack

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/skillmd"
	"github.com/supervisor/supervisor/verify"
)

const (
	guideEvidenceFile = "evidence/runs.jsonl.gz"
	guideNotesFile    = "evidence/notes.md"
)

// guideForm marks a root as a guide.
var guideForm = form{curriculumFile: guideEvidenceFile}

// CompileGuide lays out one skill for an MCP server, from all the curricula and skills of a report, in whatever order.
// The notes are the author's Markdown. If they are nil, those of a guide in the report are kept.
// Like [Compile], it refuses a report that is worse than [verify.Failed].
func CompileGuide(report *verify.Report, notes []byte) (*Pack, error) {
	evidence, leftOut, err := guideEvidence(report)
	if err != nil {
		return nil, err
	}
	p := &Pack{LeftOut: leftOut, choseNotes: notes != nil}
	if notes == nil {
		from, err := guideWithNotes(report)
		if err != nil {
			return nil, err
		} else if from != nil {
			notes, p.Notes = from.Notes, []string{"kept the notes of the guide " + from.Path}
		}
	}
	compressed, err := compressEvidence(evidence)
	if err != nil {
		return nil, err
	}
	// Compile from the evidence as it is stored, which is all that a later check has.
	p.guide = &guideSource{verify.Bytes(guideEvidenceFile, evidence), plainLines(notes)}
	guide, files, err := p.guide.layout(compressed)
	if err != nil {
		return nil, blameSource(err, report, p.guide.notes)
	}
	p.Name, p.Notes, p.files, p.unsigned = guide.Name, append(p.Notes, guide.Warnings...), files, files
	return p, nil
}

// blameSource makes a refusal of the stored evidence name the user's own file, by compiling from that instead.
func blameSource(err error, report *verify.Report, notes []byte) error {
	_, atSource := skillmd.CompileGuide(report, notes)
	return cmp.Or(atSource, err)
}

// A guideSource is all that a guide is compiled from.
type guideSource struct {
	report *verify.Report
	notes  []byte
}

func (g *guideSource) layout(compressedEvidence []byte) (*skillmd.Guide, []file, error) {
	guide, err := skillmd.CompileGuide(g.report, g.notes)
	if err != nil {
		return nil, nil, err
	}
	files := []file{{path: guideEvidenceFile, markdown: compressedEvidence}}
	if g.notes != nil {
		files = append(files, file{path: guideNotesFile, markdown: g.notes})
	}
	for path, markdown := range guide.Files {
		files = append(files, file{path: path, markdown: markdown})
	}
	sortFiles(files)
	return guide, files, nil
}

// plainLines gives notes the same bytes however an editor or git saved them. Blank notes become nil.
func plainLines(notes []byte) []byte {
	notes = bytes.TrimLeft(notes, "\ufeff")
	if len(bytes.TrimSpace(notes)) == 0 {
		return nil
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(notes, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// guideWithNotes returns the guide in a report that has notes, or nil if none has.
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
