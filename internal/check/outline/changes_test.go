package outline

import (
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// stateOf is like usageOf, and gives the tool put a schema.
func stateOf(t *testing.T, calls ...string) *Evidence {
	t.Helper()
	e := usageOf(t, Taught, calls...)
	put, err := jsondoc.Parse([]byte(`{"inputSchema": {"properties":
		{"id": {}, "title": {}, "notes": {}, "color": {}, "status": {"enum": ["todo", "done"]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	e.Tools = map[string]contract.Tool{"put": {Value: put}}
	return e
}

var trueOfState = []struct {
	kind       Kind
	name, want string
	edges      []int
	calls      []string
}{
	{AlsoSets, "status", "`put` also changed `status` from `\"todo\"` to `\"stuck\"`, as `get` showed.",
		[]int{0, 1, 2}, []string{
			`main get {"id": "t1"} -> {"id": "t1", "status": "todo", "notes": ""}`,
			`main put {"id": "t1", "notes": "No key"} -> ok`,
			`main get {"id": "t1"} -> {"id": "t1", "status": "stuck", "notes": "No key"}`}},
	{AlsoSets, "color", "`put` emptied `color` when that was left out, as `get` showed. Send it each time.",
		[]int{0, 1, 2}, []string{
			`main get {"id": "t1"} -> {"id": "t1", "color": "red", "status": "todo"}`,
			`main put {"id": "t1", "status": "done"} -> ok`,
			`main get {"id": "t1"} -> {"id": "t1", "color": null, "status": "done"}`}},
	{Replaces, "notes", replacedLead + "`put` replaced `Memo` (with its `notes`).", []int{1, 2, 3}, []string{
		`main add {"notes": "Buy milk"} -> Made t1`,
		"main get {\"id\": \"t1\"} -> ID: t1\nMemo: Buy milk",
		`main put {"id": "t1", "notes": "Call home"} -> ok`,
		"main get {\"id\": \"t1\"} -> ID: t1\nMemo: Call home"}},
	{Overwrites, "notes", "`put`, given a `title` that was in use, succeeded and overwrote the earlier `notes`. " +
		"Look with `get` first.", []int{1, 2, 3}, []string{
		`main put {"title": "Plan", "notes": "Buy milk"} -> ok`,
		`main get {"title": "Plan"} -> Buy milk`,
		`main put {"title": "Plan", "notes": "Call home"} -> ok`,
		`main get {"title": "Plan"} -> Call home`}},
	{Ignores, "name", "`put`, given a `name` that was in use, gave no error, but `get` showed the earlier record " +
		"unchanged, without the new values. Look first.", []int{1, 2, 3}, []string{
		`main put {"cards": [{"name": "Plan", "notes": "Buy milk"}]} -> ok`,
		`main get {"name": "Plan"} -> {"name": "Plan", "notes": "Buy milk"}`,
		`main put {"cards": [{"name": "Plan", "notes": "Call home"}]} -> ok`,
		`main get {"name": "Plan"} -> {"name": "Plan", "notes": "Buy milk"}`}},
	{Cascades, "board", "After `drop`, `get` no longer showed a record whose `board` was the given `id`.",
		[]int{0, 1, 2}, []string{
			`main get {} -> {"cards": [{"id": "c1", "board": "b1"}]}`,
			`main drop {"id": "b1"} -> ok`,
			`main get {} -> {"cards": []}`}},
	{Hides, "id",
		"After `shelve`, the record was missing from `get`, though `get` with `{\"all\": true}` still showed it.",
		[]int{0, 1, 2, 3}, []string{
			`main get {} -> [{"id": "c1"}]`,
			`main shelve {"id": "c1"} -> ok`,
			`main get {} -> []`,
			`main get {"all": true} -> [{"id": "c1"}]`}},
	{Leaves, "story_status", "`put` with `status` `\"done\"` left `story_status` at `\"todo\"`, " +
		"though it was the last record of that `story_id` in `get` to get there.", []int{0, 1, 2}, []string{
		`main get {} -> [{"id": "t1", "status": "todo", "story_id": "s1", "story_status": "todo"}]`,
		`main put {"id": "t1", "status": "done"} -> ok`,
		`main get {} -> [{"id": "t1", "status": "done", "story_id": "s1", "story_status": "todo"}]`}},
}

func TestStateIsWordedOnlyIfShown(t *testing.T) {
	for _, c := range trueOfState {
		e := stateOf(t, c.calls...)
		if line, err := e.Line(Statement{c.kind, "h", c.edges, c.name}); err != nil || line.Text != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.kind, line.Text, err, c.want)
		}
		refuse := func(how string, e *Evidence, edges []int, name string) {
			if line, err := e.Line(Statement{c.kind, "h", edges, name}); err == nil {
				t.Errorf("%s with %s: got %q", c.kind, how, line.Text)
			}
		}
		refuse("another name", e, c.edges, "title")
		refuse("no name", e, c.edges, "")
		refuse("an edge less", e, c.edges[1:], c.name)
		reversed := slices.Clone(c.edges)
		slices.Reverse(reversed)
		refuse("edges in reverse", e, reversed, c.name)
		for n := 1; n < len(c.edges); n++ {
			later := slices.Clone(c.edges)
			for at := n; at < len(later); at++ {
				later[at]++
			}
			calls := slices.Insert(slices.Clone(c.calls), c.edges[n], `main poke {} -> ok`)
			refuse("a write between", stateOf(t, calls...), later, c.name)
		}
	}
}

func TestLikeLinesAreJoined(t *testing.T) {
	got := joined([]Line{
		{Text: unknownLead + "a."}, {Text: "Other."}, {Text: replacedLead + "b."}, {Text: unknownLead + "c."},
	})
	want := []Line{{Text: unknownLead + "a; c."}, {Text: "Other."}, {Text: replacedLead + "b."}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLookAlikesOfStateAreRefused(t *testing.T) {
	for about, c := range map[string]struct {
		kind  Kind
		name  string
		calls []string
	}{
		"a value that was sent": {AlsoSets, "status", []string{
			`main get {"id": "t1"} -> {"id": "t1", "status": "todo"}`,
			`main put {"id": "t1", "status": "done"} -> ok`,
			`main get {"id": "t1"} -> {"id": "t1", "status": "done"}`}},
		"the next in a queue": {AlsoSets, "status", []string{
			`main get {} -> {"id": "t1", "status": "todo"}`,
			`main put {"id": "t1"} -> ok`,
			`main get {} -> {"id": "t2", "status": "stuck"}`}},
		"a write that was refused": {AlsoSets, "status", []string{
			`main get {"id": "t1"} -> {"id": "t1", "status": "todo"}`,
			`main put {"id": "t1"} -> !No`,
			`main get {"id": "t1"} -> {"id": "t1", "status": "stuck"}`}},
		"a plain repeat": {Ignores, "title", []string{
			`main put {"title": "Plan", "notes": "Buy milk"} -> ok`,
			`main get {"title": "Plan"} -> {"title": "Plan", "notes": "Buy milk"}`,
			`main put {"title": "Plan", "notes": "Buy milk"} -> ok`,
			`main get {"title": "Plan"} -> {"title": "Plan", "notes": "Buy milk"}`}},
		"a read that never shows that text": {Ignores, "title", []string{
			`main put {"title": "Plan", "notes": "Buy milk"} -> ok`,
			`main get {"title": "Plan"} -> {"title": "Plan"}`,
			`main put {"title": "Plan", "notes": "Call home"} -> ok`,
			`main get {"title": "Plan"} -> {"title": "Plan"}`}},
		"the latest entry of a log": {Replaces, "notes", []string{
			`main put {"id": "t1", "notes": "Buy milk"} -> ok`,
			`main get {} -> [{"n": "a1", "task": "t1", "notes": "Buy milk", "by": "me"}]`,
			`main put {"id": "t1", "notes": "Call home"} -> ok`,
			`main get {} -> [{"n": "a2", "task": "t1", "notes": "Call home", "by": "me"}]`}},
		"text that was added to": {Replaces, "notes", []string{
			`main put {"id": "t1", "notes": "Buy milk"} -> ok`,
			`main get {"id": "t1"} -> Buy milk`,
			`main put {"id": "t1", "notes": "Call home"} -> ok`,
			"main get {\"id\": \"t1\"} -> Buy milk\nCall home"}},
		"an edit of a part": {Replaces, "notes", []string{
			`main put {"id": "t1", "notes": "Buy milk today"} -> ok`,
			`main get {"id": "t1"} -> Buy milk today`,
			`main put {"id": "t1", "old": "milk", "notes": "bread"} -> ok`,
			`main get {"id": "t1"} -> Buy bread today`}},
		"an update by id": {Overwrites, "notes", []string{
			`main add {} -> Made t1`,
			`main put {"id": "t1", "notes": "Buy milk"} -> ok`,
			`main get {"id": "t1"} -> Buy milk`,
			`main put {"id": "t1", "notes": "Call home"} -> ok`,
			`main get {"id": "t1"} -> Call home`}},
	} {
		last := len(c.calls) - 1
		s := Statement{c.kind, "h", []int{last - 2, last - 1, last}, c.name}
		if line, err := stateOf(t, c.calls...).Line(s); err == nil {
			t.Errorf("%s: got %q", about, line.Text)
		}
	}
}

func TestARecordIsStillShownOnlyByMoreThanItsKey(t *testing.T) {
	for next, want := range map[string]bool{
		`{"id": 1} -> {"id": 1, "title": "Buy milk", "shelved": true}`:  true,
		`{"id": 1} -> {"id": 1, "found": false}`:                        false,
		`{"of": "boards"} -> [{"id": 1, "name": "Home", "open": true}]`: false,
	} {
		e := stateOf(t, `main get {} -> [{"id": 1, "title": "Buy milk", "open": true}]`, `main drop {"id": 1} -> ok`,
			`main get {} -> []`, "main get "+next)
		if line, err := e.Line(Statement{Hides, "h", []int{0, 1, 2, 3}, "id"}); (err == nil) != want {
			t.Errorf("%s: got %q, %v", next, line.Text, err)
		}
	}
}

func TestNoEffectIsStatedBesideACallThatIsNotRead(t *testing.T) {
	for mark, want := range map[string]bool{`"kind": "assistant_message"`: true, `"kind": "act", "tool_call": {}`: false} {
		e := stateOf(t, trueOfState[0].calls...)
		text := strings.Replace(string(e.Skills[0].Document.Raw()), `"edges": [`, `"edges": [{`+mark+`},`, 1)
		document, _ := jsondoc.Parse([]byte(text))
		e.byHash["h"] = &Skill{Origin: Taught, Document: document, Errors: contract.DefaultErrors()}
		e.byHash["h"].read("s", nil)
		if line, err := e.Line(Statement{AlsoSets, "h", []int{1, 2, 3}, "status"}); (err == nil) != want {
			t.Errorf("%s: got %q, %v", mark, line.Text, err)
		}
	}
}
