package explore

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

func TestAFormatOrAnEncodingGetsNoGuess(t *testing.T) {
	for property, want := range map[string][]string{
		`"format":{"default":"RFC3339","description":"The time format, such as 'Kitchen'. See 'current_time'."}`: {
			"RFC3339", "Kitchen",
		},
		`"encoding":{"type":"string","default":"utf8"}`: {"utf8", "utf-8"},
	} {
		stamp := body.Tool{Name: "add_stamp", InputSchema: []byte(`{"properties":{` + property + `}}`)}
		c := newSetting(Request{Tools: []body.Tool{stamp, {Name: "current_time"}}})
		c.hasKnownState = true
		var sent []string
		c.newTrial(nil, "").planBy(c.tools[0], variation{}.full(), nil, func(s *slot, all []candidate) (candidate, bool) {
			for _, each := range plausible(s, all) {
				sent = append(sent, each.text)
			}
			return candidate{}, false
		})
		if !slices.Equal(sent, want) {
			t.Errorf("for %s it would send %q", property, sent)
		}
	}
}

func TestASpanEndsAfterItStarts(t *testing.T) {
	const instant = `{"type":"string","description":"RFC 3339 datetime"}`
	given, _ := jsondoc.Parse(firstArguments(
		`{"required":["start","end"],"properties":{"start":` + instant + `,"end":` + instant + `}}`))
	if start, end := given.Get("start").Text(), given.Get("end").Text(); len(start) != len(end) || start >= end {
		t.Errorf("it sends %s", given.Raw())
	}
}

func TestAListThatIsDescribedAsIDsGetsOne(t *testing.T) {
	const schema = `{"required":["title"],"properties":{"title":{"type":"string"},"blocked_by":{"type":"array",` +
		`"items":{"type":"string"},"description":"Array of task IDs that must be completed first"}}}`
	serve := func(_ context.Context, call body.Call) (body.Result, error) {
		given, _ := jsondoc.Parse(call.Arguments)
		made := fmt.Appendf(nil, `{"id":"k3x9q2","title":%s}`, given.Get("title").Raw())
		return body.Result{Observation: made, Outcome: trace.OK}, nil
	}
	c := newSetting(Request{Tools: []body.Tool{{Name: "create_task", InputSchema: []byte(schema)}}})
	c.hasKnownState = true
	session := c.newTrial(serve, "")
	first := session.find(t.Context(), c.tools[0], 1, false)
	second, _ := jsondoc.Parse(session.plan(c.tools[0], first.step.full()).arguments)
	if !second.At("/blocked_by/0").Is("k3x9q2") {
		t.Errorf("it sends %s", second.Raw())
	}
}

func TestThePathOfAFileIsNotGivenADirectory(t *testing.T) {
	taking := func(name, description string) body.Tool {
		const schema = `{"required":["path"],"properties":{"path":{"type":"string","description":%q}}}`
		return body.Tool{Name: name, InputSchema: fmt.Appendf(nil, schema, description)}
	}
	serve := func(context.Context, body.Call) (body.Result, error) {
		return body.Result{Observation: []byte(`{"content":[]}`), Outcome: trace.OK}, nil
	}
	c := newSetting(Request{Tools: []body.Tool{
		taking("create_directory", "Path"), taking("write_file", "Path"), taking("extract_lines", "File path"),
	}})
	c.hasKnownState = true
	session := c.newTrial(serve, "")
	session.find(t.Context(), c.tools[0], 1, false)
	file := session.find(t.Context(), c.tools[1], 1, false).step.arguments
	if asked := session.plan(c.tools[2], variation{}).arguments; !slices.Equal(asked, file) {
		t.Errorf("it asks for %s, and the file is %s", asked, file)
	}
}
