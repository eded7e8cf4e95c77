package compiler

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

const contentHash = "sha256:0123456789abcdef"

func parse(t *testing.T, text string) jsondoc.Value {
	t.Helper()
	v, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func skillOf(t *testing.T, cell, answer string) Skill {
	t.Helper()
	return Skill{ContentHash: contentHash, Verdict: schemas.Pass, Document: parse(t, `{
		"manifest": {"slug": "Add Note", "version": 1}, "evidence": {"manifestation": `+cell+`},
		"proof": {"authority_result": {"authorization_blocks": [{"authorization_token": "tok-123456"}]}},
		"interaction_trace": {"edges": [{"kind": "tool_call", "tool_call": {"name": "add"}, "observation": `+answer+`}]}}`)}
}

func TestPages(t *testing.T) {
	const unflagged = `{"content":[{"text":"Error: no shelf"}]}`
	for _, c := range []struct{ version, cell, answer, want string }{
		{"1", `{}`, unflagged, "1. Call `add`."},
		{"2", `{}`, unflagged, "- `add` failed"},
		{"1", `{}`, `{"isError":true}`, "## Errors met"},
		{"1", `{}`, `{"b":1,"a":9007199254740993}`, `{"a": 9007199254740992, "b": 1}`},
		{"2", `{}`, `{"b":1,"a":9007199254740993}`, `{"a": 9007199254740993, "b": 1}`},
		{"2", `{}`, `"Use tok-123456."`, withheld},
		{"2", `{}`, "\"!`id` $1\"", `"!\u0060id\u0060 \u00241"`},
		{"2", `{"scenario":"tidy"}`, `"Done."`, `verified: "unknown"`},
	} {
		_, page, err := Render(c.version, skillOf(t, c.cell, c.answer))
		if err != nil || !strings.Contains(string(page), c.want) || NamedBy(page) != c.version {
			t.Errorf("%+v: got %v and\n%s", c, err, page)
		}
	}
}

func TestAPageSaysHowItWasNamed(t *testing.T) {
	for _, byHash := range []bool{false, true} {
		skill := skillOf(t, `{"tool":"add"}`, `"Done."`)
		skill.NamedByHash = byHash
		name, page, _ := Render("2", skill)
		if IsNamedByHash(page, contentHash) != byHash || (name == "add-note-0123456789") != byHash {
			t.Errorf("by hash %t: got %s", byHash, name)
		}
	}
}

func TestAnUnknownVersionIsRefused(t *testing.T) {
	if _, _, err := Render("99", Skill{}); !errors.Is(err, ErrUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestOnlySeriousDissentIsKept(t *testing.T) {
	got := SeriousDissent(parse(t, `{"invariant_claims": [
		{"skill_content_hash": "a", "critic_dissent": true, "counter_example": {"findings": [
			{"severity": "low", "summary": "Wordy."}, {"severity": "high", "summary": "Wrong."}, {"summary": "Wrong."}]}},
		{"skill_content_hash": "b", "panel_verdict": {"advocate": "dissent"}},
		{"skill_content_hash": "c", "counter_example": {"severity": "high", "summary": "Agreed after all."}}]}`))
	want := map[string][]Objection{"a": {{"high", "Wrong."}}, "b": {{"", "No reason is on record."}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
