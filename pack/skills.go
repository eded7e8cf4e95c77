package pack

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/verify"
)

// WriteSkills writes a directory in dir for each skill of a report. It returns their paths, and the subjects that it
// left out. If ctx ends first, it removes the directory that it is writing.
//
// If the report has a curriculum, the skills are those that a pack would install, CURRICULUM.md
// and curriculum.jsonl stand beside them, and dir is written as a whole, like a pack.
// Otherwise dir may hold anything else, and each skill's directory is written as a whole.
func WriteSkills(
	ctx context.Context, report *verify.Report, dir string, options ...Option,
) (paths []string, omitted []*verify.Subject, err error) {
	set, err := report.Evidence()
	if err != nil {
		return nil, nil, err
	}
	if len(set.Curricula) == 0 {
		paths, all, err := writeLoneSkills(ctx, set, dir, chosen(options))
		if err != nil {
			return paths, nil, err
		}
		return paths, leftOut(report, all...), nil
	}
	p, err := compile(report, set, layout.Flat, chosen(options))
	if err != nil {
		return nil, nil, err
	}
	dir = filepath.Clean(dir)
	old, err := previous(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("%w\nA curriculum's skills need a directory of their own", err)
	}
	if err := p.writeOver(ctx, old, dir); err != nil {
		return nil, nil, err
	}
	for _, f := range p.files {
		if f.Skill != nil {
			paths = append(paths, filepath.Join(dir, f.Skill.Name))
		}
	}
	return paths, p.LeftOut, nil
}

func writeLoneSkills(
	ctx context.Context, set *evidence.Set, dir string, terms terms,
) (paths []string, all []layout.File, err error) {
	seen := map[string]bool{}
	distinct := slices.DeleteFunc(slices.Clone(set.Skills), func(s evidence.Skill) (isCopy bool) {
		isCopy, seen[s.Hash] = seen[s.Hash], true
		return isCopy
	})
	if len(distinct) == 0 {
		return nil, nil, finding.Refusef(finding.Empty, set.File, "there is no skill to compile")
	}
	skills, err := layout.Skills(distinct, compiler.Current)
	if err != nil {
		return nil, nil, err
	}
	for _, skill := range skills {
		all = append(all, skill.Files("")...)
	}
	if err := terms.allow(set, all...); err != nil {
		return nil, nil, err
	}
	for _, skill := range skills {
		path := filepath.Join(dir, skill.Name)
		if old, err := previous(path); err != nil {
			return nil, nil, err
		} else if old != nil && (len(old.Curricula) > 0 || old.Guide != "") {
			return nil, nil, willNotReplace(path, "it is a pack or a guide; write to another directory")
		}
	}
	for _, skill := range skills {
		files, err := layout.Signed(skill.Files(""), terms.key)
		if err == nil {
			err = writeDir(ctx, filepath.Join(dir, skill.Name), files)
		}
		if err != nil {
			return paths, nil, err
		}
		paths = append(paths, filepath.Join(dir, skill.Name))
	}
	return paths, all, nil
}
