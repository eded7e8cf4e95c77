package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/supervisor/supervisor/verify"
)

// drawText gives up to about size bytes that compress very well, or hardly at all.
func drawText(t *rapid.T, size int) string {
	words := rapid.SampledFrom([]int{1, size / 100, size / 6}).Draw(t, "words")
	if rapid.Bool().Draw(t, "compresses") {
		return strings.Repeat("flour ", words)
	}
	random, text := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "text"), 0)), []byte("flour")
	for n := range 6 * words {
		if text = append(text, byte('a'+random.IntN(26))); n%6 == 0 {
			text[len(text)-1] = ' '
		}
	}
	return string(text)
}

// drawWideCharter varies what makes a run costly to verify for its size.
func drawWideCharter(t *rapid.T) []byte {
	type object = map[string]any
	charter := object{
		"charter_id": "wide", "spec_version": "0.1", "model": "builtin", "description": drawText(t, 2000),
		"invariant_ref": object{"table_uri": "urn:test", "family": "governance", "invariant_id": "authority"},
		"budget":        object{"max_skills": rapid.IntRange(1, 8).Draw(t, "skills")},
		"rubric":        object{"min_passing_gates": 6},
	}
	var space, scenarios, gates []object
	numbered := func(prefix string, count int) (names []string) {
		for n := range count {
			names = append(names, fmt.Sprint(prefix, n))
		}
		return names
	}
	if ids := numbered("s", rapid.IntRange(0, 6).Draw(t, "scenarios")); ids != nil {
		trials := rapid.IntRange(2, 4).Draw(t, "trials")
		for _, id := range ids {
			step := object{"tool": "read_record", "arguments": object{"key": "pantry/flour"}}
			scenarios = append(scenarios, object{
				"id": id, "goal": drawText(t, 1000), "steps": []object{step},
				"answer": rapid.SampledFrom([]string{"5 kg.", "None."}).Draw(t, "answer"),
				"checks": []object{{"expect": `reply.contains("5")`}},
			})
		}
		space = append(space, object{"dimension": "scenario", "values": ids})
		charter["scenarios"], charter["budget"] = scenarios, object{"max_skills": trials * len(ids)}
		if rapid.Bool().Draw(t, "has trials") {
			charter["trials"] = trials
		}
	} else {
		for _, name := range numbered("d", rapid.IntRange(1, 5).Draw(t, "dimensions")) {
			space = append(space, object{"dimension": name, "values": numbered("v", rapid.IntRange(1, 10).Draw(t, "values"))})
		}
	}
	for _, id := range numbered("gate.own", rapid.IntRange(0, 3).Draw(t, "gates")) {
		gates = append(gates, object{"id": id, "expr": rapid.SampledFrom([]string{
			"true", "edges.size() > 1000", "edges.all(a, edges.exists(b, a.kind == b.kind))",
		}).Draw(t, "expression")})
	}
	if charter["manifestation_space"] = space; gates != nil {
		charter["gates"] = gates
	}
	text, _ := json.Marshal(charter)
	return text
}

func drawTranscript(t *rapid.T) []byte {
	transcript := []byte(`{"type":"user","message":{"content":"Count the jars"}}` + "\n")
	for n := range rapid.IntRange(1, 5).Draw(t, "calls") {
		transcript = fmt.Appendf(transcript, `{"type":"assistant","message":{"content":[`+
			`{"type":"tool_use","id":"c%[1]d","name":"mcp__pantry__list_jars","input":{"shelf":%[1]d}}]}}`+"\n"+
			`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c%[1]d","content":%q}]}}`+"\n",
			n, drawText(t, 100_000))
	}
	return transcript
}

func stdoutOf(t rapid.TB, stdin []byte, arguments ...string) []byte {
	var stderr bytes.Buffer
	cmd := exec.Command("supervisor", arguments...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	cmd.Env = append(cmd.Environ(), "SOURCE_DATE_EPOCH=1780000000")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", arguments[0], err, &stderr)
	}
	return out
}

func teachFrom(t rapid.TB, charter []byte) []byte {
	return stdoutOf(t, charter, "teach", "--quiet", "--base-url", "http://127.0.0.1:9", "-")
}

// expectAccepted verifies a stream, and what a pack command makes of it as a directory and as an archive.
func expectAccepted(t *rapid.T, parent string, stream []byte, pack ...string) {
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		t.Fatal(err)
	}
	stdoutOf(t, stream, append(pack, "-o", filepath.Join(dir, "dist"))...)
	want := verify.Bytes("run.jsonl", stream).Subjects[0].ContentHash
	for form, report := range map[string]*verify.Report{
		"stream":    verify.Paths(bytes.NewReader(stream), "-"),
		"directory": verify.Paths(nil, dir),
		"archive":   verify.Paths(bytes.NewReader(stdoutOf(t, stream, pack...)), "-"),
	} {
		if s := report.Subjects[0]; report.Status != verify.Verified || len(report.Subjects) > 1 || s.ContentHash != want {
			t.Fatalf("the %s is %s, with %d subjects: %v", form, report.Status, len(report.Subjects), s.Findings)
		}
	}
}

func TestWhatTeachAndPackWriteVerifies(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		run := teachFrom(t, drawWideCharter(t))
		expectAccepted(t, parent, run, "pack")
	})
}

func TestWhatRecordAndPackWriteVerifies(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		expectAccepted(t, parent, stdoutOf(t, drawTranscript(t), "record"), "pack", "--guide", "--publish-own-data")
	})
}
