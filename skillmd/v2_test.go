package skillmd_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/schemas"
)

// Published files are checked against version 2, so a failure here is mended in the code, never in the .md file.
func TestVersion2IsFrozen(t *testing.T) {
	for _, file := range []string{
		"testdata/mcp.json", "testdata/hostile.json", "testdata/explored.json",
		corpus + "ingest-mixed-records.json", corpus + "export-full.json",
		corpus + "teach-single-turn.json", corpus + "teach-undeclared-capability.json",
	} {
		_, got := compile(t, must(os.ReadFile(file)))
		if want := must(os.ReadFile("testdata/v2/" + strings.TrimSuffix(filepath.Base(file), ".json") + ".md")); got !=
			string(want) {
			t.Errorf("%s now compiles to\n%s", file, got)
		}
	}
}

func called(tool, id string) schemas.Edge {
	return schemas.Edge{
		Kind: "mcp_call", Capability: "&host.shell", CallID: id,
		ToolCall: &schemas.ToolCall{Server: "s", Name: tool, Arguments: []byte(`{}`)},
	}
}

func answered(text, id, outcome string) schemas.Edge {
	return schemas.Edge{Kind: "observe", Observation: must(json.Marshal(text)), CallID: id, Outcome: outcome}
}

func TestResultsStayWithTheirCalls(t *testing.T) {
	const head = "`s`\n   - Arguments: `{}`\n   - "
	denial := schemas.Edge{Kind: "authorize", Decision: "deny", DeniedCapability: "&host.shell"}
	examiners := called("a", "")
	examiners.Purpose = schemas.PurposeExaminerCheck
	for name, c := range map[string]struct {
		edges    []schemas.Edge
		steps    int
		contains string
	}{
		"by id": {[]schemas.Edge{called("a", "1"), called("b", "2"), answered("B", "2", ""), answered("A", "1", "")},
			2, "`a` of " + head + "Result: `\"A\"`"},
		"no guess": {[]schemas.Edge{called("a", ""), called("b", ""), answered("B", "", ""), answered("A", "", "")},
			2, "does not say which of these 2 calls"},
		"one of two failed": {
			[]schemas.Edge{called("a", ""), called("b", ""), answered("B", "", "tool_error"), answered("A", "", "")},
			0, "`a` may have failed"},
		"error text":    {[]schemas.Edge{called("a", ""), answered("Error: no shelf", "", "")}, 0, "`a` failed"},
		"refused after": {[]schemas.Edge{called("a", ""), denial, answered("No", "", "")}, 0, "Refusal: `\"No\"`"},
		"an examiner's": {[]schemas.Edge{examiners, answered("A", "", "")}, 0, "called no tool"},
		"long integer": {[]schemas.Edge{called("a", ""), answered(`{"id":9007199254740993}`, "", "")},
			1, `{"id": 9007199254740993}`},
		"explanation": {[]schemas.Edge{{Kind: "assistant_message", Observation: []byte(`"Why"`)}, called("a", "")},
			1, "Explanation: `\"Why\"`"},
	} {
		_, got := compile(t, sealed("a", "a", c.edges...))
		if strings.Count(got, ". Call `") != c.steps || !strings.Contains(got, c.contains) {
			t.Errorf("%s: want %d steps and %q in\n%s", name, c.steps, c.contains, got)
		}
	}
}

func taught(evidence schemas.Evidence, edges ...schemas.Edge) []byte {
	var s schemas.Skill
	if err := json.Unmarshal(sealed("a", "a", edges...), &s); err != nil {
		panic(err)
	}
	s.Evidence = evidence
	s.ContentHash = must(hash.Content(must(json.Marshal(s))))
	return must(json.Marshal(s))
}

func TestACharterTellsItsOwnErrors(t *testing.T) {
	_, got := compile(t, taught(schemas.Evidence{ErrorPattern: "^Oops"},
		called("a", ""), answered("Oops", "", ""), called("b", ""), answered("Error: a note's title", "", "")))
	if !strings.Contains(got, "`a` failed") || !strings.Contains(got, "1. Call `b`") {
		t.Errorf("got\n%s", got)
	}
}

func TestNamesFollowTheCell(t *testing.T) {
	name := func(model, size string) string {
		front, _ := compile(t, taught(schemas.Evidence{Model: model, Manifestation: schemas.Cell{"size": size}},
			called("a", ""), answered("A", "", "")))
		return front.Name
	}
	if first, again, other := name("a", "small"), name("b", "small"), name("a", "big"); first != again || first == other {
		t.Errorf("got %s, %s when taught again, and %s for another cell", first, again, other)
	}
}
