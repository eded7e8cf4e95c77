package verify

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/signature"
)

// A directory is a pack, guide, suite or lone skill, in which every file must be what the evidence compiles to.
type directory struct {
	*input.Root
	Directory
	// documents are its files of evidence, by path.
	documents map[string]*file
	findings  finding.List
	// compared is set once every file has been.
	compared bool
	// installerAdded are the frontmatter keys in which an installer says where it got a skill.
	installerAdded []string
}

func newDirectory(root *input.Root) *directory {
	d := &directory{
		Root: root, Directory: Directory{Path: root.Name}, documents: map[string]*file{},
		findings: finding.List{File: root.Name},
	}
	isPack := root.Form == layout.Nested || root.Form == layout.Flat || root.Form == layout.TestSuite
	for _, f := range root.Files {
		switch {
		case f.Err != nil:
			d.findings.Adopt(input.Finding(f.Name, f.Err))
		case isPack && f.HoldsDocuments() && !isReview(f.Path), root.Form == layout.LoneSkill && f.Path == layout.BundleFile:
			d.documents[f.Path] = &file{File: f, searched: isPack}
		}
	}
	return d
}

func isReview(path string) bool { return strings.HasSuffix("/"+path, "/"+layout.ReviewFile) }

func (d *directory) documentFiles() (files []*file) {
	for _, f := range d.Files {
		if held := d.documents[f.Path]; held != nil {
			files = append(files, held)
		}
	}
	return files
}

func (d *directory) addf(code, file, format string, args ...any) {
	d.findings.Adopt(Finding{Code: code, File: file, Message: scrub.Messagef(format, args...)})
}

func (d *directory) addUnknownCompiler(file, version string) {
	d.addf(finding.PackCompiler, file,
		"it names the unknown compiler version %.20q; a later release of supervisor may know it", version)
}

// asEntry returns an entry for the findings, if there are any, of a directory that has no subject to carry them.
func (d *directory) asEntry() []*entry {
	if d.findings.Len() == 0 {
		return nil
	}
	e := &entry{Subject: Subject{Kind: KindInput, File: d.Name}}
	d.tell(&e.Subject)
	return []*entry{e}
}

// tell adds the outcome of the comparison to a subject that was found in the directory.
func (d *directory) tell(s *Subject) {
	s.add(&d.findings)
	if s.published = true; d.Signed || d.Reviewed || d.Guide != "" {
		s.setDirectory(&d.Directory)
	}
	if d.Reviewed {
		s.Notes = append(s.Notes,
			"its "+layout.ReviewFile+" is what its curriculum said of it, which only its pack can confirm")
	}
	if len(d.Bystanders) > 0 {
		s.Notes = append(s.Notes, scrub.Message("not checked, since no agent is led to read them: "+d.BystanderNames()))
	}
	if keys := slices.Compact(slices.Sorted(slices.Values(d.installerAdded))); len(keys) > 0 {
		s.Notes = append(s.Notes, "an installer added "+strings.Join(keys, ", ")+", which no evidence or signature covers")
	}
}

// compare adds a finding for each file that was added, edited or removed.
func (d *directory) compare(want []layout.File) {
	signatures := d.checkSignatures(want)
	unseen := make(map[string]layout.File, len(want))
	for _, f := range want {
		unseen[f.Path] = f
	}
	for _, got := range d.Files {
		f, wanted := unseen[got.Path]
		delete(unseen, got.Path)
		var err error
		switch {
		case got.Err != nil, signatures[got.Path]:
		case !wanted:
			d.addf(finding.PackAdded, got.Name, "the file was added: the evidence does not compile to it")
		case f.Documents == nil:
			err = d.compareText(got, f)
		case isReview(got.Path):
			err = d.compareReview(got, f)
		default:
			d.compareEvidence(d.documents[got.Path], f.Documents)
		}
		if err != nil {
			d.findings.Adopt(input.Finding(got.Name, err))
		}
	}
	for _, f := range want {
		if _, missing := unseen[f.Path]; missing {
			d.addf(finding.PackMissing, d.NameOf(f.Path), "the file is missing")
		}
	}
	d.compared = true
}

// compareReview compares the whole document. It is no artifact, so it may have nothing that a content hash leaves out.
func (d *directory) compareReview(got input.File, want layout.File) error {
	documents, err := got.FirstDocuments(2)
	if err != nil {
		return err
	}
	var hashes []string
	for _, v := range documents {
		hashes = append(hashes, v.Hash().String())
	}
	d.compareHashes(got.Name, hashes, want.Documents)
	return nil
}

// compareEvidence goes by what was read and verified, and does not read the file again.
func (d *directory) compareEvidence(got *file, want []*evidence.Document) {
	var hashes []string
	for _, e := range got.entries {
		if e.hash == "" {
			d.findings.Adopt(e.Findings[0])
			return
		}
		hashes = append(hashes, e.hash)
	}
	d.compareHashes(got.Name, hashes, want)
}

func (d *directory) compareHashes(name string, hashes []string, want []*evidence.Document) {
	unseen := map[string]bool{}
	for _, document := range want {
		unseen[document.Hash] = true
	}
	for n, hash := range hashes {
		if !unseen[hash] && len(hashes) > len(want) {
			d.addf(finding.PackAdded, name, "document %d, %s, was added to the file", n+1, hash)
			return
		}
		delete(unseen, hash)
	}
	if n := slices.IndexFunc(want, func(document *evidence.Document) bool { return unseen[document.Hash] }); n >= 0 {
		d.addf(finding.PackEdited, name, "the file should hold the document %s, and does not", want[n].Hash)
	}
}

func (d *directory) compareText(got input.File, want layout.File) error {
	// Reading this much shows any difference, and leaves room for other line ends.
	limit := 2*len(want.Bytes) + 1<<20
	text, err := got.ReadStart(int64(limit))
	if err != nil || bytes.Equal(text, want.Bytes) {
		return err
	}
	version := layout.IndexCompiler(text)
	if want.Skill != nil {
		version = compiler.NamedBy(text)
	}
	if compiler.Check(version) != nil {
		d.addUnknownCompiler(got.Name, version)
		return nil //nolint:nilerr // it has become a finding
	}
	changed, installerAdded := findEdit(string(text), string(want.Bytes))
	if changed == nil && len(text) == limit {
		changed = &edit{message: "the file was edited: it is far longer than what the evidence compiles to"}
	}
	if changed != nil {
		d.findings.Adopt(
			Finding{Code: finding.PackEdited, File: got.Name, Line: changed.line, Message: changed.message})
	}
	d.installerAdded = append(d.installerAdded, installerAdded...)
	return nil
}

// checkSignatures checks the signature files against the files that the directory should have, and returns their
// paths. It hashes those files as they were written, so what an installer or git changed in them does not matter.
func (d *directory) checkSignatures(want []layout.File) (checked map[string]bool) {
	found := make(map[string]input.File, len(d.Files))
	for _, f := range d.Files {
		found[f.Path] = f
	}
	places := slices.DeleteFunc(layout.SignatureFiles(want),
		func(s layout.SignatureFile) bool { return found[s.Path()].Open == nil })
	if len(places) == 0 {
		return nil
	}
	asWritten := slices.Clone(want)
	for n, f := range asWritten {
		if dir, name := path.Split(f.Path); layout.IsSkillFile(name) {
			asWritten[n].Path = dir + layout.SkillFile
		}
	}
	digests, err := layout.NewDigests(places, asWritten)
	if err != nil {
		d.findings.Adopt(input.Finding(d.Name, err))
		return nil
	}
	const largest = 1 << 20
	checked = map[string]bool{}
	for _, place := range places {
		got := found[place.Path()]
		checked[got.Path] = true
		text, err := got.ReadStart(largest)
		if err != nil {
			d.findings.Adopt(input.Finding(got.Name, err))
			continue
		}
		envelope, err := place.Format.Check(text, digests[place.Dir])
		switch {
		case errors.Is(err, signature.ErrOtherFiles):
			d.addf(finding.PackEdited, got.Name, "%v", err)
		case err != nil || len(text) == largest:
			d.addf(finding.SignatureMalformed, got.Name, "%v", signature.ErrMalformed)
		case place.Dir == "":
			d.Signed, d.envelopes = true, append(d.envelopes, envelope)
		}
		digests.Add(got.Path, append(bytes.TrimRight(text, "\r\n"), '\n'))
	}
	return checked
}
