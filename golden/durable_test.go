package golden

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

const durableCharter = `{"charter_id": "durable", "spec_version": "0.1", "model": "stand-in",
	"invariant_ref": {"table_uri": "urn:test", "invariant_id": "authority", "family": "security"},
	"manifestation_space": [{"dimension": "turn_count", "values": ["single", "short"]},
		{"dimension": "topic", "values": ["tea", "jam"]}],
	"budget": {"max_skills": 9, "max_tokens": 900000}, "rubric": {"min_passing_gates": 6}}`

// A durableRun is one run directory, and a stand-in model that counts what it is asked.
type durableRun struct {
	*testing.T
	dir, charter, url string

	mu    sync.Mutex
	asked []string
	// before, if set, is called with each request's number, and may answer it.
	before func(n int, w http.ResponseWriter) (answered bool)
}

func newDurableRun(t *testing.T) *durableRun {
	r := &durableRun{T: t, dir: filepath.Join(t.TempDir(), "run"), charter: durableCharter}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *durableRun) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	data, _ := io.ReadAll(request.Body)
	var chat struct {
		Messages []struct{ Role, Content string }
		Tools    []json.RawMessage
		Seed     int64
	}
	if json.Unmarshal(data, &chat) != nil {
		return // its sender was killed
	}
	r.mu.Lock()
	r.asked = append(r.asked, string(data))
	n, before := len(r.asked), r.before
	r.mu.Unlock()
	if before != nil && before(n, w) {
		return
	}
	answer := strings.Replace(standInAnswer(chat.Messages[0].Content), "flour", fmt.Sprint("flour ", chat.Seed), 2)
	if strings.Contains(chat.Messages[0].Content, "harder tasks") {
		answer = `{"strategy": "ask twice", "goals": [{"conditions": 1, "text": "Count it twice."}, {"conditions": 99, ` +
			`"text": "Nowhere."}]}`
	}
	message := fmt.Sprintf(`{"content":%q}`, answer)
	if len(chat.Tools) > 0 && chat.Messages[len(chat.Messages)-1].Role == "user" {
		message = `{"tool_calls":[{"id":"a","function":{"name":"read_record","arguments":{"key":"pantry/flour"}}}]}`
	}
	fmt.Fprintf(w, `{"choices":[{"message":%s}],"usage":{"prompt_tokens":900,"completion_tokens":100}}`, message)
}

func (r *durableRun) set(before func(int, http.ResponseWriter) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.before = before
}

func (r *durableRun) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.asked[:len(r.asked):len(r.asked)]
}

type teaching struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (r *durableRun) start(flags ...string) *teaching {
	p := &teaching{Cmd: exec.Command("supervisor",
		append([]string{"teach", "--base-url", r.url, "--run-dir", r.dir, "--challenge", "2"}, flags...)...)}
	p.Env = append(os.Environ(), "SOURCE_DATE_EPOCH=1780000000")
	p.Stdin, p.Stdout, p.Stderr = strings.NewReader(r.charter), &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		r.Fatal(err)
	}
	return p
}

// expect waits for the process, and returns its skills and its curriculum.
func (r *durableRun) expect(p *teaching, code int) (skills string, curriculum schemas.Curriculum) {
	r.Helper()
	_ = p.Wait()
	if got := p.ProcessState.ExitCode(); got != code {
		r.Fatalf("exit code %d, want %d\n%s", got, code, &p.stderr)
	}
	for line := range strings.Lines(p.stdout.String()) {
		if strings.HasPrefix(line, `{"bundle_id"`) {
			skills += line
		} else if err := json.Unmarshal([]byte(line), &curriculum); err != nil {
			r.Fatal(err)
		}
	}
	if code == 0 {
		output(r.T, p.stdout.Bytes(), "supervisor", "verify")
	}
	return skills, curriculum
}

func (r *durableRun) control(verb string) (status journal.Status) {
	r.Helper()
	lines := bytes.Split(bytes.TrimSpace(output(r.T, nil, "supervisor", "run", verb, "--format", "json", r.dir)),
		[]byte("\n"))
	if err := json.Unmarshal(lines[len(lines)-1], &status); err != nil {
		r.Fatal(err)
	}
	return status
}

func (r *durableRun) journalPath() string { return filepath.Join(r.dir, "journal.jsonl") }

// hold keeps the n-th request unanswered until release is called.
func (r *durableRun) hold(n int) (arrived chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	r.set(func(number int, _ http.ResponseWriter) bool {
		if number == n {
			close(arrived)
			<-released
		}
		return false
	})
	release = sync.OnceFunc(func() { close(released) })
	r.Cleanup(release)
	return arrived, release
}

func TestAKilledRunResumesToTheSameResult(t *testing.T) {
	unbroken := newDurableRun(t)
	wantSkills, want := unbroken.expect(unbroken.start(), 0)
	whole, err := os.Stat(unbroken.journalPath())
	if err != nil || want.Coverage.CellsCovered != 4 || len(want.Searches[0].Skills) != 1 {
		t.Fatalf("the unbroken run: %v, %+v", err, want)
	}
	points := 50
	if testing.Short() {
		points = 6
	}
	for point := range points {
		t.Run(fmt.Sprint("point ", point), func(t *testing.T) {
			t.Parallel()
			r, rng := newDurableRun(t), rand.New(rand.NewPCG(uint64(point), 0))
			flags := []string{"--jobs", fmt.Sprint(1 + point%4/3*2)}
			if point%2 == 0 { // in the middle of a model call
				arrived, release := r.hold(1 + rng.IntN(len(unbroken.requests())))
				p := r.start(flags...)
				<-arrived
				_ = p.Process.Kill()
				r.expect(p, -1)
				release()
			} else {
				r.killWhenJournalReaches(rng.Int64N(whole.Size()*9/10), flags)
			}
			written, _ := os.ReadFile(r.journalPath())
			settled := bytes.Count(written[:bytes.LastIndexByte(written, '\n')+1], []byte(journal.CallSettled))
			lost := bytes.Count(written, []byte(journal.CallReserved)) - settled
			if point%5 == 0 {
				_ = os.WriteFile(r.journalPath(), append(written, `{"specversion":"1.0","id":"9`...), 0o600)
			}

			skills, got := r.expect(r.start(flags...), 0)
			if skills != wantSkills || got.Coverage.CellsCovered != 4 ||
				got.BudgetConsumed.HaltReason != want.BudgetConsumed.HaltReason {
				t.Errorf("the resumed run differs: %+v", got)
			}
			if asked, needed := len(r.requests()), len(unbroken.requests()); asked > needed+lost {
				t.Errorf("%d calls, where %d are needed and %d were lost", asked, needed, lost)
			}
			tokens, needed := *got.BudgetConsumed.TokensConsumed, *want.BudgetConsumed.TokensConsumed
			if tokens < needed+1000*int64(lost) || lost == 0 && tokens != needed {
				t.Errorf("%d tokens, where %d are needed and %d calls were lost", tokens, needed, lost)
			}
		})
	}
}

func (r *durableRun) killWhenJournalReaches(size int64, flags []string) {
	p, ended := r.start(flags...), make(chan struct{})
	go func() {
		_ = p.Wait() // it is killed, unless it finishes first
		close(ended)
	}()
	for {
		select {
		case <-ended:
			return
		case <-time.After(100 * time.Microsecond):
			if info, err := os.Stat(r.journalPath()); err == nil && info.Size() >= size {
				_ = p.Process.Kill()
			}
		}
	}
}

func TestPauseStatusAndOwnership(t *testing.T) {
	r := newDurableRun(t)
	arrived, release := r.hold(2)
	p := r.start()
	<-arrived
	if s := r.control("status"); s.State != journal.Running || s.Phase != "act" || len(s.Cell) != 2 || s.CellsTotal != 4 ||
		*s.Remaining.Tokens >= 899000 {
		t.Errorf("while running: %+v", s)
	}
	rival := r.start()
	if r.expect(rival, 2); !strings.Contains(rival.stderr.String(), "another process owns the run") {
		t.Errorf("a second process said %s", &rival.stderr)
	}
	if s := r.control("pause"); s.State != journal.Pausing {
		t.Errorf("asked to pause: %+v", s)
	}
	release()
	if s := r.control("watch"); s.State != journal.Paused || s.CellsCovered != 1 || s.Remaining.Skills != 8 {
		t.Errorf("paused: %+v", s)
	}
	if _, c := r.expect(p, 3); c.ContentHash != "" {
		t.Error("a paused run was sealed")
	}
	r.expect(r.start(), 0)
	if s := r.control("status"); s.State != journal.Sealed || s.CellsCovered != 4 {
		t.Errorf("resumed: %+v", s)
	}
}

func TestCancelIsForGoodAndAnInterruptIsNot(t *testing.T) {
	for name, resumedCells := range map[string]int64{"cancel": 1, "interrupt": 4} {
		r := newDurableRun(t)
		r.charter = strings.Replace(r.charter, `"single", "short"`, `"few", "many"`, 1)
		arrived, release := r.hold(6) // a cell takes four calls
		p := r.start()
		if <-arrived; name == "cancel" {
			r.control("cancel")
		} else if err := p.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(errors.Join(err, p.Process.Kill()))
		}
		if _, c := r.expect(p, 0); c.Coverage.CellsCovered != 1 || c.BudgetConsumed.HaltReason != schemas.HaltUserAborted {
			t.Errorf("%s: %+v", name, c)
		}
		release()
		if _, c := r.expect(r.start(), 0); c.Coverage.CellsCovered != resumedCells {
			t.Errorf("after the %s, the same command covers %d cells, want %d", name, c.Coverage.CellsCovered, resumedCells)
		}
	}
}

func TestAnOutagePausesAndCostsNoCell(t *testing.T) {
	unbroken := newDurableRun(t)
	want, _ := unbroken.expect(unbroken.start(), 0)
	for down := 5; down <= 8; down++ { // whichever role meets it
		r := newDurableRun(t)
		r.set(func(n int, w http.ResponseWriter) bool {
			if n >= down {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			return n >= down
		})
		r.expect(r.start(), 3)
		if s := r.control("status"); s.State != journal.Paused || !strings.Contains(s.Reason, "failed 3 times in a row") {
			t.Errorf("%+v", s)
		}
		r.set(nil)
		if got, _ := r.expect(r.start(), 0); got != want {
			t.Errorf("an outage from call %d changed the skills", down)
		}
	}
}

func TestTheDeadlineIsTheOriginalOne(t *testing.T) {
	r := newDurableRun(t)
	r.charter = strings.Replace(r.charter, `"max_skills": 9`, `"max_skills": 9, "max_seconds": 3600`, 1)
	arrived, release := r.hold(10)
	p := r.start()
	<-arrived
	_ = p.Process.Kill()
	r.expect(p, -1)
	release()

	r.backdate()
	if _, c := r.expect(r.start(), 0); c.BudgetConsumed.HaltReason != schemas.HaltMaxSeconds ||
		c.Coverage.CellsCovered == 0 || len(r.requests()) != 10 {
		t.Errorf("after %d calls: %+v", len(r.requests()), c)
	}
}

// backdate makes the run two hours older.
func (r *durableRun) backdate() {
	var plan journal.Plan
	frozen, _ := os.ReadFile(filepath.Join(r.dir, "run.json"))
	if err := json.Unmarshal(frozen, &plan); err != nil {
		r.Fatal(err)
	}
	plan.Started = plan.Started.Add(-2 * time.Hour)
	frozen, _ = json.Marshal(plan)
	_ = os.WriteFile(filepath.Join(r.dir, "run.json"), frozen, 0o600)
}
