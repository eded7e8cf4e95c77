package verify

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// checkSuite verifies the folder of `supervisor test`, and adds what differs to its first curriculum. Nothing in it
// counts as published, since its results may be the user's own data.
func (d *directory) checkSuite(beside map[string][]*entry) []*entry {
	files := d.documentFiles()
	read(files)
	entries := entriesOf(files)
	signatures, anyStale := d.suiteSignatures(entries)
	entries = append(entries, signatures...)
	// The tools come first, though the file of the scenarios sorts before theirs.
	isTools := func(e *entry) bool { return e.File == d.NameOf(layout.SuiteToolsFile) }
	if at := slices.IndexFunc(entries, isTools); at > 0 {
		entries = slices.Concat(entries[at:at+1], entries[:at], entries[at+1:])
	}
	audit([][]*entry{entries}, beside)
	subjects := subjectsOf(entries)
	at := slices.IndexFunc(subjects, func(s *Subject) bool { return s.Kind == schemas.KindCurriculum })
	if at < 0 {
		d.addf(finding.PackNoEvidence, d.NameOf(layout.SuiteToolsFile),
			"it holds no curriculum, so the suite cannot be checked")
		return append(entries, d.asEntry()...)
	}
	first := subjects[at]
	d.compareSuite(subjects)
	if first.add(&d.findings); !d.compared {
		first.Notes = append(first.Notes, "the suite's pages were not compared with evidence that is unverifiable")
	}
	if len(d.Bystanders) > 0 {
		first.Notes = append(first.Notes, scrub.Message("not checked, since they are your own: "+d.BystanderNames()))
	}
	if anyStale {
		first.Notes = append(first.Notes,
			layout.SuiteSignedFile+" signs evidence that the suite no longer has; run `supervisor sign` again")
	}
	if d.Notes != nil {
		first.Directory = &d.Directory
	}
	return entries
}

func (d *directory) compareSuite(subjects []*Subject) {
	set, err := evidenceOf(subjects)
	if err != nil {
		return // the subjects have the findings
	}
	const firstLine = 100
	start, _ := d.Read(layout.SuiteVersionFile, firstLine) // comparing the file reports what goes wrong here
	if version := layout.UnknownSuiteVersion(start); version != "" {
		d.addUnknownCompiler(d.NameOf(layout.SuiteVersionFile), version)
		return
	}
	want, err := layout.Suite(set)
	if err != nil {
		d.addf(finding.PackNoEvidence, d.NameOf(layout.SuiteEvidenceDir), "the suite cannot be compiled again: %v", err)
		return
	}
	d.setOwnPagesAside(want)
	d.compare(want)
	if notes, found := d.bystander(layout.SuiteNotesFile); found {
		text, err := notes.ReadStart(limits.DocumentBytes)
		if d.Notes = layout.PlainLines(text); err != nil {
			d.findings.Adopt(input.Finding(notes.Name, err))
		}
	}
}

// setOwnPagesAside leaves out of the comparison the Markdown that no reader would take for a tool's page.
func (d *directory) setOwnPagesAside(want []layout.File) {
	const enough = 1 << 20
	wanted := map[string]bool{}
	for _, f := range want {
		wanted[f.Path] = true
	}
	d.Files = slices.DeleteFunc(d.Files, func(f input.File) bool {
		if wanted[f.Path] || f.Err != nil || strings.HasPrefix(f.Path, layout.SuiteEvidenceDir) {
			return false
		}
		text, err := f.ReadStart(enough)
		isOwn := err == nil && !layout.PassesForSuitePage(f.Path, text)
		if isOwn {
			d.Bystanders = append(d.Bystanders, f)
		}
		return isOwn
	})
}

func (d *directory) bystander(path string) (input.File, bool) {
	for _, f := range d.Bystanders {
		if f.Path == path && f.Err == nil {
			return f, true
		}
	}
	return input.File{}, false
}

// suiteSignatures takes from what `sign` printed the envelopes that are about the suite's evidence, and nothing else.
// So a file that an update has left behind vouches for nothing, and spoils nothing.
func (d *directory) suiteSignatures(evidence []*entry) (current []*entry, anyStale bool) {
	signed, found := d.bystander(layout.SuiteSignedFile)
	if !found {
		return nil, false
	}
	present, stream := map[string]bool{}, &file{File: signed, searched: true}
	for _, e := range evidence {
		present[e.ContentHash] = true
	}
	read([]*file{stream})
	for _, e := range stream.entries {
		switch {
		case e.envelope == nil || e.status() != Verified:
		case present[e.envelope.Signs]:
			current = append(current, e)
		default:
			anyStale = true
		}
	}
	return current, anyStale
}
