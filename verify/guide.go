package verify

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/frozen/guide"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/outline"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// checkGuide adds what differs to the guide's first curriculum or skill.
func (d *directory) checkGuide(beside map[string][]*entry) []*entry {
	name := d.NameOf(d.Form.EvidenceFile)
	stored, err := d.Read(d.Form.EvidenceFile, limits.GuideBytes+1)
	lines := stored
	if len(stored) > limits.GuideBytes {
		err = limits.ErrGuideBytes
	} else if err == nil && d.Form == layout.FirstGuide {
		lines, err = layout.Decompress(name, stored)
	}
	if err != nil {
		d.findings.Adopt(input.Finding(name, err))
		return d.asEntry()
	}
	entries := readAlone(name, []*file{{File: input.InMemory(name, lines)}}, beside)
	subjects := subjectsOf(entries)
	set, err := evidenceOf(subjects)
	if err != nil {
		subjects[0].Notes = append(subjects[0].Notes,
			"the guide's files were not compared with evidence that is unverifiable")
		return entries
	}
	err = d.compareGuide(set, lines, stored)
	if unshown, isUnshown := errors.AsType[*outline.UnshownError](err); isUnshown {
		d.findings.Adopt(Finding{
			Code: finding.PackUnshown, File: d.NameOf(layout.GuideOutlineFile), Pointer: unshown.Pointer,
			Message: scrub.Message(unshown.Cause),
		})
	} else if err != nil {
		d.addf(finding.PackNoEvidence, name, "the guide cannot be compiled again: %v", err)
	}
	d.tell(subjects[max(0, slices.IndexFunc(subjects, func(s *Subject) bool {
		return s.Kind == schemas.KindCurriculum || s.Kind == schemas.KindSkill
	}))])
	for _, s := range subjects {
		if s.published = true; s.Directory == nil {
			s.setDirectory(&d.Directory)
		}
	}
	return entries
}

// compareGuide is given the guide's evidence as verified, as text, and as it is stored.
func (d *directory) compareGuide(set *evidence.Set, lines, stored []byte) error {
	path, page := d.skillPage()
	if v := compiler.NamedBy(page); strings.HasPrefix(v, "guide-") && v != guide.Version && v != outline.Version {
		d.addUnknownCompiler(d.NameOf(path), v)
		return nil
	}
	documents, err := layout.GuideEvidence(set)
	if err != nil {
		return err
	}
	runs, err := documents.Content()
	if err != nil {
		return err
	}
	notes, err := d.Read(layout.GuideNotesFile, limits.DocumentBytes)
	if err != nil {
		return err
	}
	notes = layout.PlainLines(notes)
	var name string
	var want []layout.File
	if d.Form == layout.Guide {
		name, want, err = d.printGuide(set, runs, notes)
	} else if name, want, err = layout.CompileFirstGuide(set, stored, notes); !bytes.Equal(runs, lines) {
		d.addf(finding.PackEdited, d.NameOf(d.Form.EvidenceFile), "a document in it was added, moved or respelt")
	}
	if err != nil {
		return err
	}
	want[slices.IndexFunc(want, func(f layout.File) bool { return f.Path == layout.SkillFile })].Path = path
	d.Guide, d.Notes = name, notes
	d.compare(want)
	return nil
}

// printGuide reads the outline leniently, since its file is then compared with what it would be written as.
func (d *directory) printGuide(set *evidence.Set, runs, notes []byte) (name string, files []layout.File, err error) {
	const largest = 4 << 20
	text, err := d.Read(layout.GuideOutlineFile, largest)
	if err != nil {
		return "", nil, err
	}
	var o outline.Outline
	if json.Unmarshal(text, &o) != nil || o.Version != outline.Version {
		return "", nil, errors.New(layout.GuideOutlineFile + " is missing, or is no outline of " + outline.Version)
	}
	e, err := outline.Read(set)
	if err != nil {
		return "", nil, err
	}
	return layout.PrintGuide(e, o, runs, notes)
}
