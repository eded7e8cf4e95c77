package verify_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/verify"
)

func Example() {
	// This skill's proof says pass, but its trace uses a capability that it does not declare.
	data, err := os.ReadFile("../testdata/corpus/forged/skill-04.json")
	if err != nil {
		panic(err)
	}
	report := verify.Bytes("skill.json", data)
	fmt.Println(report.Status)
	for _, f := range report.Subjects[0].Findings[1:] {
		fmt.Println(f.Code, f.Pointer)
	}
	// Output:
	// unverifiable
	// skill.gate_verdict /interaction_trace/edges/1/capability
	// skill.overall_verdict /proof/overall_verdict
}

func piped(documents ...object) input.Found {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(stream(documents...))), nil }
	return input.Found{Name: "input", Files: []input.File{{Name: "input.jsonl", Open: open}}}
}

func TestSubmissionsStandAlone(t *testing.T) {
	a, b := skill(says("a")), skill(says("b"))
	run := seal(curriculum(charter(), 2, a, b))
	const missing = "curriculum.missing_skill /skill_bundles/"

	expectOne(t, verify.Inputs(piped(b), piped(run), piped(a, a)), "")
	expectOne(t, verify.Inputs(piped(run, a), piped(b)), missing+"1")
	report := verify.Inputs(piped(run, a, b), piped(edit(a, "/skill_version=2")))
	if expectOne(t, report, "artifact.content_hash /content_hash"); report.Subjects[0].Status != verify.Verified {
		t.Error("another input spoilt the curriculum")
	}
}

func TestUnlistedSkillIsASubjectOfItsOwn(t *testing.T) {
	failing := seal(admit(skill(says("a"), edge(`{"kind":1}`)), "fail", "trace_completeness"))
	expect(t, check(seal(curriculum(charter(), 0)), failing), verify.Failed, "skill.not_passed "+edges+"/1")
}

func TestBadInput(t *testing.T) {
	good := string(stream(seal(skill(says("a")))))
	for data, finding := range map[string]string{
		"": "input.empty", " \n": "input.empty", "{} 1 null": "input.no_artifact",
		"[" + good + "]": "input.no_artifact", good + "{}": "input.no_artifact",
		good + good[:100]: "input.syntax", strings.Repeat("[", 1001): "input.limit",
		`{"` + fakeKey + `":1,"` + fakeKey + `":2}`: "input.duplicate_key",
	} {
		expectOne(t, verify.Bytes("a.json", []byte(data)), finding)
	}
	expectOne(t, verify.Inputs(), "input.empty")

	searched := piped(object{"name": "not ours"})
	searched.Files[0].Path = "input.jsonl"
	expectOne(t, verify.Inputs(searched), "input.empty")
	searched.Files = append(searched.Files, piped(charter()).Files...)
	if report := verify.Inputs(searched); report.Status != verify.Verified || len(report.Skipped) != 1 {
		t.Errorf("got %s", encode(report))
	}
	searched.Files[1].Open = func() (io.ReadCloser, error) { return nil, os.ErrPermission }
	expect(t, verify.Inputs(searched, piped()), verify.Unreadable, "input.unreadable", "input.empty")
}

func TestLongStreamKeepsItsOrder(t *testing.T) {
	var skills []object
	for n := range 200 {
		skills = append(skills, seal(skill(says(strings.Repeat("x", n*n*8)))))
	}
	report := verify.Inputs(piped(skills...))
	expectOne(t, report, "")
	for n, s := range skills {
		if got := report.Subjects[n]; got.ContentHash != s["content_hash"] || got.Line != n+1 {
			t.Fatalf("subject %d is from line %d", n, got.Line)
		}
	}
}

func TestDocumentIsNeverOtherThanWhatWasVerified(t *testing.T) {
	path, s := filepath.Join(t.TempDir(), "run.jsonl"), seal(skill(says("hello")))
	data := stream(charter(), s)
	write := func(data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(data)
	subject := verify.Paths(nil, path).Subjects[1]
	if got, err := subject.Document.Load(); !bytes.Equal(got.Raw(), encode(s)) {
		t.Errorf("got %s, %v", got.Raw(), err)
	}
	write(bytes.Replace(data, []byte("hello"), []byte("jello"), 1))
	if got, err := subject.Document.Load(); err == nil {
		t.Errorf("got %s from a changed file", got.Raw())
	}
}
