package bench

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/seal/merge"
	"github.com/supervisor/supervisor/pack"
	"github.com/supervisor/supervisor/verify"
)

func costlyOf(name string, n int) string {
	return costlyKinds[slices.IndexFunc(costlyKinds, func(c costly) bool { return c.name == name })].make(n)
}

func piped(submission string) *verify.Report { return pack.Verify(strings.NewReader(submission), "-") }

func saved(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// skipIfShort skips a test that spends a whole allowance, which takes minutes under the race detector.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it spends a whole allowance")
	}
}

func TestEachKindOfCostIsRefusedWithOneFinding(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct {
		name  string
		n     int
		being string
	}{
		{"deep-paths", 200, "unpacked"},
		{"malformed-artifacts", 3000, "read"},
		{"huge-grids", 20, "audited"},
		{"trials", 20, "audited"},
		{"many-gates", 32, "audited"},
		{"splitting", 200, "audited"},
		{"doubling-lists", 30, "audited"},
		{"sorting-keys", 30, "audited"},
		{"reversing", 4000, "audited"},
		{"converting", 4000, "audited"},
		{"all-matches", 100, "audited"},
		{"yaml-nodes", 400, "read"},
		{"own-error-pattern", 500, "compiled"},
		{"failed-checks", 2000, "audited"},
		{"compiling-lists", 20, "read"},
		{"many-patterns", 2000, "read"},
		{"error-pattern", 50, "audited"},
		{"many-signatures", 1000, "audited"},
		{"inherited-exclusions", 50, "audited"},
		{"inherited-signatures", 50, "audited"},
		{"long-title", 4000, "compiled"},
		{"long-review", 1000, "compiled"},
		{"empty-blocks", 10_000, "unpacked"},
		{"growing-secrets", 8, "compiled into a guide"},
		{"long-types", 100, "compiled into a guide"},
		{"many-corrections", 2000, "compiled into a guide"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			submission := costlyOf(c.name, c.n)
			report := piped(submission)
			if report.Status != verify.Unverifiable || len(report.Subjects) != 1 || !isOverAllowance(report.Subjects[0]) {
				t.Fatalf("%d bytes gave %.500s", len(submission), must(json.Marshal(report)))
			}
			message, isArchive := report.Subjects[0].Findings[0].Message, strings.HasPrefix(submission, "\x1f\x8b")
			if !strings.Contains(message, "while being "+c.being) || strings.Contains(message, "unpack it") != isArchive {
				t.Error(message)
			}
		})
	}
}

func TestTheStepsDoNotDependOnCoresOrPipes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	stream := string(mcpSkills(20)) + costlyOf("branches", 2) + costlyOf("failed-checks", 1) + costlyOf("matching", 1)
	for _, submission := range []string{stream, archived(stream)} {
		want := pack.Verify(nil, saved(t, "submission", submission)).Rest().Limit()
		for _, cores := range []int{1, 8} {
			runtime.GOMAXPROCS(cores)
			if got := piped(submission).Rest().Limit(); got != want || got == 0 {
				t.Errorf("a pipe on %d cores left %d steps, and a file %d", cores, got, want)
			}
		}
	}
}

func TestACostlySubmissionTakesNothingFromAnother(t *testing.T) {
	costly, honest := saved(t, "costly.jsonl", costlyOf("huge-grids", 20)), "../testdata/frozen/0.1.0/pack.tar.gz"
	alone, beside := pack.Verify(nil, honest), pack.Verify(nil, costly, honest)
	if len(beside.Subjects) != 2 || beside.Subjects[0].Status != verify.Verified || !isOverAllowance(beside.Subjects[1]) ||
		beside.Subjects[1].File != costly || beside.Rest().Limit() != alone.Rest().Limit() {
		t.Errorf("%.2000s", must(json.Marshal(beside)))
	}
}

func TestAnArchiveThatIsRefusedVerifiesOnceUnpacked(t *testing.T) {
	skipIfShort(t)
	skill := observing("[" + list(8<<20, "0") + "]")
	if report := piped(archived(skill)); !isOverAllowance(report.Subjects[0]) {
		t.Errorf("the archive is %s", report.Status)
	}
	if report := pack.Verify(nil, filepath.Dir(saved(t, "skill.json", skill))); report.Status != verify.Verified {
		t.Errorf("the directory is %s", report.Status)
	}
}

func TestACurriculumIsAllowedTheSizeOfSkillsThatComeApart(t *testing.T) {
	skipIfShort(t)
	skill := observing(quoted(strings.Repeat("a", 3<<20)))
	curricula := strings.Repeat(curriculumOf(gated(1, "true"), skill), 30)
	report := pack.Verify(nil, saved(t, "a.jsonl", curricula), saved(t, "b.json", skill))
	if report.Status != verify.Verified {
		t.Errorf("%.500s", must(json.Marshal(report)))
	}
}

func TestGoingThroughEvidenceAgainIsCharged(t *testing.T) {
	skipIfShort(t)
	skill := observing("0")
	charter := changed(string(charter(10_000, 1)), "manifestation_excludes", "["+list(30_000, `{"d0":"9"}`)+"]")
	report := piped(skill + curriculumOf(charter, skill))
	if report.Status != verify.Verified {
		t.Fatalf("%.500s", must(json.Marshal(report)))
	}
	var refusal *verify.RefusalError
	if _, err := merge.Curricula(report); !errors.As(err, &refusal) || refusal.Findings[0].Code != verify.CodeInputLimit {
		t.Errorf("merge gave %v", err)
	}
}
