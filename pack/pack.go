// Package pack writes verified skills in a form that agents can install.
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
//	NAME/evidence/                            runs.jsonl, outline.json and notes.md, which they are printed from
//
// Every file follows from the JSON, so a pack needs no manifest: [verify.Paths] checks it by compiling it again.
//
// [Compile], [CompileGuide] and [WriteSkills] build on a report, and verify nothing again. They refuse, with a
// [verify.RefusalError], a report that is worse than [verify.Failed] or was decoded from JSON, and results that may be
// the user's own data unless they are given [PublishOwnData].
package pack

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/slug"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/verify"
)

// Verify is [verify.Paths].
func Verify(stdin io.Reader, paths ...string) *verify.Report { return verify.Paths(stdin, paths...) }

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
	curriculum *evidence.Curriculum
	guide      *guideSource
	files      []layout.File
	isSigned   bool
}

// Compile lays out the one curriculum of a report.
func Compile(report *verify.Report, options ...Option) (*Pack, error) {
	set, err := report.Evidence()
	if err != nil {
		return nil, err
	}
	return compile(report, set, layout.Nested, chosen(options))
}

func compile(report *verify.Report, set *evidence.Set, form layout.Form, terms terms) (*Pack, error) {
	c, err := onlyCurriculum(report, set)
	if err != nil {
		return nil, err
	}
	if err := layout.RequireInvariants(c); err != nil && form == layout.Nested {
		return nil, err
	}
	files, err := layout.Curriculum(c, compiler.Current, form)
	if err != nil {
		return nil, err
	}
	p := &Pack{Name: packName(c), LeftOut: leftOut(report, files...), curriculum: c, isSigned: terms.key != nil}
	for _, f := range files {
		if warning := spelling.NameWarning(path.Base(path.Dir(f.Path))); f.Skill != nil && warning != "" {
			p.Notes = append(p.Notes, warning)
		}
	}
	if len(c.Installable()) == 0 {
		p.Notes = append(p.Notes, "no skill both passes and covers its cell, so the pack has nothing to install")
	}
	if len(c.Counterexamples) > 0 {
		p.Notes = append(p.Notes, "the claim is falsified, and the pack says so")
	}
	if err := terms.allow(set, files...); err != nil {
		return nil, err
	}
	if p.files, err = layout.Signed(files, terms.key); err != nil {
		return nil, err
	}
	return p, nil
}

func onlyCurriculum(report *verify.Report, set *evidence.Set) (*evidence.Curriculum, error) {
	place := func(c *evidence.Curriculum) string {
		n := slices.IndexFunc(report.Subjects, func(s *verify.Subject) bool { return s.ContentHash == c.Hash })
		return fmt.Sprintf("%s:%d", c.File, report.Subjects[n].Line)
	}
	switch all := set.Curricula; len(all) {
	case 0:
		return nil, finding.Refusef(finding.Empty, set.File,
			"there is no curriculum to pack; for skills alone, use `supervisor compile-skillmd -o DIR`")
	case 1:
		return all[0], nil
	default:
		return nil, finding.Wrap(finding.RefusedAmbiguous, all[1].File, fmt.Errorf(
			"the input holds %d different curricula, the first two at %s and %s; pass one at a time",
			len(all), place(all[0]), place(all[1])))
	}
}

// leftOut returns the subjects that none of the files holds.
func leftOut(report *verify.Report, files ...layout.File) []*verify.Subject {
	held := map[string]bool{}
	for _, f := range files {
		for _, d := range f.Documents {
			held[d.Hash] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(report.Subjects), func(s *verify.Subject) bool { return held[s.ContentHash] })
}

func packName(c *evidence.Curriculum) string {
	const longest = 64
	if c.Server == nil {
		return cmp.Or(slug.From(c.Charter.CharterID, longest), "skill-pack")
	}
	name := cmp.Or(slug.From(c.Server.ID, longest), "mcp") + "-skill-pack"
	var parts []string
	for part := range strings.SplitSeq(strings.TrimPrefix(c.Server.Version, "v"), ".") {
		if part = slug.From(part, longest); part != "" {
			parts = append(parts, part)
		}
	}
	if version := strings.Join(parts, "."); version != "" {
		name += "-v" + strings.TrimRight(version[:min(len(version), longest/2)], ".-")
	}
	return name
}
