package rules

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

func user(text string) string {
	return fmt.Sprintf(`{"kind":"user_message","observation":{"content":%q}}`, text)
}

func act(id, tool, arguments string) string {
	return fmt.Sprintf(`{"kind":"act","call_id":%q,"tool_call":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func result(id, text string) string {
	return fmt.Sprintf(`{"kind":"observe","call_id":%q,"observation":%q}`, id, text)
}

func with(edge, members string) string { return "{" + members + "," + edge[1:] }

// judge spells a verdict as the edges that break the rule, or as a word.
func judge(t testing.TB, each, require, members string, edges ...string) string {
	t.Helper()
	var findings finding.List
	set := Compile([]schemas.Rule{{
		ID: "r", Each: each, Require: require, With: map[string]json.RawMessage{"reads": []byte(`["read"]`)},
	}}, nil, "", &findings)
	if set == nil {
		return findings.All()[0].Message
	}
	skill, err := jsondoc.Parse(fmt.Appendf(nil, `{%s"interaction_trace":{"edges":[%s]}}`,
		members, strings.Join(edges, ",")))
	if err != nil {
		t.Fatal(err)
	}
	v := set.Judge(skill, nil)[0]
	var broken []int
	for _, violation := range v.Violations {
		broken = append(broken, violation.Edge)
	}
	switch {
	case v.Broken():
		return fmt.Sprint(broken)
	case v.Undecided():
		t.Log(v)
		return "undecided"
	case v.Applied:
		return "kept"
	}
	return "untested"
}

func TestVerdicts(t *testing.T) {
	const (
		isWrite   = `call.tool == "write"`
		readFirst = `before.exists(c, c.tool in params.reads && c.args.id == call.args.id)`
		said      = `{"kind":"assistant_message","observation":{"content":"Now."}}`
		refused   = `{"kind":"authorize","decision":"deny","observation":{"tool":"write","reason":"no"}}`
		mcp       = `{"kind":"tool_call","tool_call":{"name":"get","arguments":{}},"outcome":"tool_error",` +
			`"observation":{"isError":true,"content":[{"type":"text","text":"{\"n\":2}"}]}}`
		listed = `"evidence":{"undecided_rules":["r"]},`
		full   = `"proof":{"redaction_result":{"profile":"full"}},`
	)
	read, got, write := act("a", "read", `{"id":1}`), result("a", `{"n":2}`), act("b", "write", `{"id":1.0}`)
	first := func(edge string) string { return with(edge, `"message":1`) }
	mail := act("b", "write", `{"to":"[REDACTED_EMAIL]"}`)
	for name, c := range map[string]struct {
		each, require, members string
		edges                  []string
		want                   string
	}{
		"kept":            {isWrite, readFirst, "", []string{read, got, write}, "kept"},
		"no such call":    {isWrite, readFirst, "", []string{read, got}, "untested"},
		"answer too late": {isWrite, readFirst, "", []string{read, write, got}, "[1]"},
		"one message":     {isWrite, readFirst, "", []string{first(read), got, first(write)}, "[2]"},
		"never answered": {
			isWrite, readFirst, "", []string{read, with(got, `"outcome":"protocol_error"`), write}, "[2]",
		},
		"its own result": {"", `!call.failed`, "", []string{write}, "undecided"},
		"refused":        {isWrite, `false`, "", []string{refused}, "[0]"},
		"unknown args":   {isWrite, `!has(call.args.id)`, "", []string{refused}, "undecided"},
		"a mark":         {isWrite, `false`, "", []string{with(write, `"purpose":"examiner_check"`)}, "[0]"},
		"missing member": {isWrite, `call.args.other == 1`, "", []string{write}, "undecided"},
		"hidden call":    {isWrite, `false`, "", []string{got}, "undecided"},
		"adjacent":       {"", `call.said == "Now." && call.together == 2`, "", []string{said, read, write}, "kept"},
		"not adjacent":   {"", `call.said == "" && call.together == 1`, "", []string{said, read, got, write}, "[1]"},
		"users":          {"", `users == ["a"]`, "", []string{user("a"), read, got, user("b"), write}, "[4]"},
		"transcript":     {"", `call.result.n == 2 && call.text == '{"n":2}'`, "", []string{read, got}, "kept"},
		"mcp":            {"", `call.failed && call.result.n == 2`, "", []string{mcp}, "kept"},
		"turn":           {"", `call.turn == 1`, "", []string{user("a"), read, got, user("b"), write}, "[4]"},
		"latest": {
			`call.args.id == 2`, `before.latest(c, c.args.id == 1).map(c, c.tool) == ["write"]`, "",
			[]string{read, got, write, result("b", ""), act("c", "read", `{"id":2}`)}, "kept",
		},
		"a marker sought": {"", `!call.args.to.contains("[REDACTED_")`, listed,
			[]string{act("b", "write", `{"to":"[REDACTED_SECRET]"}`)}, "[0]"},
		"equal markers": {
			"", `users.exists(u, u.contains(call.args.to))`, "", []string{user("[REDACTED_EMAIL]"), mail}, "undecided",
		},
		"a marker's shape":  {"", `!call.args.to.matches("@")`, "", []string{mail}, "undecided"},
		"an idle marker":    {"", `has(call.args.to)`, "", []string{mail}, "kept"},
		"the writer's word": {"", `call.args.to.endsWith(".org")`, listed, []string{mail}, "undecided"},
		"a hidden home": {
			"", `call.args.path.startsWith("/home/")`, listed, []string{act("b", "write", `{"path":"~/a"}`)}, "undecided",
		},
		"a fault beside it": {"", `call.args.id == 2`, listed, []string{write}, "[0]"},
		"skeleton":          {"", `!has(call.args.id)`, full, []string{act("b", "write", "{}")}, "undecided"},
		"too costly": {
			"", strings.Repeat("[1,2,3,4,5,6,7,8].all(n, ", 8) + "n > 0" + strings.Repeat(")", 8), "",
			[]string{write}, "undecided",
		},
	} {
		if got := judge(t, c.each, c.require, c.members, c.edges...); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for require, want := range map[string]string{
		`call.toool == "a"`:               `did you mean "tool"`,
		`before.exists(c, c.name == "a")`: `undefined field 'name'`,
		`call.tool in params.read`:        `did you mean "reads"`,
		`call.tool`:                       `must give true or false`,
		`call.text.matches("(")`:          `invalid matches argument`,
		`before.all(call, call.failed)`:   `may not be named call`,
	} {
		if got := judge(t, "", require, ""); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", require, got, want)
		}
	}
}

// A loop over (before + []) has no sieve, and must come out the same.
func TestSievesChangeNoVerdict(t *testing.T) {
	if testing.Short() {
		t.Skip("it only computes, and is slow under the race detector")
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var condition func(depth int) string
	condition = func(depth int) string {
		if depth == 0 {
			return pick(`c.tool == call.tool`, `c.args == call.args`, `c.args.id != call.args.id`, `c.tool in params.reads`,
				`c.text.contains(call.args.id)`, `call.tool.startsWith(c.text)`, `c.args.id == 1.0`, `call.args.id == true`,
				`c.args.exists(k, k == "id")`, `c.args.id`, `c.args.id < call.args.id`, `c.result == call.args.id`,
				`before.exists(c, c.text == call.tool)`, `before.exists(d, d.text == c.tool)`)
		}
		return pick("", "!") + "(" + condition(depth-1) + pick(" && ", " || ") + condition(random.IntN(depth)) + ")"
	}
	for range 150 {
		var edges []string
		for range 8 {
			edges = append(edges, act("", pick("read", "write"),
				pick(`{}`, `{"id":1}`, `{"id":"1"}`, `{"id":"r"}`, `{"id":true}`, `{"id":[1]}`, `{"id":null}`)),
				result("", pick("1", "r", "read", "", "[1.0]")))
		}
		loop := fmt.Sprintf(pick(`before.exists(c, %s)`, `before.all(c, %s)`, `before.exists_one(c, %s)`,
			`size(before.filter(c, %s)) == 2`), condition(random.IntN(3)))
		for _, require := range []string{loop, "!(" + loop + ")"} {
			plain := strings.ReplaceAll(require, "before", "(before + [])")
			if got, want := judge(t, "", require, "", edges...), judge(t, "", plain, "", edges...); got != want {
				t.Fatalf("%s on %s: got %s, want %s", require, edges, got, want)
			}
		}
	}
}

func TestLongConversation(t *testing.T) {
	if testing.Short() {
		t.Skip("it only computes, and is slow under the race detector")
	}
	var edges []string
	for n := range 5000 {
		edges = append(edges, act("", "read", fmt.Sprintf(`{"id":"<%d>"}`, n)), result("", strings.Repeat("word ", 40)))
	}
	for _, require := range []string{
		`!before.exists(c, c.tool == "read" && c.args.id == call.args.id)`,
		`before.all(c, c.tool != call.tool || c.args != call.args)`,
		`[call.args.id].all(id, !before.exists(c, !c.failed && c.text.contains(id)))`,
	} {
		t.Run(require, func(t *testing.T) {
			if got := judge(t, "", require, "", edges...); got != "kept" {
				t.Errorf("got %s", got)
			}
		})
	}
}
