package pack

import (
	"bytes"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// renderers holds, for each compiler version, the function that renders the files which describe a whole curriculum.
// A version may add files of its own. Package compiler has the matching renderers for single skills.
var renderers = map[string]func(c *curriculum, f form, skills []compiled) []file{"1": pagesV1, "2": pagesV2}

// indexMarker starts the first line of an index page. The compiler version and a space follow it.
const indexMarker = "<!-- supervisor compiler "

// indexCompiler returns the version that an index page names, or the current one if it names none.
func indexCompiler(index []byte) string {
	rest, named := bytes.CutPrefix(index, []byte(indexMarker))
	if !named {
		return compiler.Current
	}
	version, _, _ := bytes.Cut(rest, []byte(" "))
	return string(version)
}

// A checkedSkill is a skill with the verdicts that verification gave it, so that rendering need not verify it again.
type checkedSkill struct {
	document
	verdict schemas.Verdict
	gates   []schemas.Gate
	review  compiler.Review
	// listing is set for a skill directory that is checked beside its curriculum, but not in a pack.
	listing *listing
	// version is the compiler of the skill's pack. It is empty for a skill that stands alone.
	version     string
	namedByHash bool
}

func loneSkill(s *verify.Subject) checkedSkill {
	return checkedSkill{document: verified(s.ContentHash, s.Document), verdict: s.Verdict, gates: s.Gates}
}

func listedSkill(s *verify.ListedSkill) checkedSkill {
	return checkedSkill{document: verified(s.ContentHash, s.Document), verdict: s.Verdict, gates: s.Gates}
}

func (s checkedSkill) compile(version string) (compiled, error) {
	parsed, err := s.value()
	if err != nil {
		return compiled{}, err
	}
	name, markdown, err := compiler.Render(version, compiler.Skill{
		Document: parsed, ContentHash: s.hash, Verdict: s.verdict, Gates: s.gates,
		Review: s.review, NamedByHash: s.namedByHash,
	})
	return compiled{name, markdown, s}, err
}

// recompile renders the skill as an existing SKILL.md says that it was. In a pack the file has no say,
// or one of an older version could stand in for it, without the dissent.
func (s checkedSkill) recompile(earlier []byte) (compiled, error) {
	version := compiler.NamedBy(earlier)
	if s.version == "" {
		s.namedByHash = compiler.IsNamedByHash(earlier, s.hash)
	} else if compiler.Check(version) == nil {
		version = s.version
	}
	return s.compile(version)
}

// A compiled skill is the content of one skill directory.
type compiled struct {
	name     string
	markdown []byte
	bundle   checkedSkill
}

func (s compiled) files(dir string) []file {
	return append([]file{
		{path: dir + skillFile, markdown: s.markdown, source: &s.bundle},
		{path: dir + bundleFile, documents: []document{s.bundle.document}},
	}, s.bundle.reviewFiles(dir)...)
}

// maxWorkers keeps a machine with many cores from holding many huge skills at once.
const maxWorkers = 4

// inParallel does work for each number below count, and returns the first error.
// Each worker takes many turns, since a new goroutine spends a while growing its stack.
func inParallel(count int, work func(n int) error) error {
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

// compileSkills renders skills in parallel. Of several that were taught for one cell, the first keeps the stable name.
// It refuses two that would still share a directory.
func compileSkills(version string, bundles []checkedSkill) ([]compiled, error) {
	skills := make([]compiled, len(bundles))
	err := inParallel(len(bundles), func(n int) (err error) {
		skills[n], err = bundles[n].compile(version)
		return err
	})
	if err != nil {
		return nil, err
	}
	owners := map[string]string{}
	for n, skill := range skills {
		if _, taken := owners[skill.name]; taken {
			skill.bundle.namedByHash = true
			if skill, err = skill.bundle.compile(version); err != nil {
				return nil, err
			}
			skills[n] = skill
		}
		if owner, taken := owners[skill.name]; taken {
			return nil, finding.Wrap(finding.RefusedAmbiguous, "",
				fmt.Errorf("the skills %s and %s would both be named %s", owner, skill.bundle.hash, skill.name))
		}
		owners[skill.name] = skill.bundle.hash
	}
	return skills, nil
}
