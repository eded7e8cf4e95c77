package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/schemas"
)

// A session feeds a watcher the lines of a host and a server. Its file is updated only when the test says so.
type session struct {
	*watcher
	warnings []string
}

func begin(t testing.TB, output string) *session {
	server, err := mcp.NewHosted(mcp.Config{Command: []string{os.Args[0]}})
	if err != nil {
		t.Fatal(err)
	}
	s := new(session)
	s.watcher = newWatcher(newRecorder(t.Context(), Options{
		Server: server, Output: output, Pause: time.Hour, OneSession: true,
		Warn: func(message string) { s.warnings = append(s.warnings, message) },
	}))
	s.recorder.updating.Lock()
	s.exchange("initialize", `{}`, `{"serverInfo":{"name":"store","version":"1"}}`)
	s.exchange("tools/list", `{}`,
		`{"tools":[{"name":"get","inputSchema":{"type":"object","properties":{"key":{"type":"string"}}}}]}`)
	return s
}

func (s *session) exchange(method, params, result string) {
	s.fromHost(fmt.Appendf(nil, `{"id":1,"method":%q,"params":%s}`, method, params))
	s.fromServer(fmt.Appendf(nil, `{"id":1,"result":%s}`, result))
}

func (s *session) get(key, text string) {
	s.exchange("tools/call", `{"name":"get","arguments":{"key":"`+key+`"}}`,
		`{"content":[{"type":"text","text":"`+text+`"}]}`)
}

func (s *session) close() {
	s.recorder.updating.Unlock()
	s.recorder.finish()
}

// kill does what the system does for a killed process.
func (s *session) kill() { _ = s.recorder.journal.lock.Close() }

func settle(t *testing.T, path string) {
	t.Helper()
	release, err := Settle([]string{path})
	if release(); err != nil {
		t.Fatal(err)
	}
}

// wantKeys checks that each skill passes its gates, and the keys that it asked for.
func wantKeys(t *testing.T, path string, want ...string) {
	t.Helper()
	content, _ := os.ReadFile(path)
	var got []string
	for line := range bytes.Lines(content) {
		skill, err := jsondoc.Parse(line)
		if err != nil {
			t.Fatal(err)
		} else if isPack(skill) {
			continue
		}
		keys := ""
		for e := range trace.Of(skill) {
			keys += e.Arguments().Get("key").Text()
		}
		if got = append(got, keys); gate.Examine(skill).Verdict != schemas.Pass {
			t.Errorf("the skill of %q does not pass", keys)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the skills ask for %q, want %q", got, want)
	}
}

func TestSessionsShareAFileAndAKillLosesNoCall(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "used.jsonl")
	first, second := begin(t, path), begin(t, path)
	first.get("a", "")
	second.get("x", "")
	settle(t, path)
	wantKeys(t, path, "a", "x")
	first.get("b", "")
	second.get("y", "")
	second.close()
	wantKeys(t, path, "xy", "ab")
	first.get("c", "")
	_ = first.recorder.journal.append([]byte(`{"removed":false,"edges":[{"ind`))
	first.kill()
	settle(t, dir)
	wantKeys(t, path, "xy", "abc")
	if recording(path).hasJournals() {
		t.Error("the journals are still there")
	}
}

func TestJournalsFromACloneChangeNoFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "used.jsonl")
	s := begin(t, path)
	s.get("a", "")
	s.kill()
	if err := os.Chmod(recording(path).journalDir(), 0o755); err != nil {
		t.Fatal(err)
	}
	settle(t, dir)
	settle(t, path)
	wantKeys(t, path)
}

func TestAnUpdateThatIsCutShortIsMended(t *testing.T) {
	path := filepath.Join(t.TempDir(), "used.jsonl")
	for _, want := range [][]string{{"a"}, {"a", "a"}} {
		finished, _ := os.ReadFile(path)
		s := begin(t, path)
		s.get("a", "")
		settle(t, path)
		whole, _ := os.ReadFile(path)
		cuts := []int{len(finished), len(finished) + 1, len(whole) / 2, len(whole) - 2, len(whole) - 1}
		if packEnd := bytes.IndexByte(whole, '\n'); finished == nil {
			cuts = append(cuts, packEnd, packEnd+1, packEnd+5)
		}
		for _, cut := range cuts {
			if err := os.Truncate(path, int64(max(cut, len(finished)))); err != nil {
				t.Fatal(err)
			}
			settle(t, path)
			if mended, _ := os.ReadFile(path); !bytes.Equal(mended, whole) {
				t.Fatalf("cut at %d of %d, it became %s", cut, len(whole), mended)
			}
		}
		s.close()
		wantKeys(t, path, want...)
	}
}

func TestNothingChangesAFileThatIsBeingRead(t *testing.T) {
	defer func(usual time.Duration) { lockWait = usual }(lockWait)
	lockWait = 10 * time.Millisecond
	path := filepath.Join(t.TempDir(), "used.jsonl")
	s := begin(t, path)
	s.get("a", "")
	release, err := Settle([]string{path, filepath.Dir(path)})
	if err != nil {
		t.Fatal(err)
	}
	settle(t, path) // a second reader cannot write, and has no need to
	s.get("b", "")
	releaseThird, err := Settle([]string{path})
	if releaseThird(); !errors.Is(err, errBusy) {
		t.Errorf("a reader that would miss a call got %v", err)
	}
	s.close()
	if wantKeys(t, path, "a"); len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "the latest calls stay in") {
		t.Errorf("the warnings are %q", s.warnings)
	}
	release()
	settle(t, path)
	wantKeys(t, path, "ab")
}

func TestEarlyCallsAreKeptOnceWhenTheyAreRecordedAgain(t *testing.T) {
	for _, isKilledMidway := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "used.jsonl")
		s := begin(t, path)
		s.recorder.contracts.plain.awaited = true
		s.get("a", "")
		s.get("b", "")
		settle(t, path)
		early := s.recorder.journal.path
		unwithdrawn, _ := os.ReadFile(early)
		s.recorder.guarded(func() { s.recorder.stopAwaiting(plainListing{}) })
		if isKilledMidway {
			if err := os.WriteFile(early, unwithdrawn, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		s.kill()
		settle(t, path)
		wantKeys(t, path, "ab")
	}
}

func TestAJournalHoldsNoSecret(t *testing.T) {
	const secret = "tr0ub4dor-and-3"
	path := filepath.Join(t.TempDir(), "used.jsonl")
	s := begin(t, path)
	s.get("a", "remember "+secret)
	settle(t, path)
	s.get("b", "password="+secret)
	s.get("c", "again "+secret)
	journal, _ := os.ReadFile(s.recorder.journal.path)
	s.kill()
	settle(t, path)
	wantKeys(t, path, "abc")
	if file, _ := os.ReadFile(path); bytes.Contains(journal, []byte(secret)) || bytes.Contains(file, []byte(secret)) {
		t.Errorf("the secret is in\n%s\nor\n%s", journal, file)
	}
}

func TestACallThatCannotBeSealedSpoilsNoOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "used.jsonl")
	s := begin(t, path)
	s.get("a", "")
	deep := strings.Repeat("[", limits.DocumentDepth-2) + strings.Repeat("]", limits.DocumentDepth-2)
	s.exchange("tools/call", `{"name":"get"}`, `{"content":[],"more":`+deep+`}`)
	s.get("b", "")
	s.close()
	if wantKeys(t, path, "a", "b"); len(s.warnings) != 1 {
		t.Errorf("the warnings are %q", s.warnings)
	}
}

func TestOnlyRecordingsAreAddedTo(t *testing.T) {
	const (
		skill = `{"bundle_version":"0.1.0","evidence":{"producer":"supervisor 0.2.0"}}` + "\n"
		pack  = `{"invariants":[],"server_fingerprint":"sha256:0"}` + "\n"
	)
	for content, isOurs := range map[string]bool{
		"": true, skill: true, pack + skill: true, strings.TrimSpace(skill): true, skill + "\n" + pack: true,
		pack: false, skill + "my note\n": false, "my note\n" + skill: false,
		`{"name": "my checks", "invariants": ["stock is never negative"]}`: false,
		`{"bundle_version": "3"}`: false, `{"bundle_version":`: false,
		strings.Replace(skill, `"}`, `","charter_ref":"sha256:0"}`, 1): false,
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		s := begin(t, path)
		s.get("a", "")
		s.close()
		after, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		isUntouched := string(after) == content && len(entries) == 1
		if (s.warnings == nil) != isOurs || isUntouched == isOurs || !bytes.HasPrefix(after, []byte(content)) {
			t.Errorf("%q: got %q, and left %q among %d files", content, s.warnings, after, len(entries))
		}
		for line := range bytes.Lines(after) {
			if isOurs && len(line) > 1 && !json.Valid(line) {
				t.Errorf("%q: it has the line %q", content, line)
			}
		}
	}
}

// BenchmarkCall measures what the proxy does before it passes on an answer, and as all-ns/op with the sealing too.
func BenchmarkCall(b *testing.B) {
	for _, size := range []int{200, 40_000} {
		b.Run(fmt.Sprint(size, "-bytes"), func(b *testing.B) {
			const sentence = "The parcel 4711 left Lisbon on Monday. "
			s, text := begin(b, filepath.Join(b.TempDir(), "used.jsonl")), strings.Repeat(sentence, size/len(sentence))
			began := time.Now()
			for b.Loop() {
				s.get("a", text)
			}
			s.close()
			b.ReportMetric(float64(time.Since(began))/float64(b.N), "all-ns/op")
		})
	}
}
