package bug

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A pattern that reads a good write as a refusal would make the write's effect a bug.
func TestAChosenErrorPatternAccusesNobody(t *testing.T) {
	const tools = `[{"name":"list_notes","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
		{"name":"add_note","inputSchema":{"type":"object"}},{"name":"update_note","inputSchema":{"type":"object"}}]`
	listed, _ := jsondoc.Parse([]byte(tools))
	byName, _ := contract.Tools(listed)
	edge := func(tool, arguments, answer string) string {
		return fmt.Sprintf(`{"kind":"tool_call","tool_id":"s.%s","tool_call":{"name":%[1]q,"arguments":%s},"outcome":"ok",
			"observation":{"content":[{"type":"text","text":%q}]}}`, tool, arguments, answer)
	}
	for answer, isBug := range map[string]bool{"Stored it.": false, "Error: the store is full": true} {
		edges := []string{
			edge("add_note", `{"title":"weekly grocery plan"}`, `{"id":"n1"}`),
			edge("list_notes", `{}`, `[{"id":"n1","title":"weekly grocery plan"}]`),
			edge("update_note", `{"id":"n1","title":"spring garden jobs"}`, answer),
			edge("list_notes", `{}`, `[{"id":"n1","title":"spring garden jobs"}]`),
		}
		skill, err := jsondoc.Parse(fmt.Appendf(nil, `{"interaction_trace":{"edges":[%s]},"evidence":{
			"known_state":{"by":"scratch"},"error_pattern":"^(Stored|Error)",
			"mcp":{"server_id":"s","server_fingerprint":%q,"tools":%s}}}`,
			strings.Join(edges, ","), contract.Hash(byName), tools))
		if err != nil {
			t.Fatal(err)
		}
		accuses := func(bugs []Bug) bool {
			return slices.ContainsFunc(bugs, func(b Bug) bool { return b.Kind == RefusalChanged })
		}
		if s, err := sessionOf(skill); err != nil || !accuses(Find(s)) {
			t.Errorf("%q: the producer's own pattern shows no bug, so this tests nothing: %v", answer, err)
		}
		if shown, err := Shown(skill); err != nil || accuses(shown) != isBug {
			t.Errorf("%q: got %v, %v", answer, shown, err)
		}
	}
}

// skillOf returns a skill from a known state, with some tools and edges.
func skillOf(t *testing.T, tools string, edges ...string) jsondoc.Value {
	t.Helper()
	byName, _ := contract.Tools(mustParse(t, tools))
	return mustParse(t, fmt.Sprintf(`{"interaction_trace":{"edges":[%s]},"evidence":{"known_state":{"by":"scratch"},
		"mcp":{"server_id":"s","server_fingerprint":%q,"tools":%s}}}`,
		strings.Join(edges, ","), contract.Hash(byName), tools))
}

func TestWhatIsTakenOutOfAnEdgeMakesNoBug(t *testing.T) {
	const (
		tools = `[{"name":"get","inputSchema":{"type":"object"},
			"outputSchema":{"type":"object","properties":{"mail":{"type":"string","pattern":"@"}}}}]`
		answer = `,"observation":{"content":[],"structuredContent":{"mail":"a@b.test"}}`
		edge   = `{"kind":"tool_call","tool_id":"s.get","outcome":"ok",
			"tool_call":{"name":"get","arguments":{}}` + answer + `}`
	)
	for _, c := range []struct {
		old, forged, refusal string
		bugs                 int
	}{
		{"a@b.test", "nobody", "", 1},
		{"a@b.test", "[REDACTED_EMAIL]", "", 0},
		{answer, "", "lacks its arguments or its answer", 0},
		{`,"arguments":{}`, "", "lacks its arguments or its answer", 0},
		{`"kind":"tool_call"`, `"kind":"mcp_call"`, "calls no tool of its server", 0},
		{`"outcome"`, `"state_hash":"sha256:00","outcome"`, "does not have the hashes", 0},
	} {
		shown, err := Shown(skillOf(t, tools, strings.Replace(edge, c.old, c.forged, 1)))
		if len(shown) != c.bugs || (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%q for %q: got %v, %v", c.forged, c.old, shown, err)
		}
	}
}

// A content hash is the same however members are ordered, and a pack stores them sorted.
func TestTheOrderOfMembersChangesNoBug(t *testing.T) {
	const tools = `[{"name":"add_book","inputSchema":{"type":"object"}},
		{"name":"get_book","inputSchema":{"type":"object","properties":{"id":{"type":"string"}}},
		"annotations":{"readOnlyHint":true}}]`
	const get = `{"kind":"tool_call","tool_id":"s.get_book","outcome":"tool_error",
		"tool_call":{"name":"get_book","arguments":{"id":"b-7"}},"observation":{"isError":true,"content":[]}}`
	var counts []int
	for _, made := range []string{`{"id":"b-7","uuid":"u-9"}`, `{"uuid":"u-9","id":"b-7"}`} {
		shown, err := Shown(skillOf(t, tools, `{"kind":"tool_call","tool_id":"s.add_book","outcome":"ok",
			"tool_call":{"name":"add_book","arguments":{}},"observation":{"structuredContent":`+made+`}}`, get))
		if counts = append(counts, len(shown)); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(counts, []int{1, 1}) {
		t.Errorf("the two orders show %v bugs, and each should show one", counts)
	}
}
