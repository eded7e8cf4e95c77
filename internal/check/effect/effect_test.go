package effect

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func document(text string) jsondoc.Value {
	v, err := jsondoc.Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

// call makes a call that got a text. The tool "get" reads, and a text that opens with "!" is a failure.
func call(tool, arguments, text string) *Call {
	answer := document(fmt.Sprintf(`{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text)))
	return &Call{
		Tool: tool, Arguments: document(arguments), State: Read(answer),
		Failed: strings.HasPrefix(text, "!"), Reads: tool == "get",
	}
}

func describe(changes Changes) string {
	var lines []string
	for _, c := range changes {
		switch c.Kind {
		case Added:
			lines = append(lines, fmt.Sprint("+", c.After.Path(), c.After.Fields))
		case Removed:
			lines = append(lines, fmt.Sprint("-", c.Before.Path(), c.Before.Fields))
		case Changed:
			lines = append(lines, fmt.Sprintf("%s:%s>%s", c.Field, c.From, c.To))
		default:
			lines = append(lines, string(c.Kind))
		}
	}
	return strings.Join(lines, " ")
}

func TestDiff(t *testing.T) {
	for name, c := range map[string][3]string{
		"added":      {`[{"n":1}]`, `[{"n":2},{"n":1}]`, "+[{n 2}]"},
		"wiped":      {`[{"k":1,"a":"x","b":"y"}]`, `[{"k":1,"a":null}]`, "a:x>null b:y>"},
		"renamed":    {`[{"a":"x","k":1},{"a":"y","k":2}]`, `[{"a":"z","k":1},{"a":"y","k":2}]`, "a:x>z"},
		"replaced":   {`[{"k":1,"a":"x","s":0}]`, `[{"k":2,"a":"y","s":0}]`, "-[{k 1} {a x} {s 0}] +[{k 2} {a y} {s 0}]"},
		"swapped":    {`[{"k":1,"s":"a"},{"k":2,"s":"b"}]`, `[{"k":1,"s":"b"},{"k":2,"s":"a"}]`, "s:a>b s:b>a"},
		"nested":     {`{"e":[{"k":1,"o":["a"]}]}`, `{"e":[{"k":1,"o":["a","b"]}]}`, "+/e/o[{#1 b}]"},
		"keyed":      {`{"a":{"n":1},"b":{"n":1}}`, `{"b":{"n":2}}`, "-/a[{n 1}] n:1>2"},
		"duplicate":  {`["a"]`, `["a","a"]`, "+[{#1 a}]"},
		"order":      {`["a","b"]`, `["b","a"]`, "reordered"},
		"long ids":   {`{"n":9007199254740992}`, `{"n":9007199254740993}`, "n:9007199254740992>9007199254740993"},
		"times":      {`{"t":"2026-01-01T23:59:59Z","u":1767225600}`, `{"t":"2026-01-02T00:00:01Z","u":1767225601}`, ""},
		"a date":     {`Due: 2026-01-01`, `Due: 2026-01-02`, "Due:2026-01-01>2026-01-02"},
		"fails":      {`x`, `!gone`, "broke"},
		"works":      {`!gone`, `x`, "mended"},
		"both fail":  {`!a`, `!b`, ""},
		"python":     {`[]`, `[{'id': 1, 'a': "it's", 'b': None}]`, "+[{id 1} {a it's} {b null}]"},
		"after text": {"Found 1:\n[{\"k\":1}]", "Found 2:\n[{\"k\":1},{\"k\":2}]", "#1:Found 1:>Found 2: +[{k 2}]"},
		"blocks": {
			"Found 2 notes:\n\n1. Rent (ID: 7)\n   Tags: a\n\n2. Milk (ID: 8)\n   Tags: a\n",
			"Found 1 notes:\n\n1. Milk (ID: 8)\n   Tags: a, b\n",
			"#1:Found 2 notes:>Found 1 notes: -[{#1 Rent} {ID 7} {Tags a}] Tags:a>a, b",
		},
		"heading":    {"# Rent\n**ID:** 7\n\nPay", "# Tax\n**ID:** 7\n\nPay", "#1:Rent>Tax"},
		"bullets":    {"Task\n- 状态：开\n- n: 1", "Task\n- 状态：关\n- n: 1", "状态:开>关"},
		"paragraphs": {"k: 1\na: x\nk: 2\na: y", "k: 2\na: y", "-[{k 1} {a x}]"},
		"table":      {"| k | s |\n|--|--|\n| 1 | a |\n| 2 | a |", "| k | s |\n|--|--|\n| 1 | a |\n| 2 | b |", "s:a>b"},
	} {
		if got := describe(Diff(call("get", "{}", c[0]), call("get", "{}", c[1])).Real()); got != c[2] {
			t.Errorf("%s: got %q, want %q", name, got, c[2])
		}
	}
}

func TestStructuredContent(t *testing.T) {
	for answer, want := range map[string]Field{
		`{"structuredContent":{"n":1},"content":[{"type":"text","text":"one"}]}`:            {"n", "1"},
		`{"structuredContent":{"result":"k: v"},"content":[{"type":"text","text":"k: v"}]}`: {"k", "v"},
	} {
		var got []Field
		for r := range Read(document(answer)).All() {
			got = append(got, r.Fields...)
		}
		if !slices.Equal(got, []Field{want}) {
			t.Errorf("%s has the fields %v", answer, got)
		}
	}
}

func TestOf(t *testing.T) {
	effects := Of([]*Call{
		call("get", `{}`, `at: 10:00`), call("put", `{"at":"11:00"}`, "ok"), call("get", `{}`, `at: 11:00`),
		call("get", `{"k":1}`, "1"),
		call("put", `{}`, "ok"), call("get", `{}`, `at: 11:01`), call("get", `{"k":1}`, "2"), call("get", `{"k":1}`, "3"),
		call("put", `{}`, "ok"), call("put", `{}`, "!no"), call("get", `{}`, `other`),
	})
	var got []string
	for _, e := range effects {
		got = append(got, fmt.Sprint(len(e.Pairs), len(e.Later), e.Shows()))
	}
	if want := []string{"1 1 true", "2 0 false", "0 0 false", "0 1 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCallsOf(t *testing.T) {
	edge := func(tool, more string) string {
		return fmt.Sprintf(`{"kind":"tool_call","outcome":"ok","tool_call":{"name":%q},"observation":{}%s},`, tool, more)
	}
	const read = `{"kind":"mcp_read","observation":{"method":"resources/read","params":{},"answer":%s}}`
	skill := document(`{"evidence":{"mcp":{"tools":[{"name":"hinted","annotations":{"readOnlyHint":true}}]}},` +
		`"interaction_trace":{"edges":[{"kind":"authorize"},` + edge("hinted", "") + edge("marked", `,"reads":true`) +
		edge("back", "") + edge("back", `,"purpose":"read_back"`) + edge("put", `,"reads":false`) +
		fmt.Sprintf(read+","+read, `{"contents":[{"text":"k: v"}]}`, `{"code":-32002,"message":"gone"}`) + `]}}`)
	var got []string
	for _, c := range CallsOf(skill, nil) {
		got = append(got, fmt.Sprint(c.Edge, c.Reads, c.Failed))
	}
	want := []string{
		"1 true false", "2 true false", "3 true false", "4 true false", "5 false false", "6 true false", "7 true true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHoldingAndNamed(t *testing.T) {
	state := call("get", "{}", "- 'Pay, now' (ID: 7)\n  s: open\n- 去买牛奶 (ID: 71)\n  s: open").State
	for value, want := range map[string]int{"Pay, now": 1, "7": 1, "open": 2, "牛奶": 1, "Pa": 0, "": 0} {
		if got := len(state.Holding(value)); got != want {
			t.Errorf("%d records hold %q, want %d", got, value, want)
		}
	}
	for arguments, want := range map[string]*Record{
		`{"k":71,"s":"open"}`: state.Records[1], `{"s":"open"}`: nil, `{"k":[7,71]}`: nil,
	} {
		if got := state.Named(document(arguments)); got != want {
			t.Errorf("%s names %v", arguments, got)
		}
	}
}

func TestAlike(t *testing.T) {
	bad := call("put", `{"k":"missing"}`, "Ei löydy: missing")
	if !Alike(call("put", `{"k":"a-1"}`, "Ei löydy: a-1"), bad) || Alike(call("put", `{"k":"a-1"}`, "Valmis: a-1"), bad) {
		t.Error("answers are not told apart by their own words")
	}
}

func TestAnyTextEqualsItselfAndDiffersFromALongerOne(t *testing.T) {
	parts := []string{"\n", "\n", "  ", "- ", "# ", "|", "|-|", "a", "k: ", "[", "]", "{", "}", "'", `"`, "1. ", "é", `\`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text string
		for range random.IntN(20) {
			text += parts[random.IntN(len(parts))]
		}
		a := call("get", "{}", text)
		if len(Diff(a, call("get", "{}", text))) > 0 || len(Diff(a, call("get", "{}", text+"\n\nnew"))) == 0 {
			t.Fatalf("wrong difference for %q", text)
		}
	}
}
