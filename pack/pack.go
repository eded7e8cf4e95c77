// Package pack writes verified skills in a form that agents can install, and checks that form.
//
// A pack is a directory, or a .tar.gz archive of it:
//
//	NAME/CURRICULUM.md, curriculum.json
//	NAME/SKILL_PACK.md, INVARIANT_PACK.json   for an MCP server
//	NAME/skills/SKILL/SKILL.md                the skills that pass and cover a cell
//	NAME/skills/SKILL/references/bundle.json
//	NAME/skills/SKILL/references/review.json  if the curriculum has a serious dissent or a met goal for it
//	NAME/evidence/HEX.json                    the other listed skills, ancestors, and signatures
//
// A guide is one skill for a whole MCP server:
//
//	NAME/SKILL.md, references/*.md
//	NAME/evidence/runs.jsonl.gz, notes.md     what they are compiled from
//
// Every file follows from the JSON, so a pack needs no manifest: it is checked by compiling it again.
//
// Start with [Verify]. Its report is what [Compile], [CompileGuide] and [WriteSkills] build on.
package pack

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/slug"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A Pack is a curriculum or a guide that is ready to be written.
// The files that were verified must stay as they are until it is.
type Pack struct {
	// Name is the name of the pack's directory.
	Name string
	// LeftOut are the report's subjects that are no part of the pack.
	LeftOut []*verify.Subject
	// Notes say what a publisher would want to know. [Pack.WriteDir] adds what was lost with the pack that it replaced.
	Notes []string

	// One of curriculum and guide is set.
	curriculum      *curriculum
	guide           *guideSource
	files, unsigned []file
	// choseNotes is set if the caller gave the notes, which may then replace others.
	choseNotes bool
}

// Compile lays out the one curriculum of a report. It refuses, with a [verify.RefusalError], a report
// that is worse than [verify.Failed] or was decoded from JSON. It trusts the report, and verifies nothing again.
func Compile(report *verify.Report) (*Pack, error) {
	c, err := onlyCurriculum(report)
	if err != nil {
		return nil, err
	}
	if err := c.checkInvariants(); err != nil {
		return nil, err
	}
	files, err := c.layout(compiler.Current, nested)
	if err != nil {
		return nil, err
	}
	p := &Pack{Name: c.packName(), LeftOut: c.leftOut(report), curriculum: c, files: files, unsigned: files}
	p.Notes = nameWarnings(files)
	if installable(c.Subject) == 0 {
		p.Notes = append(p.Notes, "no skill both passes and covers its cell, so the pack has nothing to install")
	}
	if c.Coverage.Disposition == schemas.Falsified {
		p.Notes = append(p.Notes, "the claim is falsified, and the pack says so")
	}
	return p, nil
}

func (c *curriculum) checkInvariants() error {
	if c.invariantsRef == "" || c.invariants != nil {
		return nil
	}
	return finding.Refusef(finding.PackMissing, c.File,
		"the skills were taught against the invariant pack %s, which is not in the input; "+
			"pass that file too, as in `supervisor pack -o dist run.jsonl invariant-pack.json`", c.invariantsRef)
}

func isHonest(status verify.Status) bool { return status == verify.Verified || status == verify.Failed }

// distinct returns the subjects of one kind, taking identical copies once. It refuses a report that is not honest.
func distinct(report *verify.Report, kind schemas.Kind) ([]*verify.Subject, error) {
	if report == nil || len(report.Subjects) == 0 || slices.Contains(report.Subjects, nil) {
		return nil, finding.Wrap(finding.RefusedReport, "", errors.New("the report is empty"))
	}
	var subjects []*verify.Subject
	seen := map[string]bool{}
	for _, s := range report.Subjects {
		if !isHonest(s.Status) && len(s.Findings) == 0 {
			return nil, finding.Wrap(finding.RefusedReport, s.File, errors.New("the report has a subject that is not verified"))
		} else if !isHonest(s.Status) {
			return nil, finding.Refuse(s.Findings)
		}
		if s.Kind == kind && !seen[s.ContentHash] {
			subjects, seen[s.ContentHash] = append(subjects, s), true
		}
	}
	return subjects, nil
}

func onlyCurriculum(report *verify.Report) (*curriculum, error) {
	subjects, err := distinct(report, schemas.KindCurriculum)
	switch {
	case err != nil:
		return nil, err
	case len(subjects) == 0:
		return nil, finding.Refusef(finding.Empty, report.Subjects[0].File,
			"there is no curriculum to pack; for skills alone, use `supervisor compile-skillmd -o DIR`")
	case len(subjects) > 1:
		return nil, finding.Wrap(finding.RefusedAmbiguous, subjects[1].File, fmt.Errorf(
			"the input holds %d different curricula, the first two at %s:%d and %s:%d; pass one at a time",
			len(subjects), subjects[0].File, subjects[0].Line, subjects[1].File, subjects[1].Line))
	}
	c, err := readCurriculum(subjects[0], report, contracts{})
	return c, err
}

func (c *curriculum) leftOut(report *verify.Report) []*verify.Subject {
	packed := map[string]bool{c.ContentHash: true, c.invariantsRef: true}
	for _, skill := range c.Skills {
		packed[skill.ContentHash] = true
	}
	return slices.DeleteFunc(slices.Clone(report.Subjects), func(s *verify.Subject) bool { return packed[s.ContentHash] })
}

func (c *curriculum) packName() string {
	const longest = 64
	if c.server == nil {
		return cmp.Or(slug.From(c.charter.CharterID, longest), "skill-pack")
	}
	name := cmp.Or(slug.From(c.server.ServerID, longest), "mcp") + "-skill-pack"
	var parts []string
	for part := range strings.SplitSeq(strings.TrimPrefix(c.server.ServerVersion, "v"), ".") {
		if part = slug.From(part, longest); part != "" {
			parts = append(parts, part)
		}
	}
	if version := strings.Join(parts, "."); version != "" {
		name += "-v" + strings.TrimRight(version[:min(len(version), longest/2)], ".-")
	}
	return name
}
