package skillmd

import (
	"errors"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/guide"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// GuideCompiler is the compiler version that a guide's SKILL.md names in its metadata.
const GuideCompiler = guide.Version

// A Guide is the Markdown of one skill for a whole MCP server.
type Guide struct {
	// Name must also be that of the guide's directory.
	Name string
	// Files holds SKILL.md and references/*.md, by their paths with forward slashes.
	Files map[string][]byte
	// Warnings are for the author. They do not keep the guide from being published.
	Warnings []string
}

// CompileGuide renders the curricula and recorded skills of one server as one skill. The result depends only on
// their hashed content and the notes, and not on their order.
//
// The notes may be nil. They are the author's Markdown, whose frontmatter may set name, description, license
// and version.
//
// Unverifiable evidence, evidence of no server or of several, and notes that a host would act on
// give a [verify.RefusalError]. A finding about the notes has the file "notes" and a line.
func CompileGuide(report *verify.Report, notes []byte) (*Guide, error) {
	if err := refuseDishonest(report); err != nil {
		return nil, err
	}
	evidence := guide.Evidence{}
	for _, subject := range report.Subjects {
		if err := addSubject(&evidence, subject); err != nil {
			return nil, err
		}
	}
	name, files, warnings, err := guide.Compile(evidence, notes)
	if err != nil {
		return nil, err
	}
	return &Guide{Name: name, Files: files, Warnings: warnings}, nil
}

func refuseDishonest(report *verify.Report) error {
	if report == nil || len(report.Subjects) == 0 {
		return finding.Refusef(finding.NoArtifact, "", "a guide needs a curriculum or a recorded skill")
	}
	var findings []verify.Finding
	honest := true
	for _, subject := range report.Subjects {
		if subject == nil {
			honest = false
		} else if subject.Status != verify.Verified && subject.Status != verify.Failed {
			honest, findings = false, append(findings, subject.Findings...)
		}
	}
	switch {
	case len(findings) > 0:
		return finding.Refuse(findings)
	case !honest || report.Status != verify.Verified && report.Status != verify.Failed:
		return finding.Wrap(finding.RefusedReport, "", errors.New("the report is not that of verified evidence"))
	}
	return nil
}

// addSubject leaves out a curriculum's ancestors, which describe the server before it was repaired.
func addSubject(evidence *guide.Evidence, subject *verify.Subject) error {
	if subject.Kind != schemas.KindSkill && subject.Kind != schemas.KindCurriculum {
		return nil
	}
	document, err := parseEvidence(subject.Document)
	if err != nil {
		return err
	}
	if subject.Kind == schemas.KindSkill {
		// Only its curriculum can show that a scenario's run did the task.
		isUnjudged := document.Get("evidence", "manifestation", scenario.Dimension).Exists()
		evidence.Recorded = append(evidence.Recorded, guide.Skill{
			File: subject.File, Document: document, Hash: subject.ContentHash,
			Sound: subject.Verdict == schemas.Pass && !isUnjudged,
		})
		return nil
	}
	curriculum := guide.Curriculum{File: subject.File, Document: document, Hash: subject.ContentHash}
	for _, skill := range subject.Skills {
		if document, err = parseEvidence(skill.Document); err != nil {
			return err
		}
		curriculum.Skills = append(curriculum.Skills, guide.Skill{
			File: skill.File, Document: document, Hash: skill.ContentHash,
			Sound: skill.Verdict == schemas.Pass && len(skill.FailedChecks) == 0,
		})
	}
	evidence.Curricula = append(evidence.Curricula, curriculum)
	return nil
}

func parseEvidence(read func() ([]byte, error)) (jsondoc.Value, error) {
	document, err := read()
	if err != nil {
		return jsondoc.Value{}, err
	}
	return finding.ParseJSON(document)
}
