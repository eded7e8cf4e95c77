package claudecode

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/skillmd"
	"github.com/supervisor/supervisor/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded returns a transcript's skills, after checking that each one verifies and compiles.
func recorded(t *testing.T, transcript []byte, profile schemas.Profile) (skills []jsondoc.Value, tally Tally) {
	t.Helper()
	r := NewReader("t.jsonl", bytes.NewReader(transcript))
	for turn, err := range record.Turns(r) {
		skill := must(must(turn, err).Seal(profile))
		if report := verify.Bytes("skill.json", skill); report.Status != verify.Verified {
			t.Fatalf("%s: %v", report.Status, report.Subjects[0].Findings)
		}
		if _, _, err := skillmd.Compile(skill); err != nil {
			t.Fatal(err)
		}
		skills = append(skills, must(jsondoc.Parse(skill)))
	}
	return skills, r.Tally
}

// asWorkbenchHasThem returns a skill's edges without the members that Workbench does not record.
func asWorkbenchHasThem(skill jsondoc.Value) jsondoc.Value {
	ours := regexp.MustCompile(`"(call_id|outcome)":"[^"]*",|"message":\d+,`)
	return must(jsondoc.Parse(ours.ReplaceAll(skill.Get("interaction_trace", "edges").Raw(), nil)))
}

func TestCorpusInEveryEncoding(t *testing.T) {
	files := must(filepath.Glob("../../../testdata/corpus/transcripts/*.jsonl"))
	if len(files) < 4 {
		t.Fatalf("found only %v", files)
	}
	for _, file := range files {
		plain := must(os.ReadFile(file))
		want := must(jsondoc.Parse(must(os.ReadFile(strings.TrimSuffix(file, "jsonl") + "expected.json"))))
		crlf := bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))
		for _, transcript := range [][]byte{
			plain, append([]byte("\ufeff"), crlf...),
			must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)),
			must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(plain)),
		} {
			skills, tally := recorded(t, transcript, schemas.ProfileNone)
			counts := must(jsondoc.From(tally))
			if len(skills) != want.Get("segments").Len() || !counts.Get("records_total").Equal(want.Get("records_total")) {
				t.Fatalf("%s: %d skills, %s", file, len(skills), counts.Raw())
			}
			for key, count := range want.Get("excluded").Members() {
				if got := counts.Get("excluded", key.Text()); !got.Equal(count) {
					t.Errorf("%s: %s is %s, want %s", file, key.Text(), got.Raw(), count.Raw())
				}
			}
			for n, segment := range want.Get("segments").Items() {
				if got := asWorkbenchHasThem(skills[n]); !got.Equal(segment.Get("edges")) {
					t.Errorf("%s: turn %d has %s", file, n+1, got.Raw())
				}
				got := skills[n].Get("manifest", "capabilities_required").Texts()
				used := segment.Get("capabilities").Texts()
				if used != nil && !slices.Equal(got, used) {
					t.Errorf("%s: turn %d declares %v, want %v", file, n+1, got, used)
				}
			}
		}
		recorded(t, plain, schemas.ProfilePII)
		recorded(t, plain, schemas.ProfileFull)
	}
}

func TestToolNamesMapToCapabilities(t *testing.T) {
	for name, want := range map[string]string{
		"PowerShell": "&host.shell", "Grep": "&host.fs_read", "Edit": "&host.fs_write",
		"WebSearch": "&net.http", "Agent": "&agent.spawn", "TaskUpdate": "ambient", "Skill": "&host.unknown_skill",
		"ambient": "&host.unknown_ambient", "read": "&host.unknown_read",
		"": "&host.unknown_unnamed", "mcp__half": "&host.unknown_mcp_half",
		"mcp__My.Notes__a__b": "&mcp.my_notes", "mcp__在庫__x": "&mcp.unnamed",
	} {
		if got := callOf(name).Capability; got != want {
			t.Errorf("%q has %s, want %s", name, got, want)
		}
	}
}

func TestALongPromptShowsNoPartOfASecret(t *testing.T) {
	// The first key shrinks to a marker, which brings the cut into view.
	for length := 8150; length < 8192; length++ {
		prompt := "sk-" + strings.Repeat("a", length) + " sk-" + strings.Repeat("Z", 30)
		skills, _ := recorded(t, []byte(`{"type":"user","message":{"content":"`+prompt+`"}}`), schemas.ProfilePII)
		if bytes.Contains(skills[0].Raw(), []byte("sk-Z")) {
			t.Fatalf("after %d bytes: %s", length, skills[0].Raw())
		}
	}
}

func TestALineOverTheLimitIsRefused(t *testing.T) {
	l := newLines("t.jsonl", strings.NewReader("{}\n\n"+strings.Repeat("x", 1<<20+1)), 1<<20)
	must(l.next())
	if _, err := l.next(); err == nil || err.Error() != "t.jsonl:3: the line is over the size limit of 1 MiB" {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRecord(b *testing.B) {
	output := strings.Repeat(`the quick brown fox jumps over the lazy dog\n`, 100) + "baker@example.test"
	transcript := `{"type":"user","message":{"content":"go"}}` + "\n" +
		strings.Repeat(`{"type":"user","message":{"content":[{"type":"tool_result","content":"`+output+`"}]}}`+"\n", 4000)
	b.SetBytes(int64(len(transcript)))
	b.ReportAllocs()
	for b.Loop() {
		for turn, err := range record.Turns(NewReader("t.jsonl", strings.NewReader(transcript))) {
			must(must(turn, err).Seal(schemas.ProfilePII))
		}
	}
}
