package trace

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestAReadCannotHoldACall(t *testing.T) {
	const read = `"observation":{"method":"prompts/get","params":{},"answer":{}}`
	for members, want := range map[string]bool{
		read:                                  true,
		read + `,"tool_call":{"name":"wipe"}`: false,
		read + `,"tool_id":"s.wipe"`:          false,
		read + `,"capability":"mcp.s.wipe"`:   false,
		`"observation":{"method":"tools/call","params":{},"answer":{}}`: false,
		`"observation":{"method":"prompts/get","params":{}}`:            false,
	} {
		edges, err := jsondoc.Parse([]byte(`[{"kind":"mcp_read",` + members + `}]`))
		if err != nil {
			t.Fatal(err)
		}
		for e := range In(edges) {
			if _, isWellFormed := ReadIn(e.Observation); (e.IsRead() && isWellFormed) != want {
				t.Errorf("%s: want %v", members, want)
			}
		}
	}
}
