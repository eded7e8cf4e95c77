package school

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/schemas"
)

func appendRows(t *testing.T, s School, rows ...Row) {
	for _, row := range rows {
		if err := s.Append(row); err != nil {
			t.Fatal(err)
		}
	}
}

func digestOf(t *testing.T, s School) *Digest {
	d, err := s.Digest(testCharter(t))
	if err != nil {
		t.Fatal(err)
	}
	return &d
}

func attemptOf(run, value string, passed bool) Row {
	row := attempt(value, passed)
	row.Run, row.ID = run, run+" "+value
	return row
}

// fullLine is a row with every kind of member.
func fullLine(t *testing.T) string {
	row := attemptOf("r", "a", true)
	row.Version, row.Time, row.Model, row.ToolErrors = ledgerVersion, now, "m", []string{"x failed"}
	row.Declined = []model.Decline{{Model: "weak", Confidence: 3}}
	row.Usage = schemas.Usage{Tokens: new(int64(7)), Dollars: new(0.5)}
	row.Review = &model.Review{CounterExample: []byte(`{"k":1}`), Findings: []model.Finding{{Summary: "s"}}}
	row.Score = score.Combine(score.Tiers{Execution: new(80.0)})
	line, err := json.Marshal(row)
	if err != nil {
		t.Fatal(err)
	}
	return string(line)
}

func TestAnOrdinaryRowIsNotDecoded(t *testing.T) {
	v, _ := jsondoc.Parse([]byte(strings.Replace(fullLine(t), "{", `{"later":[1], `, 1)))
	if !fitOf(reflect.TypeFor[Row]())(v) {
		t.Error("the row takes the slow path")
	}
}

func TestADigestReadsEachOddRowAsDecodingDoes(t *testing.T) {
	line, s, c := fullLine(t), School{t.TempDir()}, testCharter(t)
	lines := []string{line, line + "{}", line[:90], "null", "[]", " ", "\ufeff" + line}
	for _, at := range regexp.MustCompile(`"(\w+)":("[^"]*"|[\w.]+|\{[^{}]*\}|\[[^][]*\])?`).
		FindAllStringSubmatchIndex(strings.ReplaceAll(line, "{", "<"), -1) {
		key, before, after := line[at[2]:at[3]], line[:at[0]], line[at[0]:]
		lines = append(lines, line[:at[2]]+strings.ToUpper(key)+line[at[3]:])
		for _, value := range []string{
			"null", "true", "1", "1.0", "1e99", "1e999", `""`, `"b"`, `"\ud800"`, "\"\xff\"", "[]", "[1]", "{}",
			`{"a":1,"a":2}`, `"2026-01-01T00:00:00+24:00"`,
		} {
			member := fmt.Sprintf("%q:%s,", key, value)
			lines = append(lines, before+member+after, before+member+`"old_`+after[1:])
		}
	}
	for _, line := range lines {
		if err := os.WriteFile(s.ledgerPath(), []byte(line+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		rows, wantErr := s.Rows()
		d, err := s.Digest(c)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || d.Len() != len(rows) {
			t.Fatalf("%s gives %d rows and %v, want %d and %v", line, d.Len(), err, len(rows), wantErr)
		}
		for n, row := range rows {
			cell, err := c.Grid.Find(row.Cell)
			if err != nil || row.Invariant != "own" || row.Gate != "gate.own" {
				cell = noCell
			}
			e, counts := d.entries[n], !row.Void && (row.SchoolRef == "s" || row.SchoolRef == "")
			if _, named := d.latest[row.ID]; !named || e.run != row.Run || e.model != row.Model ||
				e.score != row.Score.Total || e.cell != cell || e.counts != counts || e.passed != row.Passed {
				t.Errorf("%s gives %+v", line, e)
			}
		}
	}
}

func TestThePastIsThatOfTheRowsUpToAPoint(t *testing.T) {
	s, void := School{t.TempDir()}, attemptOf("r", "b", false)
	void.Void = true
	appendRows(t, s, attemptOf("r", "a", false), attemptOf("r", "b", true), attemptOf("r", "a", true), void)
	d := digestOf(t, s)
	for rows, want := range []string{"0 0", "1 0", "2 1", "2 2", "1 1", "1 1"} {
		if got := fmt.Sprint(d.Past(rows).Reach()); got != want {
			t.Errorf("%d rows visit and cover %s, want %s", rows, got, want)
		}
	}
	if recent, err := d.RecentAttempts(); err != nil || len(recent) != 1 || recent[0].outcome() != "Met: d=a" {
		t.Errorf("the recent attempts are %v, %v", recent, err)
	}
}

func TestLessonsComeFromTheLedgerAsItIsAtTheEndOfTheRun(t *testing.T) {
	for name, test := range map[string]struct {
		before, meanwhile func(ledger string) string
		want              string
	}{
		"appended to":        {want: "1 of 2 attempts"},
		"with a torn row":    {before: func(l string) string { return l + l[:40] }, want: "1 of 2 attempts"},
		"with no last break": {before: strings.TrimSpace, want: "1 of 2 attempts"},
		"pruned": {
			meanwhile: func(l string) string { return l[strings.Index(l, "\n")+1:] }, want: "1 of 1 attempts",
		},
		"damaged": {meanwhile: func(l string) string { return l + "{oops\n" }, want: "jsonl:3: the row is damaged"},
	} {
		s := School{t.TempDir()}
		edit := func(change func(string) string) {
			if text, _ := os.ReadFile(s.ledgerPath()); change != nil {
				_ = os.WriteFile(s.ledgerPath(), []byte(change(string(text))), 0o666)
			}
		}
		appendRows(t, s, attemptOf("r", "a", false), attemptOf("r", "b", false))
		edit(test.before)
		d := digestOf(t, s)
		edit(test.meanwhile)
		appendRows(t, s, attemptOf("other", "c", true), attemptOf("r", "b", true))
		err := d.Consolidate("r")
		lessons, _ := os.ReadFile(filepath.Join(s.Dir, lessonsDir, "r.yaml"))
		if got := fmt.Sprint(err, string(lessons)); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
