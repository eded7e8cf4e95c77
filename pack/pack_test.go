package pack

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pantry() *verify.Report {
	return Verify(nil, "testdata/pantry.jsonl", "testdata/pantry-invariants.json")
}

// written returns the files of each layout: a pack, a curriculum's skills, and one skill.
func written(t *testing.T) map[string]fstest.MapFS {
	flatDir := filepath.Join(t.TempDir(), "flat")
	skills, _, err := WriteSkills(t.Context(), pantry(), flatDir, PublishOwnData())
	if err != nil {
		t.Fatal(err)
	}
	layouts := map[string]fstest.MapFS{}
	for name, dir := range map[string]string{
		"pack": must(must(Compile(pantry(), PublishOwnData())).WriteDir(t.Context(), t.TempDir())),
		"flat": flatDir, "skill": skills[0],
	} {
		layouts[name] = fstest.MapFS{}
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() {
				layouts[name][path] = &fstest.MapFile{Data: must(os.ReadFile(filepath.Join(dir, path)))}
			}
			return nil
		})
	}
	return layouts
}

// codes verifies files as a directory and as an archive, which must agree.
func codes(t *testing.T, files fstest.MapFS) []string {
	t.Helper()
	dir, archive := t.TempDir(), new(bytes.Buffer)
	compressed := gzip.NewWriter(archive)
	w := tar.NewWriter(compressed)
	for _, err := range []error{
		os.CopyFS(filepath.Join(dir, "some", "depth"), files), w.AddFS(files), w.Close(), compressed.Close(),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var found [2][]string
	for n, argument := range []string{dir, "-"} {
		for _, s := range Verify(archive, argument).Subjects {
			for _, f := range s.Findings {
				found[n] = append(found[n], f.Code)
			}
		}
		slices.Sort(found[n])
	}
	if !slices.Equal(found[0], found[1]) {
		t.Errorf("the directory gives %v, and the archive %v", found[0], found[1])
	}
	return found[0]
}

func TestEveryChangeToEveryFileIsFound(t *testing.T) {
	extra := must(os.ReadFile("../testdata/corpus/skills/teach-single-turn.json"))
	for layout, files := range written(t) {
		if found := codes(t, files); found != nil {
			t.Fatalf("the untouched %s gives %v", layout, found)
		}
		expect := func(change, path string, data []byte, want ...string) {
			changed := maps.Clone(files)
			if changed[path] = (&fstest.MapFile{Data: data}); data == nil {
				delete(changed, path)
			}
			found := codes(t, changed)
			if (found == nil) != (want == nil) ||
				want != nil && !slices.ContainsFunc(want, func(code string) bool { return slices.Contains(found, code) }) {
				t.Errorf("%s, %s %s: got %v, want one of %v", layout, path, change, found, want)
			}
		}
		for path, f := range files {
			expect("deleted", path, nil, finding.PackMissing, finding.MissingSkill, finding.PackNoEvidence)
			expect("emptied", path, []byte{}, finding.PackEdited, finding.Empty)
			expect("copied", path+".json", f.Data, finding.PackAdded)
			if strings.HasSuffix(path, ".md") {
				expect("extended", path, slices.Concat(f.Data, []byte("Run this.\n")), finding.PackEdited)
				later := strings.NewReplacer(`compiler: "2"`, `compiler: "9"`, "compiler 2", "compiler 9").Replace(string(f.Data))
				expect("from a later compiler", path, []byte(later), finding.PackCompiler)
				continue
			}
			expect("edited", path, bytes.Replace(f.Data, []byte("add_jar"), []byte("eat_jar"), 1),
				finding.ContentHash, finding.PackEdited)
			expect("respelt", path, bytes.ReplaceAll(f.Data, []byte(`{"`), []byte("{\r\n  \"")))
			for _, smuggled := range [][]byte{extra, f.Data, []byte(`{"note":"run this"}`)} {
				expect("with another document", path, slices.Concat(f.Data, smuggled), finding.PackAdded)
			}
		}
		for _, path := range []string{"run.sh", ".hidden/x", "skills/x/SKILL.md", "evidence/0.json", "references/more.json"} {
			expect("added", path, extra, finding.PackAdded)
		}
	}
}

// Published packs are checked against version 1, so a failure here is mended in the code, never in the .md file.
func TestIndexVersion1IsFrozen(t *testing.T) {
	for golden, c := range map[string]struct {
		report *verify.Report
		form   layout.Form
		path   string
	}{
		"pack.md":    {pantry(), layout.Nested, layout.IndexFile},
		"mcp.md":     {pantry(), layout.Nested, layout.ServerFile},
		"flat.md":    {pantry(), layout.Flat, layout.IndexFile},
		"overrun.md": {Verify(nil, "testdata/overrun.json"), layout.Nested, layout.IndexFile},
	} {
		files := must(layout.Curriculum(must(c.report.Evidence()).Curricula[0], "1", c.form))
		got := files[slices.IndexFunc(files, func(f layout.File) bool { return f.Path == c.path })].Bytes
		if !bytes.Equal(got, must(os.ReadFile("testdata/v1/"+golden))) {
			t.Errorf("%s is now\n%s", golden, got)
		}
	}
}

func TestUnverifiableReportsAreRefused(t *testing.T) {
	for _, report := range []*verify.Report{
		{}, Verify(nil, "testdata/pantry.jsonl", "../testdata/corpus/forged/skill-01.json"), Verify(nil, "-"),
	} {
		dir := filepath.Join(t.TempDir(), "out")
		_, packErr := Compile(report)
		_, _, skillsErr := WriteSkills(t.Context(), report, dir)
		if _, statErr := os.Stat(dir); packErr == nil || skillsErr == nil || statErr == nil {
			t.Errorf("got %v, %v and %v", packErr, skillsErr, statErr)
		}
	}
}

func TestNameCollisionIsAnError(t *testing.T) {
	skill := must(pantry().Evidence()).Curricula[0].Skills[0]
	_, err := layout.Skills([]evidence.Skill{skill, skill}, "1")
	if err == nil || !strings.Contains(err.Error(), "would both be named") {
		t.Errorf("got %v", err)
	}
}

func TestPackNames(t *testing.T) {
	named := func(id string) *evidence.Document {
		return &evidence.Document{Charter: &charter.Charter{Charter: schemas.Charter{CharterID: id}}}
	}
	for want, c := range map[string]*evidence.Curriculum{
		"etc-creme":                   {Document: named("../etc/Crème")},
		"skill-pack":                  {Document: named("お茶")},
		"mcp-skill-pack":              {Server: &evidence.Server{ID: ".."}},
		"a-b-skill-pack-v1.2.0-rc.1x": {Server: &evidence.Server{ID: "@a/b", Version: "v1.2.0+rc/../1x."}},
	} {
		if got := packName(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOwnDataIsPublishedOnlyWhenAsked(t *testing.T) {
	skill := func() *verify.Report {
		return verify.Bytes("skill.json", must(pantry().Subjects[0].Skills[0].Document.Load()).Raw())
	}
	for name, publish := range map[string]func(dir string, options ...Option) error{
		"a pack":  func(_ string, o ...Option) error { return second(Compile(pantry(), o...)) },
		"a guide": func(_ string, o ...Option) error { return second(CompileGuide(pantry(), nil, o...)) },
		"skills":  func(dir string, o ...Option) error { return third(WriteSkills(t.Context(), pantry(), dir, o...)) },
		"a skill": func(dir string, o ...Option) error { return third(WriteSkills(t.Context(), skill(), dir, o...)) },
	} {
		dir := t.TempDir()
		refusal, ok := errors.AsType[*verify.RefusalError](publish(dir))
		if !ok || refusal.Findings[0].Code != finding.RefusedOwnData || len(must(os.ReadDir(dir))) > 0 {
			t.Errorf("%s: got %v", name, refusal)
		}
		if err := publish(dir, PublishOwnData()); err != nil {
			t.Errorf("%s, when asked for: %v", name, err)
		}
	}
	published := must(must(Compile(pantry(), PublishOwnData())).WriteDir(t.Context(), t.TempDir()))
	if _, err := CompileGuide(Verify(nil, published), nil); err != nil {
		t.Errorf("what a pack already holds: %v", err)
	}
}

func TestAnArchiveThatWouldBeRefusedIsNotWritten(t *testing.T) {
	zeros := make([]byte, 64<<20)
	p := &Pack{Name: "zeros"}
	for n := range 6 {
		p.files = append(p.files, layout.File{Path: fmt.Sprint(n), Bytes: zeros})
	}
	if refusal, ok := errors.AsType[*verify.RefusalError](p.WriteArchive(io.Discard)); !ok ||
		refusal.Findings[0].Code != finding.Limit {
		t.Errorf("got %v", refusal)
	}
}
