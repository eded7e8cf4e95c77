package explore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

func firstArguments(schema string) []byte {
	c := newSetting(Request{Tools: []body.Tool{{Name: "try", InputSchema: json.RawMessage(schema)}}})
	c.hasKnownState = true
	return c.newTrial(nil, "").plan(c.tools[0], variation{}).arguments
}

func TestFirstArgumentsFitTheirSchema(t *testing.T) {
	for _, property := range []string{
		`{"type":"string","minLength":40}`, `{"type":"string","maxLength":3}`,
		`{"type":"string","pattern":"^[A-Z]{2}-\\d{4}(x|y)$"}`,
		`{"type":"string","pattern":"^(?!x)[x-z0-9]+$","minLength":9}`,
		`{"type":"integer","minimum":50,"multipleOf":7}`, `{"type":"integer","maximum":-3}`,
		`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`,
		`{"enum":[null,4]}`, `{"const":{"a":1}}`, `{"type":["null","boolean"]}`,
		`{"anyOf":[{"type":"null"},{"$ref":"#/$defs/point"}]}`,
		`{"allOf":[{"$ref":"#/$defs/point"},{"required":["z"],"properties":{"z":{"type":"boolean"}}}]}`,
		`{"properties":{"a":{"type":"string"},"b":{"type":"string"}},"oneOf":[{"required":["b"]},{"required":["a"]}]}`,
		`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"string"}}`, `{"type":"array","maxItems":0}`,
		`{"type":"array","prefixItems":[{"type":"integer"},{"type":"string"}],"items":false}`,
	} {
		text := `{"type":"object","required":["x"],"properties":{"x":` + property +
			`},"$defs":{"point":{"type":"object","required":["y"],"properties":{"y":{"type":"number"}}}}}`
		schema, _ := jsondoc.Parse([]byte(text))
		made := firstArguments(text)
		arguments, err := jsondoc.Parse(made)
		if fit, why := new(contract.Checker).Check(schema, arguments); err != nil || fit != contract.Fits {
			t.Errorf("%s does not fit %s: %v %s", made, property, err, why)
		}
	}
}

func TestALongOpenObjectHoldsWhatItsSchemaAllows(t *testing.T) {
	for others, isNested := range map[string]bool{`true`: true, `{}`: true, `{"type":"string"}`: false} {
		schema := `{"required":["x"],"properties":{"x":{"type":"object","additionalProperties":` + others + `}}}`
		c := newSetting(Request{Tools: []body.Tool{{Name: "update", InputSchema: json.RawMessage(schema)}}})
		c.hasKnownState = true
		made := c.newTrial(nil, "").plan(c.tools[0], variation{isLong: true}).arguments
		given, _ := jsondoc.Parse(made)
		if fits(c.tools[0], made) != nil || given.Get("x").Len() < 2 || given.Get("x").Get("shelf").Exists() != isNested {
			t.Errorf("under additionalProperties %s it sends %s", others, made)
		}
	}
}

func TestARecursiveSchemaEnds(t *testing.T) {
	made := firstArguments(`{"required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"}}}`)
	if _, err := jsondoc.Parse(made); err != nil {
		t.Error(err)
	}
}

type task struct {
	ID    int64  `json:"id"`
	Title string `json:"title"`
	Done  bool   `json:"done"`
}

// firstID is past what a float can hold.
const firstID = 1<<53 + 1

var usersTask = task{ID: 1, Title: "Weekly plan"}

// A board is a task server. It reports errors as text, and add_task answers with every task.
type board struct {
	// render writes a list of tasks.
	render func([]task) string
	// fresh gives each session its own tasks. Otherwise they outlast it, and include the user's.
	fresh bool

	mu     sync.Mutex
	tasks  []task
	issued int64
}

func asJSON(tasks []task) string {
	encoded, _ := json.Marshal(map[string][]task{"tasks": tasks})
	return string(encoded)
}

func asLines(tasks []task) (text string) {
	for _, t := range tasks {
		text += fmt.Sprintf("- %s (ID: %d, done: %v)\n", t.Title, t.ID, t.Done)
	}
	return text
}

func asParagraphs(tasks []task) (text string) {
	for _, t := range tasks {
		text += fmt.Sprintf("Task ID: %d\nTitle: %s\n\n", t.ID, t.Title)
	}
	return text
}

func boardTools() (tools []body.Tool) {
	id := json.RawMessage(`{"type":"object","required":["id"],"properties":{"id":{"type":"integer"}}}`)
	for _, t := range []body.Tool{
		{Name: "add_task", InputSchema: body.StringsSchema("title", "")},
		{Name: "archive_task", InputSchema: id},
		{Name: "clear_tasks", InputSchema: body.StringsSchema()},
		{Name: "complete_task", InputSchema: id},
		{Name: "delete_task", InputSchema: id},
		{Name: "find_tasks", InputSchema: body.StringsSchema("query", ""), ReadOnly: true},
		{Name: "list_tasks", InputSchema: body.StringsSchema(), ReadOnly: true},
		{Name: "redeem", InputSchema: body.StringsSchema("voucher", ""), ReadOnly: true},
		{Name: "tidy", InputSchema: body.StringsSchema()},
	} {
		t.Capability, t.Destructive = "mcp.board."+t.Name, !t.ReadOnly
		tools = append(tools, t)
	}
	return tools
}

func (*board) Describe(context.Context) (*body.Description, error) { return nil, errors.ErrUnsupported }

func (b *board) Open(context.Context) (body.Session, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.issued += 100; b.fresh { // so that no session has another's ids
		return &board{render: b.render, issued: b.issued}, nil
	}
	return b, nil
}

func (*board) Close() error { return nil }

func (b *board) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var given struct {
		ID                    int64
		Title, Query, Voucher string
	}
	if err := json.Unmarshal(arguments, &given); err != nil {
		return body.Result{}, err
	}
	text, at := "OK", slices.IndexFunc(b.tasks, func(t task) bool { return t.ID == given.ID })
	switch {
	case tool == "add_task":
		b.issued += 2
		b.tasks = append(b.tasks, task{ID: firstID + b.issued, Title: given.Title})
		fallthrough
	case tool == "list_tasks":
		text = b.render(b.tasks)
	case tool == "find_tasks" && given.Query == "":
		return body.Result{}, errors.New("it ended with exit status 1")
	case tool == "find_tasks":
		text = b.render(slices.DeleteFunc(slices.Clone(b.tasks), func(t task) bool { return t.Title != given.Query }))
	case tool == "redeem" && given.Voucher != "X9":
		text = "Error: no such voucher"
	case tool == "redeem":
	case tool == "clear_tasks" || tool == "tidy":
		b.tasks = nil
	case at < 0:
		text = "Error: no such task"
	case tool == "complete_task":
		b.tasks[at].Done = true
	case tool == "archive_task" && !b.tasks[at].Done:
		text = "Error: it is still open"
	default:
		b.tasks = slices.Delete(b.tasks, at, at+1)
	}
	observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text))
	return body.Result{Observation: observation, Outcome: trace.OK}, nil
}

var scratch = &schemas.KnownState{By: "scratch"}

// teachAll explores a board, and plays each tool's recipe in a session of its own.
func teachAll(t *testing.T, b *board, state *schemas.KnownState, seeds ...string) (*Survey, map[string][]string) {
	t.Helper()
	request := Request{Tools: boardTools(), Seeds: seeds, KnownState: state}
	survey, err := Server(t.Context(), b, request)
	if err != nil {
		t.Fatal(err)
	}
	played := map[string][]string{}
	for _, tool := range request.Tools {
		session, _ := b.Open(t.Context())
		request.Seed++
		var calls []string
		player := NewPlayer(request, survey, func(ctx context.Context, call body.Call) (body.Result, error) {
			calls = append(calls, strings.TrimSpace(fmt.Sprint(call.Purpose, " ", call.Tool, " ", call.Probe)))
			return session.Call(ctx, call.Tool, call.Arguments)
		})
		if outcome, err := player.Show(t.Context(), Wish{Tool: tool.Name}); err == nil && !outcome.Failed {
			played[tool.Name] = calls
		}
	}
	return survey, played
}

func TestRecipesFromAKnownState(t *testing.T) {
	for name, render := range map[string]func([]task) string{"JSON": asJSON, "prose": asLines} {
		survey, played := teachAll(t, &board{render: render, fresh: true}, scratch)
		for tool, want := range map[string][]string{
			"list_tasks": {"setup add_task", "main list_tasks"},
			"delete_task": {
				"setup add_task", "setup add_task", "main delete_task", "read_back list_tasks",
				"probe delete_task repeat", "probe delete_task unknown_id",
			},
			"archive_task": {
				"setup add_task", "setup add_task", "setup complete_task", "main archive_task", "read_back list_tasks",
				"probe archive_task repeat", "probe archive_task unknown_id",
			},
			"find_tasks": {"setup add_task", "main find_tasks"}, // without the probe that kills the server
		} {
			got := slices.DeleteFunc(played[tool], func(call string) bool {
				return call == "read_back find_tasks" || strings.HasSuffix(call, schemas.ProbeOtherValue)
			})
			if !slices.Equal(got, want) {
				t.Errorf("%s: %s was shown by %q, want %q", name, tool, got, want)
			}
		}
		if len(played) != len(boardTools())-1 || !strings.Contains(survey.Obstacle("redeem"), `'redeem {"voucher": …}'`) {
			t.Errorf("%s: %d tools worked, and of redeem it says: %s", name, len(played), survey.Obstacle("redeem"))
		}
	}
}

func TestTheUsersDataSurvives(t *testing.T) {
	renders := map[string]func([]task) string{"JSON": asJSON, "lines": asLines, "paragraphs": asParagraphs}
	for name, render := range renders {
		b := &board{render: render, tasks: []task{usersTask}}
		survey, played := teachAll(t, b, nil, "id=1")
		if _, deleted := played["delete_task"]; deleted != (name != "paragraphs") {
			t.Errorf("%s: delete_task was shown: %v; %s", name, deleted, survey.Obstacle("delete_task"))
		}
		if !strings.Contains(survey.Obstacle("tidy"), "--scratch") {
			t.Errorf("%s: nothing explains the care: %+v", name, survey)
		}
		request := Request{Tools: boardTools(), KnownState: scratch}
		if left, err := FindLeftover(t.Context(), b.Open, request); left == nil {
			t.Errorf("%s: tasks outlast the session, and none was found: %v", name, err)
		}
		if !slices.Contains(b.tasks, usersTask) {
			t.Errorf("%s: the user's task was changed or removed: %v", name, b.tasks)
		}
		if left, err := FindLeftover(t.Context(), (&board{render: render, fresh: true}).Open, request); left != nil {
			t.Errorf("%s: each session is new, yet it found %v, %v", name, left, err)
		}
	}
}

func TestNoCarefulCallIsAimedAtWhatItDidNotMake(t *testing.T) {
	for name, schema := range map[string]string{
		"add_comment":  `{"required":["task"],"properties":{"task":{"type":"integer"}}}`,
		"edit_task":    `{"required":["id"],"properties":{"id":{"type":"string","pattern":"^T-\\d$"}}}`,
		"write_config": `{"required":["content"],"properties":{"content":{"type":"string"}}}`,
		"purge":        `{"required":["days"],"properties":{"days":{"type":"integer"}}}`,
		"manage_task":  `{"required":["action","title"],"properties":{"action":{"enum":["clear"]},"title":{}}}`,
	} {
		tools := append(boardTools(), body.Tool{Name: name, InputSchema: json.RawMessage(schema), Destructive: true})
		b := &board{render: func([]task) string { return "OK" }} // so that no id is ever known
		player := NewPlayer(Request{Tools: tools}, nil, func(ctx context.Context, call body.Call) (body.Result, error) {
			if call.Tool == name {
				t.Errorf("%s was called with %s", name, call.Arguments)
			}
			return b.Call(ctx, call.Tool, call.Arguments)
		})
		if _, err := player.Show(t.Context(), Wish{Tool: name}); err == nil {
			t.Errorf("%s was shown", name)
		}
	}
}

func TestEachMannerMakesOtherCallsAndStillWorks(t *testing.T) {
	b := &board{render: asJSON, fresh: true}
	survey, _ := teachAll(t, b, scratch)
	for _, test := range []struct {
		wish Wish
		want string
	}{
		{Wish{Tool: "delete_task", Manner: AfterProbes}, "setup setup main repeat unknown_id read_back"},
		{Wish{Tool: "delete_task", Manner: OutOfOrder}, "out_of_order setup setup main read_back"},
		{Wish{Tool: "add_task", Manner: OtherValues}, "main other_value read_back"},
	} {
		session, _ := b.Open(t.Context())
		var calls []string
		call := func(ctx context.Context, call body.Call) (body.Result, error) {
			if part := cmp.Or(call.Probe, string(call.Purpose)); part == "setup" || !slices.Contains(calls, part) {
				calls = append(calls, part)
			}
			return session.Call(ctx, call.Tool, call.Arguments)
		}
		outcome, err := NewPlayer(Request{Tools: boardTools()}, survey, call).Show(t.Context(), test.wish)
		if got := strings.Join(calls, " "); err != nil || outcome.Failed || got != test.want {
			t.Errorf("%v: %v, the calls were %s, want %s", test.wish, err, got, test.want)
		}
	}
	if survey.Changes("list_tasks", OtherValues) || !survey.Changes("list_tasks", OutOfOrder) {
		t.Error("a call without arguments has no other values, but can come too early")
	}
}

func TestSeeds(t *testing.T) {
	survey, played := teachAll(t, &board{render: asJSON, fresh: true}, scratch,
		"voucher=X9", "id=77", `delete_task {"id": 77}`, "vocher=X9", `redem {}`, `redeem {"vouchr": 1}`, "use X9")
	if played["redeem"] == nil || played["delete_task"] == nil {
		t.Errorf("a seed should give a voucher, and leave a new id alone: %+v", survey)
	}
	for _, want := range []string{`cannot use "use X9"`, `parameter "vocher"`, `tool "redem"`, `parameter "vouchr"`} {
		if !strings.Contains(strings.Join(survey.Warnings, "\n"), want) {
			t.Errorf("no warning has %s: %q", want, survey.Warnings)
		}
	}
}

func TestASurveyIsTheSameEachTimeAndSurvivesStorage(t *testing.T) {
	first, played := teachAll(t, &board{render: asJSON, fresh: true}, scratch)
	_, again := teachAll(t, &board{render: asJSON, fresh: true}, scratch)
	stored, _ := json.Marshal(first)
	var loaded Survey
	if err := json.Unmarshal(stored, &loaded); err != nil || !reflect.DeepEqual(played, again) {
		t.Fatalf("%v; played %v, then %v", err, played, again)
	}
	if restored, _ := json.Marshal(loaded); string(restored) != string(stored) {
		t.Errorf("stored %s, loaded %s", stored, restored)
	}
}

func TestAnOptionalNumberIsProbedWithinItsSchema(t *testing.T) {
	schema := json.RawMessage(`{"properties": {"copies": {"anyOf": [{"type": "null"}, {"type": "integer"}]},
		"page": {"type": "integer", "minimum": 0}, "note": {"type": "string"}}}`)
	c := newSetting(Request{Tools: []body.Tool{{Name: "list", ReadOnly: true, InputSchema: schema}}})
	var got []string
	for _, probe := range probesOf(&step{tool: c.tools[0], arguments: []byte("{}")}) {
		got = append(got, probe.probe+" "+string(probe.arguments))
	}
	want := []string{`negative {"copies":-1}`, `zero {"copies":0}`, `zero {"page":0}`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
