package verify

import (
	"cmp"
	"errors"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/schemas"
)

// checkAlone verifies a pack, guide or suite from its own evidence, and compares its files with what that compiles to.
func (d *directory) checkAlone(beside map[string][]*entry) []*entry {
	switch d.Form {
	case layout.Guide, layout.FirstGuide:
		return d.checkGuide(beside)
	case layout.TestSuite:
		return d.checkSuite(beside)
	}
	entries := readAlone(d.Name, d.documentFiles(), beside)
	subjects, home := subjectsOf(entries), d.NameOf(d.Form.EvidenceFile)
	var curriculum *Subject
	for _, s := range subjects {
		if s.Kind == schemas.KindCurriculum && s.File == home { // the last, since evidence comes before it
			curriculum = s
		}
	}
	switch {
	case curriculum == nil:
		d.addf(finding.PackNoEvidence, home, "it holds no curriculum, so the pack cannot be checked")
		return append(entries, d.asEntry()...)
	case !curriculum.status().IsHonest():
		curriculum.Notes = append(curriculum.Notes, "the pack's files were not compared with evidence that is unverifiable")
	default:
		want, err := layout.Curriculum(curriculum.asCurriculum(invariantPacks(subjects)), d.compilerVersion(), d.Form)
		if err != nil {
			d.addf(finding.PackNoEvidence, home, "the pack cannot be compiled again: %v", err)
		} else {
			d.compare(want)
		}
	}
	d.tell(curriculum)
	return entries
}

func readAlone(name string, files []*file, beside map[string][]*entry) []*entry {
	read(files)
	entries := entriesOf(files)
	audit([][]*entry{entries}, beside)
	return append(entries, unlessAnyArtifact(name, entries)...)
}

// compilerVersion returns the version that a pack's CURRICULUM.md names, which holds for all its files: or else a
// SKILL.md of an older version could stand in for one that shows dissent. If that cannot be read or is unknown, it
// returns the current one, and comparing the file then reports the fault.
func (d *directory) compilerVersion() string {
	const firstLine = 100
	start, _ := d.Read(layout.IndexFile, firstLine)
	if version := layout.IndexCompiler(start); compiler.Check(version) == nil {
		return version
	}
	return compiler.Current
}

// skillPage returns how the directory spells SKILL.md, since hosts accept skill.md too, and how that file starts.
// Comparing the file reports whatever goes wrong here.
func (d *directory) skillPage() (path string, start []byte) {
	if _, exact := d.File(layout.SkillFile); !exact {
		other, _ := d.Find(layout.IsSkillFile)
		path = other.Path
	}
	path = cmp.Or(path, layout.SkillFile)
	start, _ = d.Read(path, 1<<20)
	return path, start
}

// compareSkills compares each lone skill's directory with its bundle, and adds the findings to that skill's entry.
// A skill that a curriculum lists is no subject of its own, so its findings are returned in a new entry.
func compareSkills(dirs []*directory, entries []*entry) (added []*entry) {
	if len(dirs) == 0 {
		return nil
	}
	reviews := map[*evidence.Document]compiler.Review{}
	for _, s := range subjectsOf(entries) {
		for _, skill := range s.listedSkills() {
			reviews[skill.Document] = skill.Review
		}
	}
	_ = layout.InParallel(len(dirs), func(n int) error { // a failure becomes a finding, and no error
		dirs[n].compareSkill(reviews)
		return nil
	})
	for _, d := range dirs {
		subjects := subjectsOf(entriesOf(d.documentFiles()))
		for _, s := range subjects {
			d.tell(s)
		}
		if len(subjects) == 0 {
			added = append(added, d.asEntry()...)
		}
	}
	return added
}

// compareSkill is given what the curricula at hand say of their skills.
func (d *directory) compareSkill(reviews map[*evidence.Document]compiler.Review) {
	bundle := d.documents[layout.BundleFile]
	if bundle == nil {
		return // it is a link or cannot be listed, which is a finding already
	}
	e := bundle.entries[0]
	if e.Kind != schemas.KindSkill || !e.status().IsHonest() {
		d.addf(finding.PackNoEvidence, bundle.Name,
			"it holds no verifiable skill, so %s cannot be checked", layout.SkillFile)
		return
	}
	if e.skill.IsBug {
		d.addf(finding.PackNoEvidence, bundle.Name, "it is the evidence of a bug, which compiles to no %s", layout.SkillFile)
		return
	}
	source := e.asSkill()
	path, page := d.skillPage()
	if page != nil && compiler.ShowsReview(compiler.NamedBy(page)) {
		source.Review = d.readReview(e, reviews)
		d.Reviewed = !source.Review.IsEmpty()
	}
	if compiler.Check(compiler.NamedBy(page)) != nil {
		page = nil // comparing the file reports its unknown compiler
	}
	skill, err := layout.SkillLike(source, page)
	if err != nil {
		d.findings.Adopt(input.Finding(bundle.Name, err))
		return
	}
	want := skill.Files("")
	want[0].Path = path
	d.compare(want)
}

// readReview returns the review in a lone skill's directory, if it has one.
func (d *directory) readReview(skill *entry, reviews map[*evidence.Document]compiler.Review) (review compiler.Review) {
	f, found := d.File(layout.ReviewFile)
	if !found || f.Err != nil {
		return review
	}
	documents, err := f.FirstDocuments(1)
	if err == nil && len(documents) == 0 {
		err = errors.New("the file holds no document")
	} else if err == nil {
		review, err = compiler.ReadReview(documents[0], skill.ContentHash)
	}
	stated, isListed := reviews[skill.Document]
	if err == nil && isListed && !stated.Document().Equal(review.Document()) {
		err = errors.New("it is not what the curriculum says of this skill")
	}
	if err != nil {
		d.addf(finding.PackEdited, f.Name, "the review cannot be used: %v", err)
	}
	return review
}
