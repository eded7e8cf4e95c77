package school

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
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
	if recent := d.RecentAttempts(); len(recent) != 1 || recent[0].outcome() != "Met: d=a" {
		t.Errorf("the recent attempts are %v", recent)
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
		"damaged": {
			meanwhile: func(l string) string { return l + `{"run":"r",oops` + "\n" }, want: "jsonl:3: the row is damaged",
		},
	} {
		s := School{t.TempDir()}
		edit := func(change func(string) string) {
			if text, _ := os.ReadFile(s.ledgerPath()); change != nil {
				_ = os.WriteFile(s.ledgerPath(), []byte(change(string(text))), 0o666)
			}
		}
		appendRows(t, s, attemptOf("r", "a", false), attemptOf("r", "b", false))
		edit(test.before)
		edit(test.meanwhile)
		appendRows(t, s, attemptOf("other", "c", true), attemptOf("r", "b", true))
		err := s.Consolidate("r")
		lessons, _ := os.ReadFile(filepath.Join(s.Dir, lessonsDir, "r.yaml"))
		if got := fmt.Sprint(err, string(lessons)); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
