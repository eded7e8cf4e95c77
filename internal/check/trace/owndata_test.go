package trace

import (
	"fmt"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestOwnData(t *testing.T) {
	const taught, page = `"producer":"supervisor 0.2.0","charter_ref":"x"`, `{"url":"http://localhost:3000/"}`
	for _, c := range []struct{ evidence, body, observation, want string }{
		{taught, "browser", page, "a site of your own"},
		{taught, "browser", `{"url":"http://practice.test.example/"}`, "a site of your own"},
		{taught, "browser", `{"url":"http://practice.test/tools"}`, ""},
		{taught, "simulator", page, ""},
		{taught + `,"mcp":{}`, "simulator", page, "a server with no known state"},
		{taught + `,"mcp":{},"known_state":{"by":"scratch"}`, "simulator", page, ""},
		{`"producer":"supervisor 0.2.0"`, "host", page, "a recording of real use"},
	} {
		skill, err := jsondoc.Parse(fmt.Appendf(nil,
			`{"evidence":{%s},"manifest":{"body_choice":%q},"interaction_trace":{"edges":[{"observation":%s}]}}`,
			c.evidence, c.body, c.observation))
		if got := OwnData(skill); err != nil || got != c.want {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}
