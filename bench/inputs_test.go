package bench

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

const at = "2026-01-01T00:00:00Z"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bundle has edges that each observe about size bytes of text, with an address that transcript_pii removes from the
// first.
func bundle(id, edges, size int, profile schemas.Profile) []byte {
	const line = `ask-for the \"task-list\" at the café, and mention @pantry in the notes\n`
	draft := seal.Draft{Name: "Read notes", Body: "simulator", Profile: profile, Origin: fmt.Sprint(id), At: at}
	text, from := strings.Repeat(line, size/len(line)), "baker@example.test"
	for n := range edges {
		draft.Edges = append(draft.Edges, schemas.Edge{TS: at, Kind: "observe",
			Observation: fmt.Appendf(nil, `{"n":%d,"content":"%s %s"}`, n, text, from)})
		from = ""
	}
	return append(must(seal.Skill(draft)), '\n')
}

// mcpSkills share a contract of one tool with 50 parameters.
func mcpSkills(count int) (stream []byte) {
	var properties []string
	for n := range 50 {
		properties = append(properties, fmt.Sprintf(`"p%d":{"type":"string","pattern":"^[a-z]{1,%d}$"}`, n, n+9))
	}
	tool := `{"name":"add","inputSchema":{"type":"object","properties":{` + strings.Join(properties, ",") + `}}}`
	contract := &schemas.Contract{
		ServerID: "notes", ServerVersion: "1", Tools: []json.RawMessage{[]byte(tool)}, IdempotentTools: []string{},
		ServerFingerprint: must(hash.Value([]byte(`{"tools":[` + tool + `]}`))),
	}
	for n := range count {
		call := schemas.Edge{
			TS: at, Kind: "tool_call", Capability: "mcp.notes.add", ToolID: "notes.add", ServerVersion: "1", Outcome: "ok",
			ToolCall:    &schemas.ToolCall{Server: "notes", Name: "add", Arguments: []byte(`{"p0":"milk"}`)},
			Observation: []byte(`{"content":[]}`),
		}
		skill := must(seal.Skill(seal.Draft{
			Name: "Add a note", Body: "simulator", Profile: schemas.ProfileNone, Origin: fmt.Sprint(n), At: at,
			Edges: []schemas.Edge{call}, Evidence: schemas.Evidence{MCP: contract},
		}))
		stream = append(append(stream, skill...), '\n')
	}
	return stream
}

// charter has a grid of cells, which must be a power of ten.
func charter(cells, skills int) []byte {
	var dimensions []string
	for ; cells > 1; cells /= 10 {
		dimensions = append(dimensions,
			fmt.Sprintf(`{"dimension":"d%d","values":["0","1","2","3","4","5","6","7","8","9"]}`, len(dimensions)))
	}
	return fmt.Appendf(nil, `{"charter_id":"bench","spec_version":"0.1","model":"builtin",
		"invariant_ref":{"table_uri":"urn:bench","invariant_id":"replay_fidelity","family":"embodiment"},
		"manifestation_space":[%s],"budget":{"max_skills":%d},"rubric":{"min_passing_gates":6}}`,
		strings.Join(dimensions, ","), skills)
}
