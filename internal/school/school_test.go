package school

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/schemas"
)

// TestMain doubles as a writer, which prints the id of each row that it has finished.
func TestMain(m *testing.M) {
	dir, name := os.Getenv("WRITER_DIR"), os.Getenv("WRITER_NAME")
	if dir == "" {
		os.Exit(m.Run())
	}
	for n := range 150 {
		row := Row{ID: fmt.Sprint(name, n), Error: strings.Repeat("long enough for several pages ", 600)}
		if err := (School{dir}).Append(row); err != nil {
			panic(err)
		}
		fmt.Println(row.ID)
	}
}

func TestTwoWritersOneKilledLoseNoFinishedRow(t *testing.T) {
	s, results := School{t.TempDir()}, make(chan []string)
	for _, name := range []string{"survivor", "victim"} {
		writer := exec.Command(os.Args[0])
		writer.Env = append(os.Environ(), "WRITER_DIR="+s.Dir, "WRITER_NAME="+name)
		stdout, _ := writer.StdoutPipe()
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		go func() {
			var finished []string
			for lines := bufio.NewScanner(stdout); lines.Scan(); {
				if finished = append(finished, lines.Text()); name == "victim" && len(finished) == 40 {
					_ = writer.Process.Kill()
				}
			}
			_ = writer.Wait()
			results <- finished
		}()
	}
	finished := slices.Concat(<-results, <-results)
	rows, err := s.Rows()
	if err != nil || len(finished) < 190 {
		t.Fatalf("%d rows were finished: %v", len(finished), err)
	}
	for _, id := range finished {
		if !slices.ContainsFunc(rows, func(row Row) bool { return row.ID == id }) {
			t.Errorf("the row %s is lost", id)
		}
	}
}

func TestTheEndOfALedger(t *testing.T) {
	const whole = `{"ledger_version":"1","id":"a"}`
	for content, want := range map[string]string{
		whole + "\n" + `{"ledger_version":"1","id":"to`: "a new",
		`{"led`:                           "new",
		whole:                             "a new",
		whole + "\r\n\r\n" + whole + "\n": "a new",
		"my shopping list":                "not a school",
		"{oops\n" + whole + "\n":          "ledger.jsonl:1: the row is damaged",
		`{"ledger_version":"2"}` + "\n":   `knows only "1"`,
	} {
		s := School{t.TempDir()}
		_ = os.WriteFile(filepath.Join(s.Dir, ledgerFile), []byte(content), 0o666)
		var ids []string
		err := s.Append(Row{ID: "new"})
		if err == nil {
			var rows []Row
			rows, err = s.Rows()
			for _, row := range rows {
				ids = append(ids, row.ID)
			}
		}
		if got := strings.Join(ids, " "); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %q and %v, want %q", content, got, err, want)
		}
	}
}

var now = time.Date(2026, 6, 30, 0, 0, 0, 0, time.UTC)

// scored returns n rows of one model from some days ago.
func scored(n, daysAgo int, field string, total, weight float64) []Row {
	row := Row{
		Model: "m", Time: now.AddDate(0, 0, -daysAgo), Field: field,
		Score: score.Grounded{Total: total}, Weight: weight, Passed: total >= 50,
	}
	return slices.Repeat([]Row{row}, n)
}

func TestGrowthComparesWeightedScoresOfTwoWindows(t *testing.T) {
	for name, test := range map[string]struct {
		rows    []Row
		verdict string
		score   float64
	}{
		"harder tasks weigh more": {
			slices.Concat(scored(3, 9, "a", 60, 1), scored(2, 1, "a", 80, 2), scored(2, 1, "a", 60, 3)), "improving", 68,
		},
		"no growth":            {slices.Concat(scored(5, 9, "a", 70, 1), scored(5, 1, "a", 70, 1)), "steady", 70},
		"regression":           {slices.Concat(scored(3, 9, "a", 80, 1), scored(3, 1, "a", 50, 1)), "declining", 50},
		"outside both windows": {slices.Concat(scored(9, 15, "a", 10, 1), scored(3, 6, "a", 90, 1)), "insufficient data", 90},
	} {
		p := GrowthOf(test.rows, now, 7*24*time.Hour).Models[0]
		if p.Direction != test.verdict || math.Abs(*p.Current.Score-test.score) > 1e-9 {
			t.Errorf("%s: %s with %v, want %s with %v", name, p.Direction, *p.Current.Score, test.verdict, test.score)
		}
	}
	mixed := slices.Concat(
		scored(3, 1, "security", 90, 1), scored(3, 1, "temporal", 20, 1), scored(2, 1, "spatial", 0, 1),
	)
	p := GrowthOf(mixed, now, 48*time.Hour).Models[0]
	if fmt.Sprint(p.Strengths, p.Weaknesses) != "[security] [temporal]" {
		t.Errorf("strengths %v, weaknesses %v", p.Strengths, p.Weaknesses)
	}
}

func TestEscalationRateIsTheShareOfCellsDeclined(t *testing.T) {
	declined := func(n, daysAgo int) []Row {
		return slices.Repeat([]Row{{
			Model: "strong", Time: now.AddDate(0, 0, -daysAgo), Declined: []model.Decline{{Model: "m"}},
		}}, n)
	}
	rows := slices.Concat(scored(5, 9, "a", 90, 1), declined(5, 9), scored(8, 1, "a", 90, 1), declined(2, 1))
	p := GrowthOf(rows, now, 7*24*time.Hour).Models[0]
	if p.Previous.Escalation.Rate != 0.5 || p.Current.Escalation.Rate != 0.2 {
		t.Errorf("the rate went from %v to %v, want 0.5 to 0.2", p.Previous.Escalation.Rate, p.Current.Escalation.Rate)
	}
}

func TestReportCards(t *testing.T) {
	rows := slices.Concat(
		scored(4, 1, "security", 100, 1), scored(1, 1, "temporal", 0, 1), []Row{{Model: "m", Void: true}},
	)
	for n := range rows {
		rows[n].Cell, rows[n].Usage.Dollars = schemas.Cell{}, new(0.5)
	}
	got := ReportCards(rows).Teachers[0]
	if got.PassRate != 0.8 || *got.DollarsPerPass != 0.75 ||
		fmt.Sprintf("%v %.3f %s", got.Specialties, got.Standing, got.Role) != "[security] 53.193 teacher" {
		t.Errorf("%+v", got)
	}
	rows[0].Usage.Dollars = nil
	if cost := ReportCards(rows).Teachers[0].DollarsPerPass; cost != nil {
		t.Errorf("an unknown cost became %v", *cost)
	}
}

func TestAReviewerWhoAgreesTooReadilyIsFlagged(t *testing.T) {
	said := func(n int, opinion schemas.Opinion) []Row {
		return slices.Repeat([]Row{{Reviewer: "r", Review: &model.Review{Opinion: opinion}}}, n)
	}
	for name, test := range map[string]struct {
		rows    []Row
		flagged bool
	}{
		"43 of the last 50": {slices.Concat(
			said(60, schemas.OpinionDissent), said(43, schemas.OpinionConsent), said(9, schemas.OpinionInconclusive),
		), true},
		"42 of the last 50": {slices.Concat(said(60, schemas.OpinionConsent), said(8, schemas.OpinionDissent)), false},
		"too few to tell":   {said(49, schemas.OpinionConsent), false},
	} {
		if got := ReportCards(test.rows).Reviewers[0]; got.Flagged != test.flagged {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

const predicate = `edges.all(e, e.kind != "forbidden")`

func testCharter(t *testing.T) *charter.Charter {
	doc, err := docfile.One("charter.yaml", strings.NewReader(`{charter_id: c, spec_version: "0.1", model: m,
  school_ref: s, budget: {max_skills: 1},
  rubric: {min_passing_gates: 6}, gates: [{id: gate.own, expr: '`+predicate+`'}],
  manifestation_space: [{dimension: d, values: [a, b, c, e]}],
  invariant_ref: {table_uri: "urn:x", invariant_id: own, family: security}}`))
	if err != nil {
		t.Fatal(err)
	}
	c, err := charter.Load("charter.yaml", doc)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func attempt(value string, passed bool) Row {
	return Row{SchoolRef: "s", Invariant: "own", Gate: "gate.own", Cell: schemas.Cell{"d": value}, Passed: passed}
}

func TestThePastSteersTheRoute(t *testing.T) {
	foreign := attempt("e", true)
	foreign.SchoolRef = "another"
	rows := []Row{
		attempt("a", true), attempt("b", false), attempt("b", false), attempt("c", true), attempt("c", false), foreign,
	}
	s := School{t.TempDir()}
	for n, row := range rows {
		row.ID = fmt.Sprint(n)
		appendRows(t, s, row)
	}
	past := digestOf(t, s).Past(len(rows))
	routes := map[string]string{
		Stratified: "[[0 1 2 3]]", Frontier: "[[1 3] [0 2]]", UpperBound: "[[3] [0] [2] [1]]",
	}
	for order, want := range routes {
		if got := fmt.Sprint(past.Tiers(order, []int{0, 1, 2, 3})); got != want {
			t.Errorf("%s gives %s, want %s", order, got, want)
		}
	}
	if level, weight := past.Difficulty(schemas.Cell{"d": "b"}); level != score.Hard || weight != 2.5 {
		t.Errorf("a cell that failed twice is %s, %v", level, weight)
	}
}

func TestMemoryIsLayeredRedactedAndCapped(t *testing.T) {
	c := testCharter(t)
	past, lessons := []Row{attempt("b", false)}, []string{strings.Repeat("é", 3*MaxMemory)}
	notes := []string{"Ask desk@example.test. expr: " + predicate, fmt.Sprintf(`{"expr": %q}`, predicate)}
	memory := Memory(c, notes, past, lessons)
	const opening = "The user's notes:\nAsk [REDACTED_EMAIL]. expr: [withheld]\n{\"expr\": \"[withheld]\"}\n\n" +
		"Recent attempts:\nNot met: d=b\n\nLessons"
	if !strings.HasPrefix(memory, opening) || utf8.RuneCountInString(memory) != MaxMemory {
		t.Errorf("%d characters, beginning %.200q", utf8.RuneCountInString(memory), memory)
	}
	memory = Memory(c, []string{strings.Repeat("n", MaxMemory)}, past, lessons)
	if strings.Contains(memory, "é") || len(memory) != MaxMemory {
		t.Error("the archive was not the first to be cut")
	}
	memory = Memory(c, nil, nil, School{t.TempDir()}.Lessons(c, func(warning string) { t.Error(warning) }))
	if memory != "" {
		t.Errorf("with no layer, the memory is %q", memory)
	}
}

func TestMemoryWithholdsAnExpressionInAnySpelling(t *testing.T) {
	c := testCharter(t)
	c.Gates[0].Expr, c.ManifestationSpace[0].Witness = `size(edges) > 1`, `size(edges) > 1 && cell.d != 'é'`
	for _, quoted := range []string{
		`size(edges) > 1 && cell.d != 'é'`,
		"size(edges) > 1 &&\r\n    cell.d != 'é'",
		`size(edges) > 1 && cell.d != ''é''`,
		`size(edges) \u003E 1 \u0026\u0026 cell.d != '\u00e9'`,
		"size(edges) > 1 &&\\\n  \\ cell.d != 'é'",
	} {
		if memory := Memory(c, nil, nil, []string{quoted}); memory != "Lessons from earlier runs:\n[withheld]" {
			t.Errorf("%q became %q", quoted, memory)
		}
	}
}

func TestAlumni(t *testing.T) {
	s := School{t.TempDir()}
	var rows []Row
	for n, file := range []string{"skills/teach-browser.json", "skills/teach-single-turn.json", "forged/skill-02.json"} {
		skill, _ := os.ReadFile("../../testdata/corpus/" + file)
		contentHash, _ := hash.Content(skill)
		if err := put(s.path(skillsDir, contentHash), skill); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, Row{Skill: contentHash, ServerID: "memory", ServerFingerprint: fmt.Sprint("v", min(n, 1))})
	}
	summary := func(view Alumni) (text string) {
		for _, a := range view.Skills {
			text += fmt.Sprint(a.Status, " ", a.Stale, ", ")
		}
		return text + string(view.Status())
	}
	if got := summary(s.Alumni(rows, nil)); got != "verified true, verified false, unverifiable false, unverifiable" {
		t.Errorf("by the ledger: %s", got)
	}
	got := summary(s.Alumni(rows[:2], Fingerprints{"memory": "v0"}))
	if got != "verified false, verified true, verified" {
		t.Errorf("by the live server: %s", got)
	}
}

func TestNoFieldIsBothASpecialtyAndAWeakness(t *testing.T) {
	passingBadly := scored(5, 1, "a", 40, 1)
	for n := range passingBadly {
		passingBadly[n].Passed = true
	}
	for name, test := range map[string]struct {
		rows []Row
		want string
	}{
		"passes with low scores":   {passingBadly, "[] [a]"},
		"has lately got worse":     {slices.Concat(scored(20, 30, "a", 90, 1), scored(3, 1, "a", 10, 1)), "[] [a]"},
		"has recovered":            {slices.Concat(scored(3, 30, "a", 10, 1), scored(20, 1, "a", 90, 1)), "[a] []"},
		"has rows dated after now": {slices.Concat(scored(3, 1, "a", 10, 1), scored(20, -1, "a", 90, 1)), "[a] []"},
	} {
		special := ReportCards(test.rows).Teachers[0].Specialties
		if got := fmt.Sprint(special, GrowthOf(test.rows, now, 7*24*time.Hour).Models[0].Weaknesses); got != test.want {
			t.Errorf("%s: specialties and weaknesses are %s, want %s", name, got, test.want)
		}
	}
}

func TestAProbeThatIsRefusedIsNoMistake(t *testing.T) {
	skill, _ := jsondoc.Parse([]byte(`{"interaction_trace": {"edges": [
		{"tool_call": {"name": "a"}, "outcome": "ok", "purpose": "main"},
		{"tool_call": {"name": "b"}, "outcome": "tool_error", "purpose": "read_back"},
		{"tool_call": {"name": "a"}, "outcome": "tool_error", "purpose": "probe"},
		{"tool_call": {"name": "c"}, "outcome": "tool_error"}]}}`))
	if w := workOf(skill); w.calls != 2 || w.failures != 1 {
		t.Errorf("%d of %d calls failed, want 1 of 2", w.failures, w.calls)
	}
}
