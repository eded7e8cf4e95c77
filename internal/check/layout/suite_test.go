package layout

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	kept := []string{"get_note", "getUser", "list", "files.read", "查询天气"}
	changed := []string{
		"a/b", "a:b", `a\b`, "../up", "", ".hidden", "List", "LIST", "notes", "README", "scenarios", "SKILL", "CLAUDE",
		"con", "nul.txt", "검색", "조회", strings.Repeat("x", 300), strings.Repeat("x", 301),
	}
	stems, owners := fileNames(append(changed, kept...)), map[string]string{}
	for name, stem := range stems {
		if other, taken := owners[strings.ToLower(stem)]; taken {
			t.Errorf("%q and %q share the file %q", name, other, stem)
		}
		owners[strings.ToLower(stem)] = name
		if !fs.ValidPath(stem) || strings.ContainsAny(stem, `/\:`) || stem[0] == '.' || len(stem) > 200 ||
			takenName().MatchString(stem) {
			t.Errorf("%q gets the unsafe name %q", name, stem)
		}
	}
	for _, name := range kept {
		if stems[name] != name {
			t.Errorf("%q became %q", name, stems[name])
		}
	}
}

func TestWhatVariesIsMasked(t *testing.T) {
	const at = `"edge":0,"pointer":"/content/0/text`
	for _, c := range []struct{ text, varies, want string }{
		{"made k3x9, see notes/k3x9.md", at + `","kind":"id","words":[1,2]`, "made <id 1>, see notes/<id 1>.md"},
		{"tip: be very kind. Bye", at + `","kind":"text","words":[2,5]`, "tip: <varies>. Bye"},
		{`{"b":["y","x"],"a":1}`, at + `/b","kind":"order"`, `{a: 1, b: ["x", "y"]}`},
		{`{"load":[3],"up":true}`, at + `/load","kind":"whole"`, "{load: <varies>, up: true}"},
		{"at 2027-03-04T05:06:07Z in 12ms, due 1999-12-31", "", "at <time> in <time>, due 1999-12-31"},
		{"f2805ebd-c659-5539-b3dc-4ddfd3cb817b has sum 9e107d9d372bb682", "", "<id 1> has sum 9e107d9d372bb682"},
	} {
		if c.varies != "" {
			c.varies = "{" + c.varies + "}"
		}
		skill, err := jsondoc.Parse([]byte(`{"evidence":{"second_run":{"varies":[` + c.varies + `]}},
			"interaction_trace":{"edges":[{"kind":"tool_call","ts":"2027-03-04T05:06:07Z","outcome":"ok",
			"tool_call":{"name":"t","arguments":{}},
			"observation":{"content":[{"type":"text","text":` + string(jsondoc.Quote(c.text)) + `}]}}]}}`))
		if err != nil {
			t.Fatal(err)
		}
		s := newSession(skill)
		if got := s.reply(s.calls[0]); got != "  ok: "+c.want {
			t.Errorf("%s is printed as %q, and not as %q", c.text, got, c.want)
		}
	}
}

func TestNoMaskHidesWhatACallSent(t *testing.T) {
	skill, err := jsondoc.Parse([]byte(`{
		"evidence":{"second_run":{"varies":[{"edge":-1,"pointer":"/path","kind":"whole"}]}},
		"interaction_trace":{"edges":[{"kind":"tool_call","outcome":"ok",
		"tool_call":{"name":"wipe","arguments":{"path":"/home"}},"observation":{"content":[]}}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	s := newSession(skill)
	if got := s.request(s.calls[0]); got != `> wipe {path: "/home"}` {
		t.Errorf("got %s", got)
	}
}
