package suite

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/replay"
	run "github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A bench is a suite on disk, with the evidence that was last written to it.
type bench struct {
	*testing.T
	Suite
	evidence *verify.Report
}

const pingScenario = `- {id: greet, goal: Ping., steps: [{tool: ping}],
  checks: [{tool: ping, expect: 'text == "pong"'}]}`

func newBench(t *testing.T) *bench {
	t.Parallel()
	return &bench{T: t, Suite: Suite{
		Dir: filepath.Join(t.TempDir(), "mcp-tests"), Observer: &teach.Progress{Output: io.Discard},
		Env: teach.Environment{Model: func(string, schemas.Budget) (model.Model, error) { return builtin.Model{}, nil }},
	}}
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) put(name, text string) {
	b.must(os.MkdirAll(filepath.Dir(filepath.Join(b.Dir, name)), 0o777))
	b.must(os.WriteFile(filepath.Join(b.Dir, name), []byte(text), 0o666))
}

func (b *bench) text(name string) string {
	data, err := os.ReadFile(filepath.Join(b.Dir, name))
	b.must(err)
	return string(data)
}

func (b *bench) try(ctx context.Context, modes string) (*Outcome, error) {
	self, err := os.Executable()
	b.must(err)
	b.Server, err = mcp.New(mcp.Config{
		Command: []string{self}, Scratch: true, Timeout: time.Minute,
		Env: map[string]string{"NOTES_SERVER": modes, "GORACE": "atexit_sleep_ms=0"},
	})
	b.must(err)
	return b.Update(ctx, b.evidence)
}

// accept updates the folder, and returns the names of the files that changed.
func (b *bench) accept(modes string) (*Outcome, []string) {
	b.Helper()
	outcome, err := b.try(b.Context(), modes)
	b.must(err)
	changed, err := Write(b.Context(), b.Dir, outcome.Evidence, nil)
	b.must(err)
	b.evidence = outcome.Evidence
	return outcome, changed
}

func (b *bench) want(got []string, want string) {
	b.Helper()
	if strings.Join(got, " ") != want {
		b.Fatalf("got %q, want %q", got, want)
	}
}

func (b *bench) wantError(err error, want string) {
	b.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		b.Fatalf("got the error %v, want %q", err, want)
	}
}

func pages(changed []string) []string {
	return slices.DeleteFunc(changed, func(name string) bool { return !strings.HasSuffix(name, ".md") })
}

func failures(list []Failure) (names []string) {
	for _, f := range list {
		names = append(names, f.Name)
	}
	return names
}

func TestUpdateTeachesOnlyWhatChanged(t *testing.T) {
	if testing.Short() {
		t.Skip("it updates a suite many times")
	}
	b := newBench(t)
	outcome, _ := b.accept("bug")
	b.want(outcome.Added, "add_note get_note ping")
	if len(outcome.NewBugs) != 1 {
		t.Fatalf("got the bugs %v", outcome.NewBugs)
	}
	_, changed := b.accept("bug")
	b.want(changed, "")

	outcome, changed = b.accept("bug v2")
	b.want(slices.Concat(outcome.Changed, pages(changed)), "")
	if !strings.Contains(b.text("evidence/tools/ping.json"), `"server_version": "2"`) {
		t.Error("the pins have not moved")
	}
	outcome, changed = b.accept("bug v2 ping-shouts")
	b.want(withOtherCalls(outcome.old, outcome.Evidence), "")
	b.want(changed, "evidence/tools.curriculum.json evidence/tools/ping.json ping.md")

	outcome, _ = b.accept("v2 ping-throws status status-throws")
	b.want(failures(outcome.Broken), "ping status")
	if len(outcome.GoneBugs) != 1 || !outcome.Broken[0].Worked || outcome.Broken[1].Worked {
		t.Fatalf("got %+v", outcome)
	}
	notes := strings.Join(outcome.notes(), "\n")
	for _, want := range []string{"ping used to work", "status is new, and no call of it works", "out of order"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	outcome, changed = b.accept("v2 ping-throws status status-throws")
	b.want(slices.Concat(changed, failures(outcome.Broken)), "")

	b.Skip, b.Examples = []string{"ping"}, []string{"text=Buy milk"}
	outcome, changed = b.accept("v2")
	b.want(outcome.Removed, "ping status")
	b.want(outcome.Changed, "add_note")
	b.want(pages(changed), "add_note.md ping.md status.md")
	b.want(withOtherCalls(outcome.old, outcome.Evidence), "add_note.md")
}

func TestUpdateOfOneToolMovesNoUnconfirmedSkill(t *testing.T) {
	b := newBench(t)
	b.Skip = []string{"add_note", "get_note"}
	b.accept("status")
	b.Only = []string{"ping"}
	_, err := b.try(t.Context(), "v2 status ping-shouts status-shouts")
	b.wantError(err, "these have changed too: status;")
	_, changed := b.accept("status ping-shouts status-shouts")
	b.want(pages(changed), "ping.md")
	outcome, _ := b.accept("v2 status")
	b.want(outcome.Changed, "ping")
}

func TestOneToolMayCrashButNotTheWholeServer(t *testing.T) {
	b := newBench(t)
	b.Skip = []string{"add_note", "get_note"}
	b.accept("")
	outcome, _ := b.accept("status status-exits")
	b.want(failures(outcome.Broken), "status")
	_, changed := b.accept("status status-exits")
	b.want(changed, "")
	_, err := b.try(t.Context(), "status status-exits ping-exits")
	b.wantError(err, "nothing was recorded")
}

func TestUpdateAcceptsNoFailedScenario(t *testing.T) {
	b := newBench(t)
	b.Skip = []string{"add_note", "get_note"}
	b.put("scenarios.yaml", pingScenario)
	b.accept("")
	before := b.text("evidence/scenarios/greet.json")
	for _, modes := range []string{"ping-shouts", "ping-shouts v2"} {
		outcome, _ := b.accept(modes)
		b.want(failures(outcome.Failed), "greet")
		if b.text("evidence/scenarios/greet.json") != before {
			t.Fatal("the scenario's evidence has changed")
		}
	}
	b.put("scenarios.yaml", strings.Replace(pingScenario, "pong", "PONG!", 1))
	outcome, _ := b.accept("ping-shouts v2")
	b.want(slices.Concat(failures(outcome.Failed), outcome.Changed), "greet")

	b.put("scenarios.yaml", strings.Replace(pingScenario, "steps: [{tool: ping}],", "", 1))
	_, err := b.try(t.Context(), "")
	b.wantError(err, `"greet" has no steps`)
}

func TestWriteTouchesOnlyWhatItGenerated(t *testing.T) {
	b := newBench(t)
	b.Skip = []string{"add_note", "get_note"}
	own := []string{"README.md", "notes.md", "status.md", "evidence/mine.json", "fixture/deep/data"}
	for _, name := range own {
		b.put(name, "{}")
	}
	b.accept("")
	b.put("ping.md", strings.ReplaceAll(b.text("ping.md"), "\n", "\r\n"))
	_, changed := b.accept("")
	b.want(changed, "")

	outcome, err := b.try(t.Context(), "status")
	b.must(err)
	_, err = Write(t.Context(), b.Dir, outcome.Evidence, nil)
	b.wantError(err, "status.md was not generated")

	outcome, err = b.try(t.Context(), "ping-shouts")
	b.must(err)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err = Write(stopped, b.Dir, outcome.Evidence, nil)
	b.wantError(err, "canceled")
	if strings.Contains(b.text("ping.md"), "PONG") {
		t.Error("an interrupted write changed a page")
	}
	b.accept("ping-shouts")
	hidden := []run.Change{{Impact: replay.Breaking, Tool: "ping", Mismatch: replay.Mismatch{Live: "unseen"}}}
	outcome, err = b.try(t.Context(), "")
	b.must(err)
	b.put(unshownFile, "mine")
	_, err = Write(t.Context(), b.Dir, outcome.Evidence, hidden)
	b.wantError(err, "accepted.diff was not generated")
	b.must(os.Remove(filepath.Join(b.Dir, unshownFile)))
	_, err = Write(t.Context(), b.Dir, outcome.Evidence, hidden)
	b.must(err)
	b.want(strings.Fields(strings.TrimPrefix(b.text(unshownFile), unshownMarker)), "ping + unseen")
	b.accept("ping-shouts")
	if _, err := os.Stat(filepath.Join(b.Dir, unshownFile)); err == nil {
		t.Error("the next update kept the list of an earlier one")
	}
	for _, name := range own {
		b.want([]string{b.text(name)}, "{}")
	}

	elsewhere, linked := t.TempDir(), t.TempDir()
	b.must(os.Symlink(elsewhere, filepath.Join(linked, "evidence")))
	_, err = Write(t.Context(), linked, b.evidence, nil)
	b.wantError(err, "evidence was not generated")
}
