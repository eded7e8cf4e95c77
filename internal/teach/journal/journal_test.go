package journal_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

var (
	plan = journal.Plan{CharterRef: "sha256:a", Staff: map[string]string{"lead": "builtin"}, Order: "stratified"}
	cell = schemas.Cell{"topic": "tea"}
)

// open takes over the run directory at path until the test ends, or the caller closes it.
func open(t *testing.T, path string, listener io.Writer) *journal.Journal {
	t.Helper()
	dir, err := journal.Open(path, plan)
	check(t, err)
	t.Cleanup(dir.Close)
	return journal.New(plan, dir, listener, clock.Fixed(time.Unix(1780000000, 0)))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func record(t *testing.T, j *journal.Journal, eventType string, data journal.Data) (id string) {
	t.Helper()
	id, err := j.Record(eventType, data)
	check(t, err)
	return id
}

// editedRun returns a run directory of two finished attempts, whose journal has been passed through edit.
func editedRun(t *testing.T, edit func(lines string) string) (path string) {
	t.Helper()
	path = t.TempDir()
	j := open(t, path, nil)
	for try := range 2 {
		record(t, j, journal.AttemptFinished, journal.Data{Cell: cell, Try: try})
	}
	j.Dir.Close()
	file := filepath.Join(path, "journal.jsonl")
	lines, err := os.ReadFile(file)
	check(t, err)
	check(t, os.WriteFile(file, []byte(edit(string(lines))), 0o600))
	return path
}

func TestATornLastLineIsDroppedAndWrittenOver(t *testing.T) {
	for _, lost := range []int{1, 30} { // only the line break, or part of the event too
		path := editedRun(t, func(lines string) string { return lines[:len(lines)-lost] })
		j := open(t, path, nil)
		record(t, j, journal.AttemptFinished, journal.Data{Cell: cell, Try: 7})
		j.Dir.Close()
		if got := open(t, path, nil).Dir.History.Finished; len(got) != 2 || got[0].Try != 0 || got[1].Try != 7 {
			t.Errorf("with %d bytes lost, the finished attempts are %+v, want tries 0 and 7", lost, got)
		}
	}
}

func TestDamageBeforeTheLastLineIsRefused(t *testing.T) {
	for want, edit := range map[string]func(string) string{
		"journal.jsonl:1: the journal is damaged": func(lines string) string { return lines[1:] },
		"a line was lost or moved":                func(lines string) string { return strings.SplitAfter(lines, "\n")[1] },
	} {
		_, err := journal.Open(editedRun(t, edit), plan)
		wantError(t, err, want)
	}
}

func TestADifferingPlanIsRefusedByName(t *testing.T) {
	path := t.TempDir()
	open(t, path, nil).Dir.Close()
	for want, change := range map[string]func(*journal.Plan){
		"the staffing":                       func(p *journal.Plan) { p.Staff = map[string]string{"lead": "other"} },
		"the charter sha256:a, not sha256:b": func(p *journal.Plan) { p.CharterRef = "sha256:b" },
		"--instructions":                     func(p *journal.Plan) { p.Instructions = "Be brief." },
		"--challenge 0, not 2":               func(p *journal.Plan) { p.Challenges = 2 },
		"--shard":                            func(p *journal.Plan) { p.Shard = "1/2" },
		"--route":                            func(p *journal.Plan) { p.Order = "frontier" },
		"the MCP server":                     func(p *journal.Plan) { p.Server = "2.0" },
	} {
		changed := plan
		change(&changed)
		_, err := journal.Open(path, changed)
		wantError(t, err, want)
	}
}

func TestAResumedRunKeepsItsFirstStartAndMemory(t *testing.T) {
	path, later := t.TempDir(), plan
	open(t, path, nil).Dir.Close()
	later.Started, later.Memory, later.SchoolRows = time.Unix(1790000000, 0), "a new lesson", 9
	dir, err := journal.Open(path, later)
	check(t, err)
	defer dir.Close()
	if !dir.Plan.Started.Equal(plan.Started) || dir.Plan.Memory != "" || dir.Plan.SchoolRows != 0 {
		t.Errorf("the plan became %+v", dir.Plan)
	}
}

func TestReceiptsOutlastTheProcessUntilTheirAttemptIsOver(t *testing.T) {
	path, worst := t.TempDir(), budget.Cost{Tokens: 100, Dollars: 1}
	var heard strings.Builder
	j := open(t, path, &heard)
	record(t, j, journal.CallSettled, journal.Data{
		Call: record(t, j, journal.CallReserved, journal.Data{Cell: cell, Worst: &worst}),
		Cell: cell, Request: "question", Reply: []byte("answer"), Spent: &budget.Total{Charged: budget.Cost{Tokens: 7}},
	})
	record(t, j, journal.CallReserved, journal.Data{Cell: cell, Worst: &worst}) // never settled
	j.Dir.Close()
	if strings.Count(heard.String(), "\n") != 3 || strings.Contains(heard.String(), `"reply"`) {
		t.Errorf("the listener got %s, want three events and no reply", heard.String())
	}

	j = open(t, path, nil)
	if spent := j.Dir.History.Spent().Charged; spent != (budget.Cost{Tokens: 107, Dollars: 1}) {
		t.Errorf("spent %+v, want the settled call at its cost and the other at its worst", spent)
	}
	if receipt, _ := j.Receipt(journal.AttemptKey(cell, 0), "question"); string(receipt.Reply) != "answer" {
		t.Errorf("the receipt is %+v", receipt)
	}
	if _, found := j.Receipt(journal.AttemptKey(cell, 1), "question"); found {
		t.Error("another attempt got the receipt")
	}
	record(t, j, journal.AttemptFinished, journal.Data{Cell: cell})
	if _, found := j.Receipt(journal.AttemptKey(cell, 0), "question"); found {
		t.Error("the receipt outlasted its attempt")
	}
}

func TestASurveyIsKeptAndADamagedOneRefused(t *testing.T) {
	path := t.TempDir()
	dir := open(t, path, nil).Dir
	stopped := func() *explore.Survey { return nil }
	if survey, err := dir.Survey(stopped); survey != nil || err != nil {
		t.Errorf("a new run has the survey %v, with %v", survey, err)
	}
	want := &explore.Survey{Recipes: map[string]explore.Recipe{"send": {Obstacle: "it needs a key"}}, KnownState: true}
	_, err := dir.Survey(func() *explore.Survey { return want })
	check(t, err)
	if got, err := dir.Survey(stopped); err != nil || !got.KnownState || got.Obstacle("send") != "it needs a key" {
		t.Errorf("got %+v with %v, want %+v", got, err, want)
	}
	check(t, os.WriteFile(filepath.Join(path, "survey.json"), []byte("{"), 0o600))
	_, err = dir.Survey(stopped)
	wantError(t, err, "survey.json")
}

func TestAChangedSkillIsRefused(t *testing.T) {
	dir, skill := open(t, t.TempDir(), nil).Dir, []byte(`{"name":"tea"}`)
	contentHash, err := hash.Content(skill)
	check(t, err)
	check(t, dir.PutSkill(contentHash, skill))
	if got, err := dir.Skill(contentHash); err != nil || !bytes.Equal(got, skill) {
		t.Errorf("got %s with %v", got, err)
	}
	check(t, dir.PutSkill(contentHash, []byte(`{"name":"jam"}`)))
	_, err = dir.Skill(contentHash)
	wantError(t, err, "is damaged")
}
