package expr_test

import (
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const skill = `{"manifest": {"slug": "tea"}, "signature": "unhashed",
	"evidence": {"z": 1, "m": 2.5, "a": 1.0, "Z": null, "big": [1,2,3,4,5,6,7,8,9,10]},
	"interaction_trace": {"edges": [
		{"index": 0, "kind": "act", "observation": {"a": [1, {"b": "c"}]}}, {"index": 1, "kind": "observe"}]}}`

const overCost = "runtime: it is over the cost limit"

func TestExpressions(t *testing.T) {
	doubled := func(step string) string { return "[[1]]" + strings.Repeat(".map(a, "+step+")", 50) }
	for source, want := range map[string]string{
		`skill.manifest.slug == cell.topic`:                                 "true",
		`edges == skill.interaction_trace.edges`:                            "true",
		`edges.all(e, e.kind == "act")`:                                     "false",
		`edges[0].observation == {"a": [1, {"b": "c"}]}`:                    "true",
		`edges[edges[0].index + 1].kind.matches("^obs") && size(edges) > 1`: "true",
		`skill.evidence.a + 1 == 2 && skill.evidence.m > 2`:                 "true",
		`has(skill.manifest.name) || "observation" in edges[1]`:             "false",
		`"signature" in dyn(skill)`:                                         "false",
		`skill.evidence.map(k, k) == ["Z", "a", "big", "m", "z"]`:           "true",
		`{"c": 1, "a": 2, "b": 3, 7: 4}.map(k, k) == [7, "a", "b", "c"]`:    "true",

		`edges[1].observation == 1`: "runtime: no such key: observation",
		`skill.evidence.z`:          "runtime: it gave a int",
		`1 / (size(edges) - 2) > 0`: "runtime: division by zero",

		strings.Repeat(`skill.evidence.big.all(x, `, 12) + `true` + strings.Repeat(")", 12): overCost,
		doubled("[a, a]") + ".all(a, a == a)":                                               overCost,
		doubled("[a, a]") + ".all(a, a in [a])":                                             overCost,
		doubled("a + a") + ".all(a, !(2 in a))":                                             overCost,
		`["text"]` + strings.Repeat(".map(a, a + a)", 50) + ".size() > 0":                   overCost,

		"[0]" + strings.Repeat(".map(a, {a: a})", 13) + " == []":  "compile: it is over the limit of 12 maps",
		"[0]" + strings.Repeat(".map(a, [[[a]]])", 60) + " == []": "compile: it is over the limit of 200 levels",

		`skill.manifst.slug == "tea"`: "compile: at 1:6, undefined field 'manifst'",
		`skill.manifest.slug > 3`:     "compile: at 1:21, found no matching overload",
		`size(edges)`:                 "compile: it gives a int",
		`skills == 1`:                 "compile: at 1:1, undeclared reference to 'skills'",
		`edges.all(e,`:                "compile: at 1:13, Syntax error",
		`cell.topik == "tea"`:         `compile: the grid has no dimension "topik"`,
		`cell.topic.matches("(")`:     "compile: at 1:20, invalid matches argument",
		`timestamp(skill.created_at).getHours("Europe/Oslo") > 1`: "compile: getHours takes no time zone",
	} {
		if got := evaluate(source); !strings.HasPrefix(got, want) {
			t.Errorf("%.100s gives %q, want %q", source, got, want)
		}
	}
}

func evaluate(source string) string {
	compiled, err := expr.Compile(source, func(name string) bool { return name == "topic" })
	if err != nil {
		return "compile: " + err.Error()
	}
	document, _ := jsondoc.Parse([]byte(skill))
	holds, err := compiled.Holds(expr.NewSubject(document, map[string]string{"topic": "tea"}))
	if err != nil {
		return "runtime: " + err.Error()
	}
	return map[bool]string{true: "true", false: "false"}[holds]
}
