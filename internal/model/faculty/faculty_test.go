package faculty

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/school/score"
)

func TestAnchorsGoByDomainAndDifficulty(t *testing.T) {
	for _, test := range []struct {
		domain     Domain
		difficulty score.Difficulty
		want       int
	}{
		{Code, score.Easy, 1}, {Code, score.Medium, 2}, {Code, score.Diploma, 3},
		{reviewing, score.Hard, 2}, {"nonexistent", score.Easy, 0},
	} {
		if got := Default().anchors(test.domain, test.difficulty); len(got) != test.want {
			t.Errorf("%s at %s: %q", test.domain, test.difficulty, got)
		}
	}
}

func TestLensesGoByDomain(t *testing.T) {
	for domain, want := range map[Domain]int{Code: 3, Planning: 2, Analysis: 2} {
		if brief := Default().ForReview(domain, score.Easy); len(brief.Lenses) != want || len(brief.SpareLenses) != 3-want {
			t.Errorf("%s: %+v", domain, brief)
		}
	}
}

func TestRolesGoByHalfOpenBands(t *testing.T) {
	roles := map[float64]string{
		0: "student", 24.13: "student", 24.999: "student", 25: "teacher", 74.5: "teacher", 75: "faculty",
	}
	for standing, want := range roles {
		got := Default().ForLead(score.BandOf(standing), Planning, score.Easy)
		if !strings.HasPrefix(got, "Your role is "+want+" (version 1.0.0)") {
			t.Errorf("%v: %s", standing, got)
		}
	}
	const codeRule = "Name the files"
	if !strings.Contains(Default().ForLead(score.Teacher, Code, score.Easy), codeRule) ||
		strings.Contains(Default().ForLead(score.Teacher, Analysis, score.Easy), codeRule) {
		t.Error("a domain's rule is not for that domain alone")
	}
}

func TestAnOverrideKeepsTheRest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "own.yaml")
	override := []byte("ladder: {thresholds: {hard: 9}}\nlenses: [{name: security, domains: [], focus: Off.}]\n")
	_ = os.WriteFile(path, override, 0o666)
	r, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	got := r.Ladder.Thresholds
	if got[score.Hard] != 9 || got[score.Easy] != 3 || Default().Ladder.Thresholds[score.Hard] != 7 ||
		len(r.ForReview(Code, score.Easy).Lenses) != 2 {
		t.Errorf("%+v", r)
	}
	_ = os.WriteFile(path, []byte("anchors: []\nroles: [\n  oops: : x\n"), 0o666)
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "own.yaml:") {
		t.Errorf("invalid YAML gives %v", err)
	}
}
