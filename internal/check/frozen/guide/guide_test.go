package guide

import (
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func called(server, tool, arguments, text string) string {
	return fmt.Sprintf(`{"kind":"tool_call","outcome":"ok","tool_call":{"server":%q,"name":%q,"arguments":%s},`+
		`"observation":{"content":[{"text":%q}]}}`, server, tool, arguments, text)
}

func recording(t *testing.T, edges ...string) Skill {
	t.Helper()
	document, err := jsondoc.Parse([]byte(`{"interaction_trace":{"edges":[` + strings.Join(edges, ",") + `]}}`))
	if err != nil {
		t.Fatal(err)
	}
	return Skill{Hash: document.Hash().String(), Document: document, Sound: true}
}

func TestWhatAGuideLearnsFromCalls(t *testing.T) {
	used := recording(t,
		called("Größe", "addNote", `{"title":""}`, "Error: no title"),
		called("Größe", "addNote", `{"title":"Tea"}`, `{"id":"note-1234"}`),
		called("Größe", "get_note", `{"id":"note-1234"}`, `{"title":"Tea"}`))
	unsound := recording(t, called("Größe", "delete_note", `{}`, "Done."))
	unsound.Sound = false
	name, files, _, err := Compile(Evidence{Recorded: []Skill{used, unsound}}, nil)
	page := string(files["SKILL.md"])
	if err != nil || name != "grosse" || strings.Contains(page, "note-1234") {
		t.Fatalf("got %s, %v and\n%s", name, err, page)
	}
	for _, want := range []string{
		"add/get note", "2. `get_note {\"id\": <id from step 1>}`", "Untested: `delete_note`", "with no error flag",
		"It worked with `\"Tea\"` as `title`",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("%s is not in\n%s", want, page)
		}
	}
	if _, again, _, _ := Compile(Evidence{Recorded: []Skill{unsound, used}}, nil); string(again["SKILL.md"]) != page {
		t.Errorf("in another order, the evidence gives\n%s", again["SKILL.md"])
	}
}

func TestAGuideIsForExactlyOneServer(t *testing.T) {
	for want, skills := range map[string][]Skill{
		"needs a curriculum":  nil,
		"calls no MCP server": {recording(t)},
		"is for one server":   {recording(t, called("a", "x", `{}`, "")), recording(t, called("b", "y", `{}`, ""))},
	} {
		if _, _, _, err := Compile(Evidence{Recorded: skills}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, and not %q", err, want)
		}
	}
}
