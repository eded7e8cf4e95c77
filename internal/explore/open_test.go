package explore

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

func TestAnOpenObjectGetsTheMembersThatErrorsAskFor(t *testing.T) {
	const schema = `{"required":["todos"],"properties":{"todos":{"type":"array","items":{"type":"object"}}}}`
	for _, complaint := range []string{
		`Todo at index 0 missing required fields: {'status', 'content'}%.0s`, `Missing fields: content, status%.0s`,
		`Error executing tool: '%s'`, `%s is required`, `Each todo must have "%s"`,
	} {
		serve := func(_ context.Context, call body.Call) (body.Result, error) {
			given, _ := jsondoc.Parse(call.Arguments)
			todo, text, outcome := given.Get("todos").Item(0), "Saved", trace.OK
			if !todo.Get("status").Is("pending") {
				text, outcome = "Invalid status. It must be one of {'pending', 'finished'}", trace.ToolError
			}
			for _, name := range []string{"status", "content"} {
				if !todo.Get(name).Exists() {
					text, outcome = fmt.Sprintf(complaint, name), trace.ToolError
				}
			}
			observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text))
			return body.Result{Observation: observation, Outcome: outcome}, nil
		}
		c := newSetting(Request{Tools: []body.Tool{{Name: "write_todos", InputSchema: []byte(schema)}}})
		c.hasKnownState = true
		found := c.newTrial(serve, "").find(t.Context(), c.tools[0], 8, false)
		if given, _ := jsondoc.Parse(found.answer.arguments); !found.worked() || given.At("/todos/0").Len() != 2 {
			t.Errorf("told %q, it ends at %s: %s", complaint, found.answer.arguments, found.answer.text)
		}
	}
}

func TestARequiredListIsLeftEmptyIfItCanNameNothingYet(t *testing.T) {
	const schema = `{"required":["name","dependencies"],"properties":{"name":{"type":"string"},` +
		`"dependencies":{"type":"array","items":{"type":"integer"}}}}`
	serve := func(_ context.Context, call body.Call) (body.Result, error) {
		if given, _ := jsondoc.Parse(call.Arguments); given.Get("dependencies").Len() > 0 {
			return body.Result{Observation: []byte(`{"error":"Dependency task not found"}`), Outcome: trace.ToolError}, nil
		}
		return body.Result{Observation: []byte(`{"id":1}`), Outcome: trace.OK}, nil
	}
	c := newSetting(Request{Tools: []body.Tool{{Name: "add_task", InputSchema: []byte(schema)}}})
	c.hasKnownState = true
	session := c.newTrial(serve, "")
	found := session.find(t.Context(), c.tools[0], 4, true)
	full, _ := jsondoc.Parse(session.plan(c.tools[0], found.step.full()).arguments)
	if !found.worked() || full.Get("dependencies").Len() == 0 {
		t.Errorf("the search ends at %s, and a full record is %s", found.answer.arguments, full.Raw())
	}
}

func TestAnExampleInADescriptionGivesTheForm(t *testing.T) {
	const list, each = `{"type":"array","items":{"type":"object"}}`, `{"name": "Al", "age": 3, "notes": ["Tall"]}`
	for _, c := range []struct{ schema, description, want string }{
		{list, "Each entity: " + each, `[{"age":2,"name":"","notes":[""]}]`},
		{list, `Example: {"entities": [` + each + "]}", `[{"age":2,"name":"","notes":[""]}]`},
		{list, "Returns " + each, `[{}]`},
		{`{"type":"string"}`, `entities: JSON, as in [{"a": 1}]`, `"[{\"a\":1}]"`},
	} {
		schema := `{"required":["entities"],"properties":{"entities":` + c.schema + `}}`
		create := body.Tool{Name: "create", Description: c.description, InputSchema: []byte(schema)}
		s := newSetting(Request{Tools: []body.Tool{create}})
		s.hasKnownState = true
		planned := s.newTrial(nil, "").plan(s.tools[0], variation{})
		sent := string(planned.arguments)
		for _, invented := range planned.inventions() {
			sent = strings.ReplaceAll(sent, invented, "")
		}
		if sent != `{"entities":`+c.want+`}` {
			t.Errorf("told %q, it sends %s", c.description, planned.arguments)
		}
	}
}

func TestABatchThatSkipsAnItemIsGivenWhatItAsksFor(t *testing.T) {
	const schema = `{"required":["todos"],"properties":{"todos":{"type":"array","items":{"type":"object"}}}}`
	serve := func(_ context.Context, call body.Call) (body.Result, error) {
		text := `{"created":0,"blocked":["Invalid todo: missing 'name' field"]}`
		if given, _ := jsondoc.Parse(call.Arguments); given.At("/todos/0/name").Exists() {
			text = `{"created":1,"blocked":[]}`
		}
		observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text))
		return body.Result{Observation: observation, Outcome: trace.OK}, nil
	}
	c := newSetting(Request{Tools: []body.Tool{{Name: "add_todos", InputSchema: []byte(schema)}}})
	c.hasKnownState = true
	if found := c.newTrial(serve, "").find(t.Context(), c.tools[0], 8, false); !strings.Contains(found.answer.text, "1") {
		t.Errorf("it ends at %s: %s", found.answer.arguments, found.answer.text)
	}
}
