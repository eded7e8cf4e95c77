package pack

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/verify"
)

func TestAnOlderCompilerCannotHideDissent(t *testing.T) {
	p := must(Compile(Verify(nil, "../testdata/corpus/curricula/replay-36-cells")))
	dir := must(p.WriteDir(t.Context(), t.TempDir()))
	skills := p.curriculum.Installable()
	n := slices.IndexFunc(skills, func(s evidence.Skill) bool { return !s.Review.IsEmpty() })
	page := filepath.Join(dir, "skills", must(layout.Skills(skills, "2"))[n].Name, layout.SkillFile)
	if err := os.WriteFile(page, must(layout.Skills(skills, "1"))[n].Page, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, page} {
		if status := Verify(nil, path).Status; status != verify.Unverifiable {
			t.Errorf("%s is %s", path, status)
		}
	}
}

func TestTwoSkillsOfOneCellBothVerify(t *testing.T) {
	skill := must(jsondoc.Parse(must(os.ReadFile("../testdata/corpus/skills/teach-single-turn.json"))))
	var both []byte
	for _, model := range []string{"a", "b"} {
		evidence := `{"manifestation":{"size":"small"},"model":"` + model + `"}`
		changed := jsondoc.Changes{"evidence": []byte(evidence)}.ApplyTo(skill)
		stated := `"` + must(hash.Content(changed)) + `"`
		both = append(both, jsondoc.Changes{"content_hash": []byte(stated)}.ApplyTo(must(jsondoc.Parse(changed)))...)
	}
	dir := t.TempDir()
	paths, _, err := WriteSkills(t.Context(), verify.Bytes("both", both), dir)
	if err != nil || len(paths) != 2 || strings.EqualFold(paths[0], paths[1]) {
		t.Fatalf("got %v, %v", paths, err)
	}
	if status := Verify(nil, dir).Status; status != verify.Verified {
		t.Errorf("they are %s", status)
	}
}
