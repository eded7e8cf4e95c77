package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/skillmd"
	"github.com/supervisor/supervisor/verify"
)

// A comparison holds a root against the files that its evidence compiles to.
type comparison struct {
	*root
	findings finding.List
	// complete is set once every file has been compared.
	complete bool
}

func (r *root) newComparison() *comparison {
	c := &comparison{root: r, findings: finding.List{File: r.name}}
	for _, f := range r.files {
		if f.Err != nil {
			c.findings.Adopt(input.Finding(f.Name, f.Err))
		}
	}
	return c
}

func (c *comparison) addf(code, file, format string, args ...any) {
	c.findings.Adopt(finding.Finding{Code: code, File: file, Message: redact.Message(fmt.Sprintf(format, args...))})
}

// conclude gives the outcome to the subject that the root is about. With none, it returns a new one if there are findings.
func (c *comparison) conclude(subject *verify.Subject) (added []*verify.Subject) {
	if subject == nil {
		if c.findings.Len() == 0 {
			return nil
		}
		subject = &verify.Subject{Kind: verify.KindInput, File: c.name}
		added = append(added, subject)
	}
	subject.AddFindings(c.findings.All()...)
	if c.complete && c.findings.Len() == 0 {
		subject.Notes = append(subject.Notes, fmt.Sprintf("the %d files of %s are what its evidence compiles to", len(c.files), c.name))
	}
	return added
}

func (r *root) checkPack() *verify.Report {
	in := verify.Input{Name: r.name, Alone: true}
	for _, f := range r.files {
		if f.Err == nil && f.HoldsDocuments() {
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
	read, err := readCurriculum(subject, report)
	if err != nil {
		return err
	}
	want, err := read.layout(*c.form)
	if err == nil {
		c.compare(want)
	}
	return err
}

// checkSkills compares skill directories. One whose skill is no subject of its own, because a curriculum lists it, may add a subject.
func checkSkills(roots []*root, subjects []*verify.Subject) (added []*verify.Subject) {
	if len(roots) == 0 {
		return nil
	}
	comparisons, workers := make([]*comparison, len(roots)), newWorkers()
	for n, r := range roots {
		workers.Go(func() error {
			comparisons[n] = r.newComparison()
			comparisons[n].compareSkill()
			return nil
		})
	}
	_ = workers.Wait() // failures are findings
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

func (c *comparison) compareSkill() {
	bundle, _ := c.file(bundleFile)
	if bundle.Err != nil {
		return
	}
	first, hashes, err := readDocuments(bundle, 1)
	var markdown []byte
	if err == nil {
		_, markdown, err = skillmd.Compile(first)
	}
	if err != nil {
		c.addf(finding.PackNoEvidence, bundle.Name, "it holds no verifiable skill, so %s cannot be checked", skillFile)
		return
	}
	want := compiled{markdown: markdown, bundle: document{hashes[0], func() ([]byte, error) { return first, nil }}}.files("")
	if _, exact := c.file(skillFile); !exact {
		if other, found := c.find(isSkillFile); found {
			want[0].path = other.Path // hosts accept skill.md too
		}
	}
	c.compare(want)
}

func (c *comparison) compare(want []file) {
	unseen := make(map[string]file, len(want))
	for _, f := range want {
		unseen[f.path] = f
	}
	for _, got := range c.files {
		f, wanted := unseen[got.Path]
		delete(unseen, got.Path)
		var err error
		switch {
		case got.Err != nil:
		case !wanted:
			c.addf(finding.PackAdded, got.Name, "the file was added: the evidence does not compile to it")
		case f.documents != nil:
			err = c.compareDocuments(got, f.documents)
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

// readDocuments returns a file's first document, and the content hashes of at most limit. It fails if there is none.
func readDocuments(f input.File, limit int) (first []byte, hashes []string, err error) {
	content, err := f.Open()
	if err != nil {
		return nil, nil, err
	}
	defer content.Close()
	var parser jsondoc.Parser
	for reader := docfile.NewReader(f.Name, content, f.Size); len(hashes) < limit; {
		doc, err := reader.Next(&parser)
		switch {
		case err == io.EOF && first == nil:
			return nil, nil, &docfile.Error{File: f.Name, Cause: "it holds no document"}
		case err == io.EOF:
			return first, hashes, nil
		case err != nil:
			return nil, nil, err
		case first == nil:
			first = doc.Raw()
		}
		hashes = append(hashes, doc.ContentHash().String())
	}
	return first, hashes, nil
}

func (c *comparison) compareDocuments(got input.File, want []document) error {
	_, hashes, err := readDocuments(got, len(want)+1)
	if err != nil {
		return err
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
	content, err := got.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	// This much shows any difference, and leaves room for other line ends or another compiler.
	text, err := io.ReadAll(io.LimitReader(content, 2*int64(len(f.markdown))+1<<20))
	if err != nil || bytes.Equal(text, f.markdown) {
		return err
	}
	want := f.markdown
	if f.source != nil {
		bundle, err := f.source.read()
		if err != nil {
			return err
		}
		if _, want, err = skillmd.Recompile(bundle, text); errors.Is(err, skillmd.ErrUnknownCompiler) {
			c.addf(finding.PackCompiler, got.Name, "it names the %v; a later release of supervisor may know it", err)
			return nil
		} else if err != nil {
			return err
		}
	} else if version := indexCompiler(text); version != indexVersion {
		c.addf(finding.PackCompiler, got.Name, "it names the unknown compiler version %.20q; a later release of supervisor may know it", version)
		return nil
	}
	if !bytes.Equal(text, want) {
		line, message := describeEdit(string(text), string(want))
		c.findings.Adopt(finding.Finding{Code: finding.PackEdited, File: got.Name, Line: line, Message: message})
	}
	return nil
}

// describeEdit quotes neither text, since an edit may hold anything.
func describeEdit(got, want string) (line int, message string) {
	got, hadMark := strings.CutPrefix(got, "\ufeff")
	unix := strings.ReplaceAll(got, "\r\n", "\n")
	switch {
	case unix == want && got != want && hadMark:
		return 0, "the file differs only by a byte-order mark and CRLF line ends; save it as plain UTF-8 with LF"
	case unix == want && got != want:
		return 0, "the file differs only by its CRLF line ends; if git converted them, put `* -text` in the repository's .gitattributes"
	case unix == want:
		return 0, "the file differs only by a byte-order mark, which some skill hosts refuse; save it as plain UTF-8"
	}
	same := 0
	for same < min(len(unix), len(want)) && unix[same] == want[same] {
		same++
	}
	return 1 + strings.Count(unix[:same], "\n"), "the file was edited: from this line on, it is not what the evidence compiles to"
}
