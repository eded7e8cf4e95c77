package pack

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/skillmd"
	"github.com/supervisor/supervisor/verify"
)

// checkGuide verifies a guide's evidence, and compiles the guide again.
// What differs becomes a finding of the first curriculum or skill.
func (r *root) checkGuide() *verify.Report {
	c, name, report := r.newComparison(), r.nameOf(guideEvidenceFile), &verify.Report{}
	compressed, err := r.read(guideEvidenceFile, maxEvidence)
	var evidence []byte
	if err == nil {
		evidence, err = unpackEvidence(name, compressed)
	}
	if err != nil {
		c.findings.Adopt(input.Finding(name, err))
		report.Add(c.conclude(nil)...)
		return report
	}
	report = verify.Bytes(name, evidence)
	if !isHonest(report.Status) {
		first := report.Subjects[0]
		first.Notes = append(first.Notes, "the guide's files were not compared with evidence that is unverifiable")
		return report
	}
	if err := c.compareGuide(report, evidence, compressed); err != nil {
		c.addf(finding.PackNoEvidence, name, "the guide cannot be compiled again: %v", err)
	}
	first := max(0, slices.IndexFunc(report.Subjects, func(s *verify.Subject) bool {
		return s.Kind == schemas.KindCurriculum || s.Kind == schemas.KindSkill
	}))
	c.conclude(report.Subjects[first])
	for _, s := range report.Subjects {
		if s.Packed = true; s.Directory == nil {
			s.SetDirectory(&c.directory)
		}
	}
	report.Add()
	return report
}

func (c *comparison) compareGuide(report *verify.Report, evidence, compressed []byte) error {
	page := cmp.Or(c.skillPath(), skillFile)
	text, _ := c.read(page, 1<<20) // comparing the file reports what goes wrong here
	if version := compiler.NamedBy(text); strings.HasPrefix(version, "guide-") && version != skillmd.GuideCompiler {
		c.addf(finding.PackCompiler, c.nameOf(page),
			"it names the unknown compiler version %.20q; a later release of supervisor may know it", version)
		return nil
	}
	want, _, err := guideEvidence(report)
	if err != nil {
		return err
	}
	if !bytes.Equal(want, evidence) {
		c.addf(finding.PackEdited, c.nameOf(guideEvidenceFile), "a document in it was added, moved or respelt")
	}
	notes, err := c.read(guideNotesFile, maxEvidence)
	if err != nil {
		return err
	}
	source := guideSource{report, plainLines(notes)}
	guide, files, err := source.layout(compressed)
	if err != nil {
		return err
	}
	files[slices.IndexFunc(files, func(f file) bool { return f.path == skillFile })].path = page
	c.directory.Guide, c.directory.Notes = guide.Name, source.notes
	c.compare(files)
	return nil
}

// skillPath returns how the root spells SKILL.md, or "" if it has none. Hosts accept skill.md too.
func (r *root) skillPath() string {
	if _, exact := r.file(skillFile); exact {
		return skillFile
	}
	other, _ := r.find(isSkillFile)
	return other.Path
}

// read returns at most limit bytes of a file of the root, or nothing if there is no such file.
func (r *root) read(path string, limit int64) ([]byte, error) {
	f, found := r.file(path)
	if !found || f.Err != nil {
		return nil, f.Err
	}
	return readStart(f, limit)
}
