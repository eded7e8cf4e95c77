package layout

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
)

// A Skill is the content of one skill's directory.
type Skill struct {
	// Name is that of the directory.
	Name string
	// Page is its SKILL.md.
	Page []byte

	source      evidence.Skill
	version     string
	namedByHash bool
}

func (s Skill) render() (Skill, error) {
	document, err := s.source.Load()
	if err != nil {
		return s, err
	}
	if !compiler.ShowsReview(s.version) {
		s.source.Review = compiler.Review{}
	}
	s.Name, s.Page, err = compiler.Render(s.version, compiler.Skill{
		Document: document, ContentHash: s.source.Hash, Verdict: s.source.Verdict, Gates: s.source.Gates,
		Review: s.source.Review, NamedByHash: s.namedByHash,
	})
	return s, err
}

// SkillLike renders a lone skill with the compiler version and the kind of name that an earlier SKILL.md has.
// With no earlier page it uses the current version.
func SkillLike(source evidence.Skill, earlier []byte) (Skill, error) {
	return Skill{
		source: source, version: compiler.NamedBy(earlier), namedByHash: compiler.IsNamedByHash(earlier, source.Hash),
	}.render()
}

// Skills renders skills in parallel. Of several that were taught for one cell, the first keeps the stable name.
// It refuses two that would still share a directory.
func Skills(sources []evidence.Skill, version string) ([]Skill, error) {
	skills := make([]Skill, len(sources))
	err := InParallel(len(sources), func(n int) (err error) {
		skills[n], err = Skill{source: sources[n], version: version}.render()
		return err
	})
	if err != nil {
		return nil, err
	}
	owners := map[string]string{}
	for n := range skills {
		skill := &skills[n]
		if _, skill.namedByHash = owners[skill.Name]; skill.namedByHash {
			if *skill, err = skill.render(); err != nil {
				return nil, err
			}
		}
		if owner, taken := owners[skill.Name]; taken {
			return nil, finding.Wrap(finding.RefusedAmbiguous, "",
				fmt.Errorf("the skills %s and %s would both be named %s", owner, skill.source.Hash, skill.Name))
		}
		owners[skill.Name] = skill.source.Hash
	}
	return skills, nil
}

// Files returns the skill's files, with SKILL.md first. The dir is empty or ends in a slash.
func (s Skill) Files(dir string) []File {
	files := []File{
		{Path: dir + SkillFile, Bytes: s.Page, Skill: &s},
		{Path: dir + BundleFile, Documents: []*evidence.Document{s.source.Document}},
	}
	if !s.source.Review.IsEmpty() {
		v := s.source.Review.Document()
		review := evidence.Held(ReviewFile, v.Hash().String(), v)
		files = append(files, File{Path: dir + ReviewFile, Documents: []*evidence.Document{review}})
	}
	return files
}

// InParallel does work for each number below count, and returns the first error.
// Each worker takes many turns, since a new goroutine spends a while growing its stack.
func InParallel(count int, work func(n int) error) error {
	const maxWorkers = 4 // or a machine with many cores would hold many huge skills at once
	var workers errgroup.Group
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() error {
			for n := int(taken.Add(1)) - 1; n < count; n = int(taken.Add(1)) - 1 {
				if err := work(n); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}
