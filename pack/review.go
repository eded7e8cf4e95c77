package pack

import (
	"errors"
	"path"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// reviewFile holds what a SKILL.md takes from its curriculum. Only a skill that has something to show has one.
const reviewFile = "references/review.json"

const reviewNote = "its " + reviewFile + " is what its curriculum said of it, which only its pack can confirm"

// installableSkills returns the skills that get a directory, each with its review.
func (c *curriculum) installableSkills(version string) (skills []checkedSkill, err error) {
	v, err := c.document.value()
	if err != nil {
		return nil, err
	}
	dissent := compiler.SeriousDissent(v)
	for _, listed := range c.Skills {
		if !isInstallable(listed) {
			continue
		}
		skill := listedSkill(listed)
		skill.version = version
		if c.reread != nil {
			skill.document = c.reread(listed)
		}
		if compiler.ShowsReview(version) {
			skill.review = reviewOf(listed, dissent)
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

func reviewOf(listed *verify.ListedSkill, dissent map[string][]compiler.Objection) compiler.Review {
	return compiler.Review{
		Skill: listed.ContentHash, Dissent: dissent[listed.ContentHash],
		GoalMet: slices.ContainsFunc(listed.CharterGates, func(g schemas.Gate) bool {
			return g.ID == scenario.Gate && g.Verdict == schemas.Pass
		}),
	}
}

// A listing is a skill's place in a curriculum.
type listing struct {
	curriculum *verify.Subject
	skill      *verify.ListedSkill
}

func (l *listing) confirm(review compiler.Review) error {
	v, err := jsondoc.ParseFrom(l.curriculum.Document)
	if err == nil && !reviewOf(l.skill, compiler.SeriousDissent(v)).Document().Equal(review.Document()) {
		return errors.New("it is not what the curriculum says of this skill")
	}
	return err
}

func (s checkedSkill) reviewFiles(dir string) []file {
	if s.review.IsEmpty() {
		return nil
	}
	v := s.review.Document()
	read := func() (jsondoc.Value, error) { return v, nil }
	return []file{{path: dir + reviewFile, whole: true, documents: []document{{v.ContentHash().String(), read}}}}
}

// adoptReview gives a skill that stands alone the review in its directory, if its SKILL.md can show one.
func (c *comparison) adoptReview(skill *checkedSkill) {
	review, found := c.file(reviewFile)
	page, hasPage := c.find(isSkillFile)
	if !found || review.Err != nil || !hasPage || page.Err != nil {
		return
	}
	const frontmatterLimit = 64 << 10
	if start, err := readStart(page, frontmatterLimit); err != nil || !compiler.ShowsReview(compiler.NamedBy(start)) {
		return
	}
	v, _, err := readDocuments(review, 1)
	if err == nil {
		skill.review, err = compiler.ReadReview(v, skill.hash)
	}
	if err == nil && skill.listing != nil {
		err = skill.listing.confirm(skill.review)
	}
	if err != nil {
		c.addf(finding.PackEdited, review.Name, "the review cannot be used: %v", err)
	}
	c.directory.Reviewed = !skill.review.IsEmpty()
}

// nameWarnings returns a note for each skill among the files whose name a host refuses.
func nameWarnings(files []file) (notes []string) {
	for _, f := range files {
		if f.source != nil {
			if warning := spelling.NameWarning(path.Base(path.Dir(f.path))); warning != "" {
				notes = append(notes, warning)
			}
		}
	}
	return notes
}
