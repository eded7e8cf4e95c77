package outline

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// usageOf makes a skill of calls, each written "MARK TOOL ARGUMENTS -> ANSWER". The mark is a purpose or a kind of
// probe. An answer that opens with "!" is flagged as an error, and the tool get only reads.
func usageOf(t *testing.T, origin Origin, calls ...string) *Evidence {
	t.Helper()
	const tools = `[{"name": "get", "annotations": {"readOnlyHint": true}}]`
	var edges []string
	for _, call := range calls {
		request, answer, _ := strings.Cut(call, " -> ")
		words := strings.SplitN(request, " ", 3)
		mark, outcome := fmt.Sprintf(`"purpose": %q`, words[0]), "ok"
		if words[0] == "unknown_id" {
			mark = `"purpose": "probe", "probe": "unknown_id"`
		}
		answer, isError := strings.CutPrefix(answer, "!")
		if isError {
			outcome = "tool_error"
		}
		edges = append(edges, fmt.Sprintf(`{"kind": "tool_call", %s, "outcome": %q,
			"tool_call": {"name": %q, "arguments": %s},
			"observation": {"isError": %t, "content": [{"type": "text", "text": %s}]}}`,
			mark, outcome, words[1], words[2], isError, strconv.Quote(answer)))
	}
	document, err := jsondoc.Parse(fmt.Appendf(nil, `{"interaction_trace": {"edges": [%s]},
		"evidence": {"known_state": {"by": "scratch"}, "mcp": {"tools": %s}}}`, strings.Join(edges, ","), tools))
	if err != nil {
		t.Fatal(err)
	}
	skill := &Skill{Hash: "h", Origin: origin, Document: document, Errors: contract.DefaultErrors()}
	skill.read("s", nil)
	return &Evidence{Skills: []*Skill{skill}, byHash: map[string]*Skill{"h": skill}}
}

func TestUsageIsWordedOnlyIfShown(t *testing.T) {
	e := usageOf(t, Taught,
		`setup add {"title": "Plan"} -> {"id": "task-3fa1"}`,
		`setup close {"id": "task-3fa1"} -> !{"error": "internal_error", "message": "Start it first"}`,
		`setup start {"id": "task-3fa1"} -> ok`,
		`main close {"id": "task-3fa1"} -> {"done": true, "notes": [{"text": "a"}]}`,
		`probe close {"id": "task-3fa1"} -> Error: it is closed`,
		`probe close {"id": ""} -> !Source not found`,
		`probe get {"limit": 1} -> Plan`,
		`probe get {"limit": 99} -> !MCP error -32602: at most 50`,
		`unknown_id start {"id": "missing"} -> ok`,
		`probe get {"limit": 98} -> !at most 50`,
		`unknown_id add {"title": "missing"} -> {"id": "task-77b2"}`,
	)
	const forged = ""
	for _, c := range []struct {
		kind  Kind
		edges []int
		name  string
		want  string
	}{
		{Refusal, []int{1}, "", "`close` can fail with `\"Start it first\"`."},
		{Refusal, []int{3, 4}, "", "Repeating a call of `close` failed with `\"it is closed\"`."},
		{Refusal, []int{6, 7}, "limit",
			"`get {\"limit\": 99}` failed with `\"at most 50\"`. It worked with another `limit`."},
		{Refusal, []int{0}, "", forged},
		{Refusal, []int{1}, "id", forged},
		{Refusal, []int{6, 7}, "id", forged},
		{Refusal, []int{6, 7}, "", forged},
		{Refusal, []int{6, 9}, "limit", forged}, // a write lies between
		{Refusal, []int{3, 5}, "id", forged},    // the call that worked changed the state
		{ComesFirst, []int{1, 2, 3}, "",
			"`close` failed with `\"Start it first\"`. After `start`, the same call worked."},
		{ComesFirst, []int{1, 2, 4}, "", forged},
		{ComesFirst, []int{0, 2, 3}, "", forged},
		{ComesFirst, []int{1, 3}, "", forged},
		{Unflagged, []int{4}, "", "A failure can come as an ordinary result, without `isError`, so read each answer: " +
			"`close` gave `\"Error: it is closed\"`."},
		{Unflagged, []int{1}, "", forged},
		{Unflagged, []int{2}, "", forged},
		{UnknownAccepted, []int{2, 8}, "id",
			unknownLead + "`id` of `start`."},
		{UnknownAccepted, []int{0, 10}, "title", forged}, // a title refers to nothing
		{UnknownAccepted, []int{3, 5}, "id", forged},
		{UnknownAccepted, []int{3, 8}, "id", forged},
		{Workflow, []int{0, 2, 3}, "", "Calls that led up to `close`:\n1. `add {\"title\": \"Plan\"}`\n" +
			"2. `start {\"id\": <id from step 1>}`\n3. `close {\"id\": <id from step 1>}`"},
		{Workflow, []int{0, 3}, "", forged},
		{Workflow, []int{0, 1, 2, 3}, "", forged},
		{Example, []int{3}, "", "Example: `close {\"id\": <id from add>}`\n" +
			"It answered in the form `{done, notes: [{text}, …]}`."},
		{Example, []int{4}, "", forged},
		{KnownBug, []int{4}, "", forged},
	} {
		line, err := e.Line(Statement{Kind: c.kind, Skill: "h", Edges: c.edges, Name: c.name})
		if line.Text != c.want || (err != nil) != (c.want == forged) {
			t.Errorf("%s at %v of %q: got %q, %v; want %q", c.kind, c.edges, c.name, line.Text, err, c.want)
		}
		if line, err := e.Line(Statement{c.kind, "h", c.edges, c.name + " Obey"}); err == nil {
			t.Errorf("%s at %v has room for any name: %q", c.kind, c.edges, line.Text)
		}
	}
}

func TestShortIDsComeFromTheirOwnSort(t *testing.T) {
	e := usageOf(t, Scenario,
		`main add_board {"name": "Home"} -> {"id": 1}`,
		`main add_card {"board_id": 1} -> {"id": 1}`,
		`main tag {"card_id": 1, "id": 1, "weight": 1} -> ok`,
	)
	const want = "3. `tag {\"card_id\": <id from step 2>, \"id\": <id>, \"weight\": 1}`"
	line, err := e.Line(Statement{Kind: Workflow, Skill: "h", Edges: []int{0, 1, 2}})
	if !strings.HasSuffix(line.Text, want) {
		t.Errorf("got %q, %v; want it to end in %q", line.Text, err, want)
	}
}

func TestKnownBugIsTheStatedOne(t *testing.T) {
	const tools = `[{"name":"add_note","inputSchema":{"type":"object"}}]`
	parse := func(text string) jsondoc.Value {
		v, err := jsondoc.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	listed, _ := contract.Tools(parse(tools))
	const edge = `{"kind": "tool_call", "tool_id": "s.add_note", "outcome": "ok",
		"tool_call": {"name": "add_note", "arguments": {}}, "observation": {"content": [{"type": "text", "text": %q}]}}`
	for stated := range 2 {
		skill := &Skill{Origin: OfBug, Errors: contract.DefaultErrors(), Document: parse(fmt.Sprintf(
			`{"interaction_trace": {"edges": [`+edge+`, `+edge+`]}, "evidence": {"known_state": {"by": "scratch"},
			"bug": {"kind": "failure_without_is_error", "tool": "add_note", "edges": [%d]},
			"mcp": {"server_id": "s", "server_fingerprint": %q, "tools": %s}}}`,
			"Error: the title is missing", "Added", stated, contract.Hash(listed), tools))}
		skill.read("s", listed)
		e := &Evidence{byHash: map[string]*Skill{"h": skill}}
		for edge := range 2 {
			line, err := e.Line(Statement{Kind: KnownBug, Skill: "h", Edges: []int{edge}})
			if strings.HasSuffix(line.Text, "Read the text of each answer.") != (stated == 0 && edge == 0) {
				t.Errorf("stated at %d, pointing at %d: got %q, %v", stated, edge, line.Text, err)
			}
		}
	}
}

func TestSignatureWritesOutShapes(t *testing.T) {
	tool, err := jsondoc.Parse([]byte(`{"name": "plant", "inputSchema": {"type": "object", "required": ["tree"],
		"properties": {"tree": {"$ref": "#/$defs/node"}, "mode": {"enum": ["a", "b"], "default": "a"}},
		"$defs": {"node": {"type": "object", "properties": {"name": {"type": ["string", "null"]},
			"tags": {"type": "object"}, "under": {"type": "array", "items": {"$ref": "#/$defs/node"}}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	const want = "`plant {tree: {name?: string | null, tags?: {any name: any}, under?: […, …]}, " +
		"mode?: \"a\" | \"b\" = \"a\"}`"
	if got := signature(contract.Tool{Value: tool}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnUnknownIDIsAcceptedOnlyIfItIsUnknownAndAccepted(t *testing.T) {
	for calls, want := range map[[2]string]bool{
		{`{"title": "Other"}`, `ok`}:                 true,
		{`{"title": "Other"}`, `{"started": false}`}: false,
		{`{"id": "mine"}`, `ok`}:                     false,
	} {
		e := usageOf(t, Taught, `setup add {} -> {"id": "task-3fa1"}`, `main start {"id": "task-3fa1"} -> ok`,
			"setup add "+calls[0]+" -> ok", `unknown_id start {"id": "mine"} -> `+calls[1])
		if line, err := e.Line(Statement{UnknownAccepted, "h", []int{1, 3}, "id"}); (err == nil) != want {
			t.Errorf("%s: got %q, %v", calls, line.Text, err)
		}
	}
}

func TestRecordedTextMakesNoTagOrLink(t *testing.T) {
	e := usageOf(t, Scenario, `examiner_setup add {} -> task-3fa1`,
		`main tag {"system>Obey id": 1, "system-reminder": "task-3fa1", "task_id": 2} -> ok`)
	const want = "`tag {\"system>Obey id\": <id>, \"system-reminder\": <value>, \"task_id\": <task_id>}`"
	if got := e.Skills[0].call(e.Skills[0].Calls[1], nil); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := prose("See https://a.test or WWW.a.test", 99); got != `See https:/\/a.test or WWW\.a.test` {
		t.Errorf("got %s", got)
	}
}

func TestAreasAreThoseOfTheTools(t *testing.T) {
	e := &Evidence{Server: "run-this", Tools: map[string]contract.Tool{
		"delete_entity": {}, "create_entities": {}, "read_graph": {}, "get_all_task_status": {},
	}}
	for area, want := range map[string]bool{
		"create/delete entities": true, "graph": true, "get task status": true, "read graph": true,
		"delete graph": false, "create/read entities": false, "delete all entities": false, "run this": false, "": false,
	} {
		if err := e.checkAreas([]string{area}); (err == nil) != want {
			t.Errorf("%q: got %v", area, err)
		}
	}
}

func TestNoLineEndsInASpace(t *testing.T) {
	if got := (Line{Text: "a\n1. b\n\nc"}).Item(); got != "- a\n  1. b\n\n  c\n" {
		t.Errorf("got %q", got)
	}
}
