package pack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A comparison checks the files of a pack or skill directory against those that its evidence compiles to.
type comparison struct {
	*root
	findings finding.List
	// complete is set once every file has been compared.
	complete bool
	// installerAdded are the frontmatter keys in which an installer says where it got a skill.
	installerAdded []string
	// directory is what checkSignatures and checkGuide find out.
	directory verify.Directory
	rereader  rereader
	// bystanderNote is made once, since a file may hold many subjects.
	bystanderNote string
}

func (r *root) newComparison() *comparison {
	c := &comparison{
		root: r, findings: finding.List{File: r.name}, directory: verify.Directory{Path: r.name},
	}
	for _, f := range r.files {
		c.rereader.isSigned = c.rereader.isSigned || isSignatureFile(f.Path)
		if f.Err != nil {
			c.findings.Adopt(input.Finding(f.Name, f.Err))
		}
	}
	if len(r.bystanders) > 0 {
		c.bystanderNote = scrub.Message("not checked, since no agent is led to read them: " + r.bystanderNames())
	}
	return c
}

func (c *comparison) addf(code, file, format string, args ...any) {
	c.findings.Adopt(finding.Finding{Code: code, File: file, Message: scrub.Message(fmt.Sprintf(format, args...))})
}

// conclude adds the comparison's findings to a subject. If subject is nil and there are findings, it returns a new one.
func (c *comparison) conclude(subject *verify.Subject) (added []*verify.Subject) {
	if subject == nil {
		if c.findings.Len() == 0 {
			return nil
		}
		subject = &verify.Subject{Kind: verify.KindInput, File: c.name}
		added = append(added, subject)
	}
	for _, f := range c.findings.All() {
		subject.AddFindings(verify.Finding(f))
	}
	if c.directory.Signed || c.directory.Reviewed || c.directory.Guide != "" {
		subject.SetDirectory(&c.directory)
	}
	subject.Packed = true
	if c.directory.Reviewed {
		subject.Notes = append(subject.Notes, reviewNote)
	}
	if c.complete && c.findings.Len() == 0 {
		subject.Notes = append(subject.Notes,
			fmt.Sprintf("the %d files of %s are what its evidence compiles to", len(c.files), c.name))
	}
	if len(c.bystanders) > 0 {
		subject.Notes = append(subject.Notes, c.bystanderNote)
	}
	if keys := slices.Compact(slices.Sorted(slices.Values(c.installerAdded))); len(keys) > 0 {
		subject.Notes = append(subject.Notes,
			"an installer added "+strings.Join(keys, ", ")+", which no evidence or signature covers")
	}
	return added
}

func (r *root) checkPack() *verify.Report {
	if r.form == &guideForm {
		return r.checkGuide()
	}
	in := verify.Input{Name: r.name, Alone: true}
	for _, f := range r.files {
		if f.Err == nil && f.HoldsDocuments() && !strings.HasSuffix(f.Path, "/"+reviewFile) {
			in.Files = append(in.Files, toVerify(f, true))
		}
	}
	report, c, home := verify.Inputs(in), r.newComparison(), r.nameOf(r.form.curriculumFile)
	var subject *verify.Subject
	for _, s := range report.Subjects {
		if s.Kind == schemas.KindCurriculum && s.File == home { // the last, since evidence comes before it
			subject = s
		}
	}
	switch {
	case subject == nil:
		c.addf(finding.PackNoEvidence, home, "it holds no curriculum, so the pack cannot be checked")
	case !isHonest(subject.Status):
		subject.Notes = append(subject.Notes, "the pack's files were not compared with evidence that is unverifiable")
	default:
		if err := c.comparePack(subject, report); err != nil {
			c.addf(finding.PackNoEvidence, home, "the pack cannot be compiled again: %v", err)
		}
	}
	report.Add(c.conclude(subject)...)
	return report
}

func (c *comparison) comparePack(subject *verify.Subject, report *verify.Report) error {
	read, err := readCurriculum(subject, report, contracts{})
	if err != nil {
		return err
	}
	read.reread = c.rereader.bundles(c.files)
	want, err := read.layout(c.compilerVersion(), *c.form)
	if err == nil {
		c.compare(want)
	}
	return err
}

// compilerVersion returns the version that a pack's CURRICULUM.md names, which decides what files the pack has.
// If that cannot be read or is unknown, it returns the current one, and comparing the file then reports the fault.
func (r *root) compilerVersion() string {
	if index, found := r.file(indexFile); found && index.Err == nil {
		const firstLine = 100
		if start, err := readStart(index, firstLine); err == nil && renderers[indexCompiler(start)] != nil {
			return indexCompiler(start)
		}
	}
	return compiler.Current
}

// readStart returns at most limit bytes of a file.
func readStart(f input.File, limit int64) ([]byte, error) {
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	start := bytes.NewBuffer(make([]byte, 0, min(f.Size, limit)+bytes.MinRead))
	_, err = start.ReadFrom(io.LimitReader(content, limit))
	return start.Bytes(), err
}

// A skillPlace identifies one copy of a skill. The hash is not enough: copies may state different hashes.
type skillPlace struct{ file, hash string }

// checkedSkills returns the skills among the subjects, lone or listed, that are not unverifiable.
func checkedSkills(subjects []*verify.Subject) map[skillPlace]checkedSkill {
	checked := map[skillPlace]checkedSkill{}
	for _, s := range subjects {
		if s.Kind == schemas.KindSkill && isHonest(s.Status) {
			checked[skillPlace{s.File, s.ContentHash}] = loneSkill(s)
		}
		for _, listed := range s.Skills {
			skill := listedSkill(listed)
			skill.listing = &listing{s, listed}
			checked[skillPlace{listed.File, listed.ContentHash}] = skill
		}
	}
	return checked
}

// checkSkills compares each skill directory with its bundle, and adds the findings to that skill's subject.
// A skill that a curriculum lists has no subject of its own, so its findings are returned in a new one.
func checkSkills(roots []*root, subjects []*verify.Subject) (added []*verify.Subject) {
	if len(roots) == 0 {
		return nil
	}
	checked := checkedSkills(subjects)
	comparisons := make([]*comparison, len(roots))
	_ = inParallel(len(roots), func(n int) error { // a failure becomes a finding, and no error
		comparisons[n] = roots[n].newComparison()
		comparisons[n].compareSkill(checked)
		return nil
	})
	byFile := map[string][]*verify.Subject{}
	for _, s := range subjects {
		byFile[s.File] = append(byFile[s.File], s)
	}
	for _, c := range comparisons {
		bundle, _ := c.file(bundleFile)
		for _, subject := range byFile[bundle.Name] {
			c.conclude(subject)
		}
		if len(byFile[bundle.Name]) == 0 {
			added = append(added, c.conclude(nil)...)
		}
	}
	return added
}

func (c *comparison) compareSkill(checked map[skillPlace]checkedSkill) {
	bundle, _ := c.file(bundleFile)
	if bundle.Err != nil {
		return
	}
	skill, err := compileBundle(bundle, checked)
	if err != nil {
		c.addf(finding.PackNoEvidence, bundle.Name, "it holds no verifiable skill, so %s cannot be checked", skillFile)
		return
	}
	if c.adoptReview(&skill.bundle); c.directory.Reviewed {
		if skill, err = skill.bundle.compile(compiler.Current); err != nil {
			c.findings.Adopt(input.Finding(bundle.Name, err))
			return
		}
	}
	want := skill.files("")
	want[0].path = cmp.Or(c.skillPath(), skillFile)
	c.compare(want)
}

// compileBundle renders the first document of a bundle file. It verifies that document only if checked lacks it,
// as it does for a second copy of a listed skill, or for a skill of an ancestor.
func compileBundle(bundle input.File, checked map[skillPlace]checkedSkill) (compiled, error) {
	first, hashes, err := readDocuments(bundle, 1)
	if err != nil {
		return compiled{}, err
	}
	place := skillPlace{bundle.Name, hashes[0]}
	skill, found := checked[place]
	if !found {
		skill, found = checkedSkills(verify.Bytes(bundle.Name, first.Raw()).Subjects)[place]
	}
	if !found {
		return compiled{}, errors.New("the document is no verifiable skill")
	}
	skill.value = func() (jsondoc.Value, error) { return first, nil }
	return skill.compile(compiler.Current)
}

// compare adds a finding for each file of the root that was added, edited or removed.
func (c *comparison) compare(want []file) {
	signatures := c.checkSignatures(want)
	unseen := make(map[string]file, len(want))
	for _, f := range want {
		unseen[f.path] = f
	}
	for _, got := range c.files {
		f, wanted := unseen[got.Path]
		delete(unseen, got.Path)
		var err error
		switch {
		case got.Err != nil, signatures[got.Path]:
		case !wanted:
			c.addf(finding.PackAdded, got.Name, "the file was added: the evidence does not compile to it")
		case f.documents != nil:
			err = c.compareDocuments(got, f)
		default:
			err = c.compareMarkdown(got, f)
		}
		if err != nil {
			c.findings.Adopt(input.Finding(got.Name, err))
		}
	}
	for _, f := range want {
		if _, missing := unseen[f.path]; missing {
			c.addf(finding.PackMissing, c.nameOf(f.path), "the file is missing")
		}
	}
	c.complete = true
}

func (c *comparison) compareDocuments(got input.File, f file) error {
	if _, same := c.rereader.confirms(got, f); same {
		return nil
	}
	want := f.documents
	first, hashes, err := readDocuments(got, len(want)+1)
	if err != nil {
		return err
	}
	if f.whole {
		hashes[0] = first.Hash().String()
	}
	unseen := map[string]bool{}
	for _, d := range want {
		unseen[d.hash] = true
	}
	for n, hash := range hashes {
		if !unseen[hash] && len(hashes) > len(want) {
			c.addf(finding.PackAdded, got.Name, "document %d, %s, was added to the file", n+1, hash)
			return nil
		}
		delete(unseen, hash)
	}
	if n := slices.IndexFunc(want, func(d document) bool { return unseen[d.hash] }); n >= 0 {
		c.addf(finding.PackEdited, got.Name, "the file should hold the document %s, and does not", want[n].hash)
	}
	return nil
}

func (c *comparison) compareMarkdown(got input.File, f file) error {
	// Reading this much shows any difference, and leaves room for other line ends or another compiler's output.
	limit := 2*len(f.markdown) + 1<<20
	text, err := readStart(got, int64(limit))
	if err != nil || bytes.Equal(text, f.markdown) {
		return err
	}
	want := f.markdown
	if f.source != nil {
		skill, err := f.source.recompile(text)
		if errors.Is(err, compiler.ErrUnknown) {
			c.addf(finding.PackCompiler, got.Name, "it names the %v; a later release of supervisor may know it", err)
			return nil
		} else if err != nil {
			return err
		}
		want = skill.markdown
	} else if version := indexCompiler(text); renderers[version] == nil {
		c.addf(finding.PackCompiler, got.Name,
			"it names the unknown compiler version %.20q; a later release of supervisor may know it", version)
		return nil
	}
	changed, installerAdded := findEdit(string(text), string(want))
	if changed == nil && len(text) == limit {
		changed = &edit{message: "the file was edited: it is far longer than what the evidence compiles to"}
	}
	if changed != nil {
		c.findings.Adopt(
			finding.Finding{Code: finding.PackEdited, File: got.Name, Line: changed.line, Message: changed.message})
	}
	c.installerAdded = append(c.installerAdded, installerAdded...)
	return nil
}
