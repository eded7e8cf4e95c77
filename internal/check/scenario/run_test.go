package scenario

import (
	"regexp"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

func begin(t *testing.T, results Results, check schemas.ScenarioCall) *Run {
	t.Helper()
	findings := &finding.List{}
	s := Compile(schemas.Scenario{
		ID: "s", Goal: "g", Setup: []schemas.ScenarioCall{{Tool: "make", As: "made"}},
		Checks: []schemas.ScenarioCall{check},
	}, results, "", findings)
	if s == nil {
		t.Fatal(findings.Err())
	}
	return s.Begin()
}

func said(text string) jsondoc.Value {
	return parse([]byte(`{"content":[{"type":"text","text":` + string(jsondoc.Text(text).Raw()) + `}]}`))
}

func TestArguments(t *testing.T) {
	const made = `{"id":9007199254740993,"big":18446744073709551615,"note":"Made N-17.","tags":["a","b"],"price":1.5}`
	for given, want := range map[string]string{
		`"${made.id}"`:                      `9007199254740993`,
		`"${made.big}"`:                     `18446744073709551615`,
		`"#${made.id} at ${made.price}"`:    `"#9007199254740993 at 1.5"`,
		`[{"t":"${made.tags}"},1,{},[]]`:    `[{"t":["a","b"]},1,{},[]]`,
		`"${{'b': '}', 'a': made.id + 1}}"`: `{"a":9007199254740994,"b":"}"}`,
		`"echo $${HOME} $5"`:                `"echo ${HOME} $5"`,
		`"${made.tags.join('+')}"`:          `"a+b"`,
		`"${made.tags.join()}"`:             `"ab"`,
		`"${'%.2f'.format([made.price])}"`:  `"1.50"`,

		`"${regex.extract(made.note, r'N-\\d{2}')}"`:              `"N-17"`,
		`"${int(regex.extract(made.note, r'N-(\\d+)').value())}"`: `17`,
		`"${regex.replace(made.note, 'N', 'M').split(' ')[1]}"`:   `"M-17."`,
		`"${regex.extract(made.note, 'Z')}"`:                      `it found nothing; saw made.note = "Made N-17."`,
		`"${made.ID}"`:                                            `check 1 (get): ${made.ID} has no value`,
		`"${made.id.replace('a', 'b')}"`:                          `no such overload`,
	} {
		r := begin(t, Results{Server: "shop"},
			schemas.ScenarioCall{Tool: "get", Arguments: []byte(`{"x":` + given + `}`), Expect: "true"})
		r.Judge(r.Setup[0], said(made), trace.OK)
		got, err := r.Arguments(r.Checks[0])
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && string(got) != `{"x":`+want+`}` {
			t.Errorf("%s gave %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestJudge(t *testing.T) {
	server := Results{Server: "shop", Servers: map[string]*regexp.Regexp{"shop": regexp.MustCompile(`^Error`)}}
	huge := said(strings.Repeat("a", 100_000))
	for _, c := range []struct {
		results       Results
		observation   jsondoc.Value
		outcome       string
		expect, shown string
	}{
		{server, said(`{"n":2}`), trace.OK, `result.n == 2.0 && reply == "Done"`, "holds"},
		{server, said(`{"n":[2]}`), trace.OK, `result.n[0] == 3`, "`result.n[0] == 3` is false; saw result.n[0] = 2"},
		{server, said(`{"n":2}`), trace.OK, `result.m == 2`, `no such key: m; saw result = {"n":2}`},
		{server, said(`Two left`), trace.OK, `result == text && text.lowerAscii().contains("two")`, "holds"},
		{server, parse([]byte(`{"content":[],"structuredContent":{"n":1}}`)), trace.OK, `result.n == 1`, "holds"},
		{server, said(`Error: down`), trace.OK, `!text.contains("mug")`, `the call failed, which`},
		{server, said(`Error: gone`), trace.OK, `failed && text.contains("gone")`, "holds"},
		{server, said(`Fine`), trace.OK, `failed`, `saw failed = false, result = "Fine"`},
		{server, said(`Fine`), trace.OK, `result`, `not true or false`},
		{server, said(`a`), trace.OK, `[text].all(regex, regex.contains("a"))`, "holds"},
		{server, huge, trace.OK, `text.replace("", text) != ""`, "cost limit"},
		{server, huge, trace.OK, `text.split("").all(a, text.split("").all(b, a == b))`, "cost limit"},
		{Results{}, parse([]byte(`{"content":"x","isError":true}`)), "", `result.content == "x"`, "holds"},
		{Results{}, parse([]byte(`{"exit_code":1}`)), trace.ToolError, `!failed`, `result = {"exit_code":1}`},
	} {
		r := begin(t, c.results, schemas.ScenarioCall{Tool: "get", Expect: c.expect})
		r.Hear("Done")
		o := r.Judge(r.Checks[0], c.observation, c.outcome)
		if !strings.Contains(o.String(), c.shown) || o.Passed() != (c.shown == "holds") {
			t.Errorf("%s: %s; want %s", c.expect, o, c.shown)
		}
	}
}

func TestALongValueShowsWhereItDiffers(t *testing.T) {
	pad := strings.Repeat("lorem ", 150)
	seen, wanted := pad+"total:  5 "+pad, `"`+pad+"total: 5 "+pad+`"`
	const apart = `is …orem lorem lorem lorem total:  5 lorem`
	for _, c := range []struct{ seen, expect, shown string }{
		{seen, `text == ` + wanted, apart},
		{seen, `!failed && (text != "" || text == "") && text.trim() + " " == ` + wanted, apart},
		{seen, `text.startsWith("` + pad + `total: 5")`, apart},
		{`{"a":"` + pad + `","n":[1,2],"z":"` + pad + `"}`, `result == {"z": result.z, "n": [1, 3], "a": result.a}`,
			"at /n/1 is 2 against 3"},
		{seen, `!(text == "a") && failed`, ""},
	} {
		r := begin(t, Results{Server: "shop"}, schemas.ScenarioCall{Tool: "get", Expect: c.expect})
		quoted := scrub.Messagef("the gate fails: %s", r.Judge(r.Checks[0], said(c.seen), trace.OK).String())
		_, got, _ := strings.Cut(quoted, "; the first difference ")
		if !strings.HasPrefix(got, c.shown) || (got == "") != (c.shown == "") {
			t.Errorf("%.60s: got %q, want %q", c.expect, got, c.shown)
		}
	}
}
