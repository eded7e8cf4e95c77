package contract

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const (
	draft4  = `"$schema":"http://json-schema.org/draft-04/schema#",`
	draft7  = `"$schema":"http://json-schema.org/draft-07/schema#",`
	draft19 = `"$schema":"https://json-schema.org/draft/2019-09/schema",`
	draft20 = `"$schema":"https://json-schema.org/draft/2020-12/schema",`
)

func parse(t *testing.T, text string) jsondoc.Value {
	v, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Errorf("%.80s: %v", text, err)
	}
	return v
}

// chain makes n definitions, each of which is link with NEXT standing for a reference to the next.
func chain(dialect string, n int, link, last string) string {
	var definitions strings.Builder
	for i := range n {
		next := fmt.Sprintf(`{"$ref":"#/definitions/%d"}`, i+1)
		fmt.Fprintf(&definitions, `"%d":%s,`, i, strings.ReplaceAll(link, "NEXT", next))
	}
	return fmt.Sprintf(`{%s"definitions":{%s"%d":%s},"allOf":[{"$ref":"#/definitions/0"}]}`,
		dialect, &definitions, n, last)
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestCheck(t *testing.T) {
	local := filepath.Join(t.TempDir(), "anything.json")
	if err := os.WriteFile(local, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	var codes strings.Builder
	for n := range 600 {
		fmt.Fprintf(&codes, `"%d",`, n)
	}
	const email = `{"properties":{"to":{"pattern":"@"},"n":{"type":"integer"}}}`
	for _, c := range []struct {
		name, schema, value string
		want                Fit
		why                 string
	}{
		{"tuple fits", `{` + draft7 + `"items":[{"type":"string"}]}`, `["a"]`, Fits, ""},
		{"tuple breaks", `{` + draft7 + `"items":[{"type":"string"}]}`, `[1]`,
			Breaks, `at "/0", expected string, found number`},
		{"default dialect", `{"prefixItems":[{"type":"string"}]}`, `[1]`, Breaks, "expected string"},
		{"format in draft 7", `{` + draft7 + `"format":"email"}`, `"x"`, Fits, ""},
		{"format in 2020", `{"format":"regex"}`, `"("`, Fits, ""},
		{"lookahead fits", `{"pattern":"^(?!a)"}`, `"b"`, Fits, ""},
		{"lookahead breaks", `{"pattern":"^(?!a)"}`, `"a"`, Breaks, "pattern"},
		{"enum breaks", `{"enum":["a",1]}`, `"b"`, Breaks, "enum"},
		{"const under not", `{"not":{"const":{"a":1}},"unevaluatedProperties":true}`, `{"a":1.0}`, Breaks, ""},
		{"recursion", `{"type":"array","items":{"$ref":"#"}}`, nested(900), Fits, ""},
		{"metaschema", `{"$ref":"https://json-schema.org/draft/2020-12/schema"}`, `{"properties":{"a":{"type":1}}}`,
			Breaks, "/properties/a/type"},
		{"long enum on a long list", `{"items":{"enum":[` + codes.String() + `""]}}`,
			`[` + strings.Repeat(`"599",`, 20000) + `""]`, Fits, ""},

		{"dangling reference", `{"$ref":"#/$defs/gone"}`, `{}`, Unknown, "does not compile"},
		{"file reference", `{"$ref":"file://` + filepath.ToSlash(local) + `"}`, `{}`, Unknown, "may not refer to a file"},
		{"file dialect", `{"$schema":"file://` + filepath.ToSlash(local) + `"}`, `{}`, Unknown, "may not refer to a file"},
		{"broken pattern", `{"pattern":"("}`, `""`, Unknown, "does not compile"},
		{"loop", `{"$ref":"#"}`, `{}`, Unknown, "loop"},
		{"loop under not", `{"not":{"$ref":"#"}}`, `{}`, Unknown, "loop"},
		{"marker breaks a pattern", email, `{"to":"[REDACTED_EMAIL]"}`, Unknown, "redaction"},
		{"marker beside a real fault", email, `{"to":"[REDACTED_EMAIL]","n":0.5}`, Breaks, ""},
		{"marker of the wrong type", email, `{"n":"[REDACTED_EMAIL]"}`, Breaks, "expected integer"},

		{"exponential in draft 4", chain(draft4, 60, `{"allOf":[NEXT,NEXT]}`, `{}`), `1`, TooCostly, "steps"},
		{"exponential in draft 7", chain(draft7, 60, `{"anyOf":[NEXT,NEXT]}`, `{"type":"string"}`), `1`, TooCostly, "steps"},
		{"exponential in 2019", chain(draft19, 60, `{"if":NEXT,"then":NEXT}`, `true`), `1`, TooCostly, "steps"},
		{"exponential in 2020", chain(draft20, 60, `{"oneOf":[NEXT,NEXT]}`, `false`), `1`, TooCostly, "steps"},
		{"exponential in the value", `{"anyOf":[{"items":{"$ref":"#"},"minItems":2},{"items":{"$ref":"#"},"minItems":2}]}`,
			nested(900), TooCostly, "steps"},
		{"exponential on a padded value", chain(draft7, 60, `{"anyOf":[NEXT,NEXT]}`, `false`),
			`"` + strings.Repeat("x", 1<<20) + `"`, TooCostly, "for one value"},
		{"long chain", chain(draft7, 600, `NEXT`, `{}`), `1`, TooCostly, "nested references"},
		{"chain on a deep value", chain(draft7, 400, `NEXT`, `{"items":{"$ref":"#"}}`), nested(990),
			TooCostly, "nested references"},
		{"chain on a long list", chain(draft7, 400, `NEXT`, `{"items":{"$ref":"#"}}`),
			`[` + strings.Repeat(`1,`, 5000) + `1]`, TooCostly, "steps"},
		{"nested repeats that RE2 takes", `{"pattern":"^(a+)+$"}`, `"` + strings.Repeat("a", 80) + `b"`, Breaks, "pattern"},
		{"long pattern", `{"pattern":"` + strings.Repeat("a", 40_000) + `"}`, `""`, TooCostly, "32 KiB"},
		{"lookahead on a long text", `{"pattern":"^((?!b).)*$"}`, `"` + strings.Repeat("a", 1<<20) + `"`, Fits, ""},
		{"catastrophic pattern under not", `{"not":{"pattern":"^(?=a)(a|aa)+\\1$"}}`, `"` + strings.Repeat("a", 80) + `b"`,
			TooCostly, "backtracking"},
		{"repeats too long to unroll", `{"pattern":"^` + strings.Repeat(`a{0,1000}b`, 1000) + `$"}`,
			`"` + strings.Repeat("ab", 1000) + `"`, Fits, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if testing.Short() && (c.want == TooCostly || len(c.value) > 1<<16) {
				t.Skip("it computes up to a limit, or near enough for the race detector to push it over")
			}
			fit, why := new(Checker).Check(parse(t, c.schema), parse(t, c.value))
			if fit != c.want || !strings.Contains(why, c.why) {
				t.Errorf("got %d, %q; want %d, %q", fit, why, c.want, c.why)
			}
		})
	}
}

func TestCheckersShareASchemaButNotALimit(t *testing.T) {
	schema := parse(t, `{"items":{"$ref":"#"},"allOf":[{"items":{"$ref":"#"}}]}`)
	var group sync.WaitGroup
	for depth, want := range map[int]Fit{2: Fits, 3: Fits, 100: TooCostly, 101: TooCostly} {
		group.Go(func() {
			if fit, why := new(Checker).Check(schema, parse(t, nested(depth))); fit != want {
				t.Errorf("depth %d: got %d, %q", depth, fit, why)
			}
		})
	}
	group.Wait()
}

func TestOutcome(t *testing.T) {
	for answer, want := range map[string]string{
		`{"content":[]}`: "ok", `{"content":[],"isError":false,"code":1,"message":""}`: "ok",
		`{"content":[],"isError":true}`: "tool_error", `{"code":-32602,"message":"no"}`: "protocol_error",
	} {
		if got := Outcome(parse(t, answer)); got != want {
			t.Errorf("%s: got %s, want %s", answer, got, want)
		}
	}
}
