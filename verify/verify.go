// Package verify recomputes everything that a skill, curriculum, charter or
// invariant pack states, trusting nothing that its producer wrote down.
//
// It uses no network, process or model, and no verdict depends on a clock.
// What cannot be checked is never a pass. A verified artifact's claims follow
// from its evidence; whether that evidence was invented is beyond an offline check.
//
// Start with [Bytes]. [Inputs] takes many files, and package pack adds
// directories, archives and SKILL.md files. A [Policy] then says what the caller accepts.
package verify

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

// A File holds one JSON document or several in a row. A charter or invariant pack may be YAML.
type File struct {
	// Name goes into findings.
	Name string
	// Size is the length in bytes, or 0 if that is unknown.
	Size int64
	// Open is called once, unless Size is known and it returns an [io.ReaderAt].
	// Then the documents are not kept in memory, and Open is called again for any that is needed.
	Open func() (io.ReadCloser, error)
	// Searched marks a file that was found and not named. If it is well-formed JSON but no artifact, it is skipped.
	Searched bool
}

// An Input is the files of one argument.
//
// An input that holds both a curriculum and skills stands alone: it can neither
// complete nor spoil another. The other inputs are pooled, unless Alone is set.
// Either kind may draw the ancestors of a repair from another input, unless one of the two sets Alone.
type Input struct {
	// Name is what a finding calls the input if it holds nothing to verify.
	Name  string
	Files []File
	Alone bool
}

// Bytes verifies the documents of one file that is already in memory.
func Bytes(name string, data []byte) *Report {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return Inputs(Input{Name: name, Files: []File{{Name: name, Size: int64(len(data)), Open: open}}})
}

// Inputs verifies every document of the inputs, side by side. Skills are
// matched to curricula by their stated hash, in any order.
func Inputs(inputs ...Input) *Report {
	report := &Report{}
	read := readAll(inputs)
	var pooled []*entry
	var related [][]*entry
	for n, entries := range read {
		has := func(kind schemas.Kind) bool {
			return slices.ContainsFunc(entries, func(e *entry) bool { return e.Kind == kind })
		}
		switch {
		case inputs[n].Alone:
			audit(entries)
			checkLineages(entries)
		case has(schemas.KindCurriculum) && has(schemas.KindSkill):
			audit(entries)
			related = append(related, entries)
		default:
			pooled = append(pooled, entries...)
		}
	}
	audit(pooled)
	checkLineages(append(related, pooled)...)

	for n, entries := range read {
		skipped := 0
		for _, e := range entries {
			if e.skipped {
				report.Skipped = append(report.Skipped, Skipped{e.File, "it is not an artifact"})
				skipped++
			} else if !e.absorbed {
				if e.skill != nil && e.skill.Server != nil && e.skill.Server.Excerpt != nil {
					e.Notes = append(e.Notes, excerptNote)
				}
				if e.skill != nil && e.skill.ClaimsExaminer {
					e.Notes = append(e.Notes, examinerNote)
				}
				report.Add(&e.Subject)
			}
		}
		if skipped == len(entries) {
			report.Add(nothingToVerify(inputs[n].Name))
		}
	}
	if len(inputs) == 0 {
		report.Add(nothingToVerify(""))
	}
	return report
}

func nothingToVerify(name string) *Subject {
	s := &Subject{Kind: KindInput, File: name}
	s.AddFindings(Finding{
		Code: finding.Empty, File: name,
		Message: "there is nothing to verify: no skill, curriculum, charter or invariant pack was found",
	})
	return s
}

// audit checks the documents of one submission against each other.
func audit(entries []*entry) {
	auditCurricula(entries)
	attachSignatures(entries)
}

func auditCurricula(entries []*entry) {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.curriculum != nil }) {
		return
	}
	s := submission{skills: map[string]*copies{}, packs: map[string]*entry{}, taught: cohorts(entries)}
	for _, e := range entries {
		if e.skill != nil {
			c := cmp.Or(s.skills[e.skill.statedHash], &copies{})
			c.all, s.skills[e.skill.statedHash] = append(c.all, e), c
		} else if e.pack != nil {
			s.packs[e.ContentHash] = e
		}
	}
	for _, e := range entries {
		if e.curriculum != nil {
			auditCurriculum(e, s)
		}
	}
}

// A submission is the evidence that a curriculum may draw on, by stated hash.
type submission struct {
	skills map[string]*copies
	packs  map[string]*entry
	taught map[string]*cohort
}
