package explore

import (
	"context"
	"fmt"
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
