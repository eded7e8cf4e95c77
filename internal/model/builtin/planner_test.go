package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/contract"
	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/trace"
)

func TestArgumentsFitTheirSchema(t *testing.T) {
	for _, property := range []string{
		`{"type":"string","minLength":40}`, `{"type":"string","maxLength":3}`, `{"type":"string","pattern":"^[A-Z]{2}-\\d{4}(x|y)$"}`,
		`{"type":"integer","minimum":50,"multipleOf":7}`, `{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`, `{"type":"integer","maximum":-3}`,
		`{"enum":[null,4]}`, `{"const":{"a":1}}`, `{"type":["null","boolean"]}`, `{"anyOf":[{"type":"null"},{"$ref":"#/$defs/point"}]}`,
		`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"string"}}`, `{"type":"array","maxItems":0}`,
		`{"type":"array","prefixItems":[{"type":"integer"},{"type":"string"}],"items":false}`,
	} {
		tool := body.Tool{Name: "probe", InputSchema: json.RawMessage(`{"type":"object","required":["x"],"properties":{"x":` + property +
			`},"$defs":{"point":{"type":"object","required":["y"],"properties":{"y":{"type":"number"}}}}}`)}
		made := newPlanner(model.LeadRequest{}, nil).arguments(tool, 0)
		arguments, err := jsondoc.Parse(made)
		if fit, why := new(contract.Checker).Check(schemaOf(tool), arguments); err != nil || fit != contract.Fits {
			t.Errorf("%s does not fit %s: %v %s", made, property, err, why)
		}
	}
}

func TestARecursiveSchemaEnds(t *testing.T) {
	tool := body.Tool{InputSchema: json.RawMessage(`{"required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"}}}`)}
	if _, err := jsondoc.Parse(newPlanner(model.LeadRequest{}, nil).arguments(tool, 0)); err != nil {
		t.Error(err)
	}
}

// A ticketDesk already holds a ticket of the user's, and gives each new one an id.
type ticketDesk struct {
	messages, calls []string
}

func (d *ticketDesk) Next() (message string, ok bool) {
	if ok = len(d.messages) > 0; ok {
		message, d.messages = d.messages[0], d.messages[1:]
	}
	return message, ok
}

func (*ticketDesk) Say(string) {}

func (d *ticketDesk) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	d.calls = append(d.calls, tool+string(arguments))
	answer := map[string]string{"create_ticket": `{"id":"T-2"}`, "list_tickets": `{"tickets":[{"id":"T-1"}]}`}[tool]
	if answer == "" && !strings.Contains(string(arguments), `"T-`) {
		return body.Result{Observation: json.RawMessage(`{"error":"no such ticket"}`), Outcome: trace.ToolError}, nil
	}
	return body.Result{Observation: json.RawMessage(`{"structuredContent":` + cmp.Or(answer, "{}") + `}`), Outcome: trace.OK}, nil
}

func TestPlans(t *testing.T) {
	id := body.StringsSchema("id", "The ticket's id.")
	tools := []body.Tool{
		{Name: "list_tickets", InputSchema: body.StringsSchema(), ReadOnly: true},
		{Name: "get_ticket", InputSchema: id, ReadOnly: true},
		{Name: "delete_ticket", InputSchema: id},
		{Name: "create_ticket", InputSchema: body.StringsSchema("priority", "Either 'low' or 'high'.")},
	}
	for name, test := range map[string]struct {
		message  string
		tools    []body.Tool
		examples []string
		last     string
	}{
		"makes what a tool needs":       {"Use delete_ticket.", tools, nil, `delete_ticket{"id":"T-2"}`},
		"reads choices from the prose":  {"Use create_ticket.", tools, nil, `create_ticket{"priority":"low"}`},
		"reads what exists if it must":  {"Use get_ticket. " + changeNothing, tools, nil, `get_ticket{"id":"T-1"}`},
		"never writes to what it found": {"Use delete_ticket.", tools[:3], nil, `delete_ticket{"id":"example-ticket-0-403"}`},
		"takes a tool's example":        {"Use delete_ticket.", tools, []string{`delete_ticket {"id": "T-7"}`}, `delete_ticket{"id":"T-7"}`},
		"takes a parameter's example":   {"Use get_ticket.", tools, []string{`{"id": "T-8"}`}, `get_ticket{"id":"T-8"}`},
		"takes NAME=VALUE":              {"Use get_ticket.", tools, []string{"id=T-9"}, `get_ticket{"id":"T-9"}`},
	} {
		desk := &ticketDesk{messages: []string{test.message}}
		err := Model{}.Lead(t.Context(), model.LeadRequest{Tools: test.tools, Examples: test.examples}, desk, nil)
		if err != nil || desk.calls[len(desk.calls)-1] != test.last {
			t.Errorf("%s: %v, calls %q, want the last to be %s", name, err, desk.calls, test.last)
		}
	}
}
