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
