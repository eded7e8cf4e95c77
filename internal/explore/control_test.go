package explore

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

func TestAWriteAnsweredLikeABadOneDidNotWork(t *testing.T) {
	for name, c := range map[string]struct {
		// takes is the id that the tool acts on. It says good for that, and bad for any other.
		takes, good, bad string
		mayDangle        bool
		// want is in the arguments of the call that is found, and is empty if none is.
		want string
	}{
		"the search goes on":           {"b-22", "Valmis", "Ei löydy", false, "b-22"},
		"nothing works":                {"", "", "Ei löydy", false, ""},
		"lenient, and a read shows it": {"a-11", "OK", "OK", false, "a-11"},
		"lenient, as a last resort":    {"", "", "OK", true, "a-11"},
	} {
		closed := false
		serve := func(_ context.Context, call body.Call) (body.Result, error) {
			text := fmt.Sprintf(`{"tasks":[{"id":"a-11"},{"id":"b-22"}],"closed":%v}`, closed)
			if given, _ := jsondoc.Parse(call.Arguments); call.Tool == "close_task" {
				if text = c.bad; c.takes != "" && given.Get("id").Is(c.takes) {
					text, closed = c.good, true
				}
				text += ": " + given.Get("id").Text()
			}
			observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text))
			return body.Result{Observation: json.RawMessage(observation), Outcome: trace.OK}, nil
		}
		setting := newSetting(Request{Tools: []body.Tool{
			{Name: "list_tasks", InputSchema: body.StringsSchema(), ReadOnly: true},
			{Name: "close_task", InputSchema: body.StringsSchema("id", "")},
		}})
		setting.hasKnownState = true
		session := setting.newTrial(serve, "")
		session.find(t.Context(), setting.tool("list_tasks"), 1, false)
		found := session.find(t.Context(), setting.tool("close_task"), 8, c.mayDangle)
		if found.worked() != (c.want != "") || !strings.Contains(string(found.answer.arguments), c.want) {
			t.Errorf("%s: %s worked: %v", name, found.answer.arguments, found.worked())
		}
	}
}

func TestADoubtedWriteMayHelpACallThatWorkedBeforeItWasKept(t *testing.T) {
	writer := func(name string, order int, wasDoubted bool) *step {
		return &step{tool: &tool{Tool: body.Tool{Name: name}, effect: Changes}, order: order, wasDoubted: wasDoubted}
	}
	main, doubted, dependent := writer("summarize", 1, false), writer("log", 3, true), writer("sign", 4, true)
	dependent.setup = []*step{main}
	r := &rehearsal{explorer: &explorer{history: []*step{main, writer("close", 2, false), doubted, dependent}}, main: main}
	if got := r.helpers(nil); len(got) != 1 || got[0] != doubted {
		t.Errorf("the helpers are %v, want only the doubted write that does not rest on the main call", got)
	}
}
