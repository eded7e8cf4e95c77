package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// newPaidRun has six cells, each of which takes four calls. It is durable only if asked to be.
func newPaidRun(t *testing.T, durable bool) *durableRun {
	t.Parallel()
	r := newDurableRun(t)
	r.charter = strings.NewReplacer(`"single", "short"`, `"single"`,
		`"tea", "jam"`, `"tea", "jam", "oat", "rye", "fig", "yam"`).Replace(r.charter)
	if !durable {
		r.dir = ""
	}
	return r
}

// answerWhen answers the requests that hold a text in another way.
func (r *durableRun) answerWhen(text string, answer func(http.ResponseWriter)) {
	r.set(func(n int, w http.ResponseWriter) bool {
		matches := strings.Contains(r.requests()[n-1], text)
		if matches {
			answer(w)
		}
		return matches
	})
}

// goalRequestOf returns a text that is in the goal request of the n-th attempt, and in none of another cell.
func (r *durableRun) goalRequestOf(n int) string {
	routed := bytes.Split(output(r.T, []byte(r.charter), "supervisor", "stage", "route"), []byte("\n"))
	var attempt struct{ Cell schemas.Cell }
	if err := json.Unmarshal(routed[n], &attempt); err != nil {
		r.Fatal(err)
	}
	return "topic: " + attempt.Cell["topic"]
}

func unavailable(retryAfter string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func badRequest(w http.ResponseWriter) {
	http.Error(w, `{"error":{"message":"this input is unwelcome"}}`, http.StatusBadRequest)
}

func (p *teaching) expectSaid(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.stderr.String(), text) {
			t.Errorf("stderr lacks %q:\n%s", text, &p.stderr)
		}
	}
}

// inBothKindsOfRun runs a test without a run directory, and with one.
func inBothKindsOfRun(t *testing.T, test func(*testing.T, *durableRun)) {
	for name, durable := range map[string]bool{"plain": false, "durable": true} {
		t.Run(name, func(t *testing.T) { test(t, newPaidRun(t, durable)) })
	}
}

func TestACallOfUnknownCostLeavesAnEstimate(t *testing.T) {
	r := newPaidRun(t, true)
	arrived, release := r.hold(6)
	p := r.start()
	<-arrived
	_ = p.Process.Signal(os.Interrupt)
	_, interrupted := r.expect(p, 0)
	release()
	p.expectSaid(t, "reserved for calls of unknown cost")
	resumed := r.start()
	_, finished := r.expect(resumed, 0)
	for reported, c := range map[int]schemas.Curriculum{5: interrupted, len(r.requests()) - 1: finished} {
		if tokens := c.BudgetConsumed.TokensConsumed; tokens == nil || *tokens <= int64(reported+4)*1000 ||
			!c.HasEstimatedCost() || c.BudgetConsumed.DollarsSpent != nil {
			t.Errorf("%s states %+v, want %d replies and a reservation", c.CurriculumID, c.BudgetConsumed, reported)
		}
	}
	merged := output(t, resumed.stdout.Bytes(), "supervisor", "merge")
	if said := output(t, merged, "supervisor", "verify"); !bytes.Contains(said, []byte("is an estimate")) {
		t.Errorf("after a merge, verify says %s", said)
	}
}

func TestAReplyThatTheBudgetCutsHaltsTheRun(t *testing.T) {
	inBothKindsOfRun(t, func(t *testing.T, r *durableRun) {
		r.charter = strings.Replace(r.charter, "900000", "6000", 1)
		r.answerWhen("", func(w http.ResponseWriter) { fmt.Fprint(w, `{"choices":[{"finish_reason":"length"}]}`) })
		p := r.start("--reply-tokens", "8000")
		if _, c := r.expect(p, 0); c.BudgetConsumed.HaltReason != schemas.HaltMaxTokens {
			t.Errorf("it halted with %+v", c.BudgetConsumed)
		}
		p.expectSaid(t, "which is all that the budget could afford")
	})
}

func TestEveryFinishedSkillIsSealed(t *testing.T) {
	for name, end := range map[string]func(*durableRun){
		"cancel": func(r *durableRun) { r.control("cancel") }, "deadline": (*durableRun).backdate,
	} {
		for _, crash := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " after a crash: ", crash), func(t *testing.T) {
				r := newPaidRun(t, true)
				r.charter = strings.Replace(r.charter, `"max_skills": 9`, `"max_skills": 9, "max_seconds": 3600`, 1)
				r.stallFirstCell(crash)
				made, _ := filepath.Glob(filepath.Join(r.dir, "skills", "*.json"))
				asked := len(r.requests())
				end(r)
				_, c := r.expect(r.start(), 0)
				if len(made) != 3 || len(c.SkillBundles) != 3 || *c.PanelSummary.AdvocateDissent != 3 ||
					len(r.requests()) != asked {
					t.Errorf("of %d skills, %d are sealed and %d reviewed, after %d more calls",
						len(made), len(c.SkillBundles), *c.PanelSummary.AdvocateDissent, len(r.requests())-asked)
				}
			})
		}
	}
}

// stallFirstCell stops a run of four jobs in which all but the first attempt have finished.
func (r *durableRun) stallFirstCell(crash bool) {
	othersDone := make(chan struct{})
	r.answerWhen(r.goalRequestOf(0), func(w http.ResponseWriter) {
		<-othersDone
		unavailable("0")(w)
	})
	p := r.start("--jobs", "4")
	for settled := 0; settled < 12; time.Sleep(5 * time.Millisecond) {
		written, _ := os.ReadFile(r.journalPath())
		settled = bytes.Count(written, []byte(journal.CallSettled))
	}
	code := 3
	if crash {
		code, _ = -1, p.Process.Kill()
	}
	close(othersDone)
	r.expect(p, code)
}

func TestCancellingARunThatIsPausingSealsIt(t *testing.T) {
	r := newPaidRun(t, true)
	second, held := r.goalRequestOf(1), make(chan struct{})
	defer close(held)
	arrived := make(chan struct{}, 2)
	proceed := make(chan struct{})
	r.set(func(n int, _ http.ResponseWriter) bool {
		if n <= 2 {
			arrived <- struct{}{}
			<-proceed
		}
		if strings.Contains(r.requests()[n-1], second) {
			<-held
		}
		return false
	})
	p := r.start("--jobs", "2")
	<-arrived
	<-arrived
	r.control("pause")
	for close(proceed); r.control("status").Skills == 0; {
		time.Sleep(5 * time.Millisecond)
	}
	r.control("cancel")
	if _, c := r.expect(p, 0); len(c.SkillBundles) != 1 || c.BudgetConsumed.HaltReason != schemas.HaltUserAborted {
		t.Errorf("%d skills and %+v", len(c.SkillBundles), c.BudgetConsumed)
	}
}

func TestARefusedRequestCostsOnlyItsAttempt(t *testing.T) {
	inBothKindsOfRun(t, func(t *testing.T, r *durableRun) {
		r.answerWhen(r.goalRequestOf(0), badRequest)
		p := r.start()
		if _, c := r.expect(p, 0); c.Coverage.CellsCovered != 5 || c.HasEstimatedCost() {
			t.Errorf("%s covers %d cells, want 5", c.CurriculumID, c.Coverage.CellsCovered)
		}
		p.expectSaid(t, "this input is unwelcome")
	})
}

func TestARunOfNothingButRefusalsEndsAsOne(t *testing.T) {
	for name, trials := range map[string]string{"retries": "", "trials": `"trials": 1, `} {
		t.Run(name, func(t *testing.T) {
			inBothKindsOfRun(t, func(t *testing.T, r *durableRun) {
				r.charter = strings.Replace(r.charter, `"budget"`, trials+`"budget"`, 1)
				r.answerWhen(`"tools"`, badRequest) // only the lead's
				p := r.start()
				if _, c := r.expect(p, 2); c.BudgetConsumed.HaltReason != "" || len(r.requests()) != 6 {
					t.Errorf("%d calls and %+v, want three attempts", len(r.requests()), c.BudgetConsumed)
				}
				p.expectSaid(t, "every attempt ended in a refusal", "this input is unwelcome")
				r.set(nil)
				if _, c := r.expect(r.start(), 0); c.Coverage.CellsCovered != 6 {
					t.Errorf("once it is put right, %d cells are covered", c.Coverage.CellsCovered)
				}
			})
		})
	}
}

func TestRefusedScenariosDoNotKeepTheOthersFromTheirTurn(t *testing.T) {
	var scenarios strings.Builder
	for n, goal := range []string{"Unwelcome", "Unwelcome", "Unwelcome", "Welcome"} {
		fmt.Fprintf(&scenarios, "- {id: s%d, goal: %s, checks: [{expect: 'reply != \"\"'}]}\n", n, goal)
	}
	file := filepath.Join(t.TempDir(), "scenarios.yaml")
	if err := os.WriteFile(file, []byte(scenarios.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	charter := string(output(t, nil, "supervisor", "discover", "--charter", "--scenarios", file))
	inBothKindsOfRun(t, func(t *testing.T, r *durableRun) {
		r.charter = charter
		r.answerWhen("Unwelcome", badRequest)
		if _, c := r.expect(r.start("--model", "stand-in"), 0); c.Coverage.CellsCovered != 1 {
			t.Errorf("%d scenarios passed, want the last", c.Coverage.CellsCovered)
		}
	})
}

func TestAPlainRunOutwaitsAnOutage(t *testing.T) {
	r := newPaidRun(t, false)
	r.set(func(n int, w http.ResponseWriter) bool {
		isDown := 6 <= n && n < 26
		if isDown {
			unavailable("0")(w)
		}
		return isDown
	})
	p := r.start()
	if r.expect(p, 0); strings.Contains(p.stderr.String(), "no skill") {
		t.Errorf("an attempt was lost:\n%s", &p.stderr)
	}
	p.expectSaid(t, "waiting 0s for the provider", "status 503")

	r.answerWhen("", unavailable("0"))
	p = r.start()
	if r.expect(p, 3); strings.Count(p.stderr.String(), "waiting") != 7 {
		t.Errorf("one outage should be waited for once:\n%s", &p.stderr)
	}

	r.answerWhen("", unavailable("86400"))
	r.charter = strings.Replace(r.charter, `"budget"`, `"trials": 1, "budget"`, 1)
	asked := len(r.requests())
	p = r.start()
	if r.expect(p, 3); len(r.requests()) != asked+3 {
		t.Errorf("%d calls to a provider that is down for a day, want 3", len(r.requests())-asked)
	}
	p.expectSaid(t, "asks for a wait of 24h", "--run-dir")
}

func TestAHangUpSealsAlthoughStderrIsGone(t *testing.T) {
	for launcher, cells := range map[string]int64{"env": 1, "nohup": 6} {
		t.Run(launcher, func(t *testing.T) {
			r := newPaidRun(t, false)
			arrived, release := r.hold(6)
			p := &teaching{Cmd: exec.Command(launcher, "supervisor", "teach", "--base-url", r.url)}
			p.Stdin, p.Stdout = strings.NewReader(r.charter), &p.stdout
			terminal, _ := p.StderrPipe()
			if err := p.Start(); err != nil {
				t.Skip(err)
			}
			go func() { _, _ = io.Copy(io.Discard, terminal) }()
			<-arrived
			_ = terminal.Close()
			if _ = p.Process.Signal(syscall.SIGHUP); launcher == "nohup" {
				release()
			}
			if _, c := r.expect(p, 0); c.Coverage.CellsCovered != cells {
				t.Errorf("%d cells are covered, want %d", c.Coverage.CellsCovered, cells)
			}
		})
	}
}
