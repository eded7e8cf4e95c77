package bug

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

func TestWhatOneCallShows(t *testing.T) {
	parse := func(text string) jsondoc.Value {
		v, err := jsondoc.Parse([]byte(text))
		if err != nil {
			t.Fatal(text, err)
		}
		return v
	}
	const (
		usual = `"inputSchema":{"type":"object","required":["title","size"],"properties":{"title":{"type":"string"},
			"size":{"type":"integer","minimum":1,"default":1},"tags":{"type":"array","items":{"type":"string"}},
			"kind":{"anyOf":[{"$ref":"#/$defs/kind"},{"type":"null"}]}},"additionalProperties":false,
			"$defs":{"kind":{"enum":["paper","audio"]}}}`
		open   = `"inputSchema":{"type":"object"}`
		typed  = open + `,"outputSchema":{"type":"object","properties":{"n":{"type":"integer"}}}`
		good   = `{"title":"Dune","size":1}`
		python = "Traceback (most recent call last):\n  File \"/srv/a.py\", line 3\nKeyError: 'x'"
	)
	says := func(text string) string { return fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, text) }
	fails := func(text string) string { return `{"isError":true,` + says(text)[1:] }
	broke := func(why string) string { return `{"message":"` + why + `"}` }
	taking := func(property string) string { return `"inputSchema":{"type":"object","properties":{` + property + `}}` }
	made := says(`{"id":"b1"}`)
	for _, c := range []struct {
		tool, listing, arguments, answer string
		want                             Kind
	}{
		{"add", usual, `{}`, broke(Died), Crash},
		{"shutdown", open, `{}`, broke(Died), ""},
		{"add", usual, good, broke(Hung), Crash},
		{"add", usual, `{"title":"a","size":1000000}`, broke(Hung), ""},
		{"wait_for_job", open, `{}`, broke(Hung), ""},
		{"add", usual, good, broke("the session could not go on"), ""},
		{"add", usual, good, `{"content":"hello"}`, MalformedResult},
		{"add", usual, good, `{"content":[{"type":"hologram"}]}`, ""},
		{"get", typed, `{}`, `{"content":[],"structuredContent":{"n":"1"}}`, BreaksSchema},
		{"get", typed, `{}`, says("one"), BreaksSchema},
		{"get", typed, `{}`, fails("no"), ""},
		{"get", `"inputSchema":{}`, `{}`, made, SchemaRejected},
		{"get", taking(`"a":{"type":"str"}`), `{}`, made, SchemaRejected},
		{"get", taking(`"a":{"type":"string","required":true}`), `{}`, made, SchemaRejected},
		{"get", taking(`"a":{"$ref":"#/$defs/gone"}`), `{}`, made, SchemaRejected},
		{"get", taking(`"a":{"items":[{}],"pattern":"(?P<a>x)++\\Z("}`), `{}`, made, ""},
		{"get", open + `,"outputSchema":{"type":"array"}`, `{}`, `{"structuredContent":[]}`, ""},

		{"add", usual, `{"size":1}`, made, ForbiddenAccepted},
		{"add", usual, `{"title":"a","size":0}`, says("Created book 7"), ForbiddenAccepted},
		{"add", usual, `{"title":"a","size":"many"}`, made, ForbiddenAccepted},
		{"add", usual, `{"title":"a","kind":"not-a-kind"}`, says(`{"kind":"not-a-kind"}`), ForbiddenAccepted},
		{"add", usual, `{"title":12}`, says(`{"title": 12}`), ForbiddenAccepted},
		{"add", usual, `{"title":12}`, says(`{"title": "12"}`), ""},
		{"add", usual, `{"title":"a"}`, made, ""},
		{"add", usual, `{"title":null,"size":"1","tags":"one","kind":"Paper","more":1}`, made, ""},
		{"add", usual, `{"size":1}`, says("Give the book a title first."), ""},
		{"add", usual, `{"size":1}`, says(`{"message":"Titel fehlt"}`), ""},
		{"add", usual, `{"size":1}`, says(`{"created":false}`), ""},

		{"add", usual, `{"size":1}`, says("Error: title is required"), UnflaggedFailure},
		{"get", typed, `{"id":"bk_91"}`, says("Book bk_91 not found"), UnflaggedFailure},
		{"get", open, `{"id":9}`, says(`{"error":"no such book"}`), UnflaggedFailure},
		{"search", open, `{"q":"zebra"}`, says("Error: no results for zebra"), ""},
		{"delete", open, `{"id":"bk_91"}`, says("Book bk_91 not found"), ""},
		{"read", open, `{"path":"a.log"}`, says("Error: file not found"), ""},
		{"add", open, `{"text":"Error: disk full"}`, says("Error: disk full"), ""},
		{"get_job", open, `{"id":"j1"}`, says(`{"id":"j1","error":"host not found"}`), ""},
		{"validate", open, `{"text":"abc"}`, says("Error: abc is no date"), ""},

		{"get", open, `{}`, fails(python), InternalsShown},
		{"get", open, `{}`, fails("Error: x\n    at f (/srv/a.js:1:2)"), InternalsShown},
		{"get", open, `{}`, fails("'NoneType' object has no attribute 'x'"), InternalsShown},
		{"search", open, `{"q":"a-b"}`, fails("no such column: b"), InternalsShown},
		{"ask", taking(`"sql":{}`), `{"sql":"x"}`, fails("no such column: b"), ""},
		{"play", taking(`"code":{}`), `{"code":"x"}`, fails(python), ""},
		{"read", open, `{"path":"a.log"}`, says(python), ""},
		{"get", open, `{}`, fails("Input should be a valid string [input_type=NoneType]; received undefined"), ""},
	} {
		call := Call{Tool: c.tool, Arguments: parse(c.arguments), Answer: parse(c.answer)}
		if call.Outcome = contract.Outcome(call.Answer); call.Answer.Get("message").Exists() {
			call.Outcome = trace.Breakdown
		}
		tools := map[string]contract.Tool{c.tool: {Value: parse("{" + c.listing + "}")}}
		var kinds []Kind
		for _, b := range ofProtocol(Session{Tools: tools, Errors: contract.DefaultErrors(), Calls: []Call{call, call}}) {
			if kinds = append(kinds, b.Kind); strings.Contains(b.Message(), "bk_91") {
				t.Errorf("%q holds an id", b.Message())
			}
		}
		if c.want == "" && kinds != nil || c.want != "" && !slices.Equal(kinds, []Kind{c.want}) {
			t.Errorf("%s %s, answered by %s: want %q, got %q", c.tool, c.arguments, c.answer, c.want, kinds)
		}
	}
}

func TestARuntimeErrorIsQuotedInWholeWords(t *testing.T) {
	s := played(t, `write_note {"path":"a","content":"b"} > Error: args.path.trim is not a function`)
	bugs := Find(s)
	if !slices.ContainsFunc(bugs, func(b Bug) bool { return strings.Contains(b.Seen, `"args.path.trim`) }) {
		t.Error(bugs)
	}
}

func TestABreachInAListBlamesItsItem(t *testing.T) {
	schema, _ := jsondoc.Parse([]byte(`{"properties":{"tags":{"type":"array","items":{"enum":["a"]}}}}`))
	given, _ := jsondoc.Parse([]byte(`{"tags":["a","zebra"]}`))
	f := &breachFinder{hearing: &hearing{text: `{"tags":["a","zebra"]}`}, root: schema}
	if breach := f.find(schema, given, ""); breach != `each item of "tags" must be one of ["a"]` {
		t.Error(breach)
	}
}

func TestNoiseIsQuotedWithoutWhatVaries(t *testing.T) {
	h := hearing{Call: Call{Stray: "12:03:44 saved bk_9f to /tmp/x"}}
	if seen := h.noise().Seen; !strings.HasSuffix(seen, `"… saved … to …"`) {
		t.Error(seen)
	}
}
