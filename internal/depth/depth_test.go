package depth

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

const tools = `[{"name":"find","annotations":{"readOnlyHint":true}},{"name":"put","inputSchema":{
	"$defs":{"part":{"required":["size"],
		"properties":{"size":{"enum":["s","m"]},"parts":{"items":{"$ref":"#/$defs/part"}}}}},
	"required":["title"],"properties":{"title":{},"limit":{},"tag":{},"part":{"$ref":"#/$defs/part"},
	"mode":{"anyOf":[{"const":1},{"const":2},{"type":"null"}]}}}}]`

// skillOf makes one session. A call is "TOOL|ARGUMENTS|ANSWER", with "|PROBE" for a probe. "memo" is a resource.
func skillOf(t *testing.T, calls ...string) jsondoc.Value {
	t.Helper()
	var edges []string
	for _, each := range calls {
		parts, purpose := strings.Split(each+"|", "|"), schemas.PurposeMain
		if parts[0] == "memo" {
			edges = append(edges, fmt.Sprintf(`{"kind":"mcp_read","purpose":"probe","observation":{"method":"resources/read",
				"params":%s,"answer":{"contents":[{"text":%q}]}}}`, parts[1], parts[2]))
			continue
		}
		if parts[0] == "find" {
			purpose = schemas.PurposeReadBack
		}
		if parts[3] != "" {
			purpose = schemas.PurposeProbe
		}
		edges = append(edges, fmt.Sprintf(`{"kind":"tool_call","outcome":"ok","ts":"2026-03-04T05:06:07Z","purpose":%q,
			"probe":%q,"tool_call":{"name":%q,"arguments":%s},"observation":{"content":[{"type":"text","text":%q}]}}`,
			purpose, parts[3], parts[0], parts[1], parts[2]))
	}
	skill, err := jsondoc.Parse(fmt.Appendf(nil, `{"evidence":{"mcp":{"tools":%s}},"interaction_trace":{"edges":[%s]}}`,
		tools, strings.Join(edges, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return skill
}

func measure(t *testing.T, calls ...string) *Report {
	t.Helper()
	g := NewGauge(&charter.Charter{Target: &schemas.MCPTarget{}})
	g.Add(skillOf(t, calls...))
	return g.Report(jsondoc.Value{})
}

func TestStatus(t *testing.T) {
	const put = `put|{"title":"Pay the rent"}|OK`
	for name, c := range map[string]struct {
		calls     []string
		find, put Status
	}{
		"a read shows it":   {[]string{put, `find|{}|[{"title":"Pay the rent"}]`}, Telling, Telling},
		"a read changes":    {[]string{`find|{}|0`, put, `find|{}|1`}, Telling, Telling},
		"the write is lost": {[]string{`find|{}|[]`, put, `find|{}|[]`}, Hollow, Hollow},
		"it is computed":    {[]string{`find|{"n":2}|4`, `find|{"n":0}|0|zero`}, Telling, Untested},
		"an id is refused":  {[]string{`find|{"id":1}|Ann`, `find|{"id":9}|Error: who?|unknown_id`}, Telling, Untested},
		"OK to everything":  {[]string{put, `put|{"title":"missing"}|OK|unknown_id`}, Untested, Hollow},
		"lenient, but it shows": {
			[]string{put, `find|{}|Pay the rent`, `put|{"title":"missing"}|OK|unknown_id`}, Telling, Telling,
		},
		"an unknown id in Finnish": {
			[]string{`find|{"id":"a1"}|Ei löydy: a1`, `find|{"id":"zz"}|Ei löydy: zz|unknown_id`}, Hollow, Untested,
		},
		"lenient, but not to a repeat": {
			[]string{put, `put|{"title":"Pay the rent"}|Had it|repeat`, `put|{"title":"zz"}|OK|unknown_id`}, Untested, Hollow,
		},
		"lenient about one id of two": {
			[]string{put, `put|{"tag":"zz"}|Error: who?|unknown_id`, `put|{"title":"zz"}|OK|unknown_id`}, Untested, Hollow,
		},
		"empty for any id":    {[]string{`find|{"id":1}|[]`, `find|{"id":9}|[]|unknown_id`}, Hollow, Untested},
		"only errors":         {[]string{`find|{}|Error: no store`}, Untested, Untested},
		"an error in Finnish": {[]string{`find|{"q":"Oslo"}|Virhe`, `find|{"q":""}|Virhe|empty`}, Hollow, Untested},
		"a miss repeats the query": {[]string{
			put, `find|{"q":"Pay the rent"}|No notes for 'Pay the rent'`, `find|{"q":"notes"}|No notes for 'notes'`,
		}, Hollow, Hollow},
		"a time is computed": {[]string{
			`find|{"at":"2030-03-15T09:30:00Z","add":"2h"}|2030-03-15T11:30:00Z`,
			`find|{"at":"2030-03-15T09:30:00Z","add":"1h"}|2030-03-15T10:30:00Z|other_value`,
		}, Telling, Untested},
		"the clock is in the year that was asked about": {[]string{
			`find|{"year":2026}|none at 2026-03-04T05:06:07Z`, `find|{"year":2026}|none at 2026-03-04T05:07:07Z`,
		}, Hollow, Untested},
		"a parser quotes the first letter": {[]string{
			`put|{"title":"you"}|Virhe: token 'y'`, `put|{"title":"missing"}|Virhe: token 'm'|unknown_id`,
			`put|{"title":""}|Virhe: end of input|empty`, `put|{"title":"a token"}|Virhe: token 'a'|other_value`,
		}, Untested, Hollow},
		"only the time differs": {
			[]string{`find|{}|none at 2026-03-04T05:06:07Z`, put, `find|{}|none at 2026-03-04T05:06:08Z`}, Hollow, Hollow,
		},
	} {
		if got := measure(t, c.calls...).Tools; got[0].Status != c.find || got[1].Status != c.put {
			t.Errorf("%s: find is %s and put is %s, want %s and %s", name, got[0].Status, got[1].Status, c.find, c.put)
		}
	}
}

func TestShownAgreesWithTheStatus(t *testing.T) {
	const put, none = `put|{"title":"Pay the rent"}|OK`, `find|{}|0|other_value`
	for name, c := range map[string]struct {
		calls []string
		want  bool
	}{
		"a pair in the sweep":     {[]string{put, none, put + "|other_value", `find|{}|1|other_value`}, true},
		"a pair that is the same": {[]string{put, none, put + "|other_value", none}, false},
		"only an awkward probe":   {[]string{put, none, `put|{"title":""}|OK|empty`, `find|{}|1|other_value`}, false},
		"a resource holds it":     {[]string{put, `memo|{"uri":"memo://a"}|- Pay the rent`}, true},
		"a resource lacks it":     {[]string{put, `memo|{"uri":"memo://a"}|Nothing yet`}, false},
	} {
		shown, status := Shown(skillOf(t, c.calls...), nil)["put"], measure(t, c.calls...).Tools[1].Status
		if shown != c.want || (status == Telling) != c.want {
			t.Errorf("%s: shown is %v and the status is %s", name, shown, status)
		}
	}
}

func TestAnAnswerThatMayBeAnErrorIsMarked(t *testing.T) {
	for unknown, want := range map[string]bool{"OK": true, "Error: who?": false} {
		put := measure(t, `put|{"title":"Rent"}|OK`, `put|{"title":"Rent"}|OK|empty`,
			`put|{"title":"zz"}|`+unknown+`|unknown_id`).Tools[1]
		if put.AnswersUnknownAlike != want {
			t.Errorf("with %q for an unknown name, got %+v", unknown, put)
		}
	}
}

func TestARemovalShowsBesideABystander(t *testing.T) {
	for left, want := range map[string]int{"Lunch": 2, "Lunch, Rent": 2, "nothing": 0} {
		r := measure(t, `put|{"title":"Rent"}|OK`, `put|{"title":"Lunch"}|OK`, `put|{"drop":"Rent"}|OK`, `find|{}|`+left)
		if got := r.Tools[1].TellingCalls.Count; got != want {
			t.Errorf("with %s left, %d writes are telling, want %d", left, got, want)
		}
	}
}

func TestUnsent(t *testing.T) {
	r := measure(t, `put|{"title":"a","tag":"","mode":2,"part":{"size":"m"}}|OK`,
		`put|{"title":"a","limit":-1}|OK|negative`)
	put := r.Tools[1]
	if !slices.Equal(put.UnsentArguments, []string{"limit", "part.parts", "tag"}) ||
		!slices.Equal(put.UnsentValues, []string{"mode=1", `part.size="s"`}) ||
		r.OptionalArguments != (Share{2, 5}) || r.EnumValues != (Share{2, 4}) || r.TellingCalls != (Share{0, 1}) {
		t.Errorf("got %+v", r)
	}
}
