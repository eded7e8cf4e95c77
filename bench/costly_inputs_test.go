package bench

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/schemas"
)

// A costly makes a submission that asks for one kind of work, about n times over.
type costly struct {
	name string
	n    int
	make func(n int) string
}

var repeat = strings.Repeat

// costlyKinds differ in what causes their cost. Each is under a megabyte.
var costlyKinds = []costly{
	// Unpacking and reading.
	{"spaces", 600_000, func(n int) string { return archived(repeat(" ", n<<10)) }},
	{"tiny-values", 19_000, func(n int) string { return archived(observing("[" + list(n<<10, "0") + "]")) }},
	{"deep-paths", 2000, func(n int) string { return members(n, "#"+repeat("/é", 330)+"/SKILL.md", "").tarGz() }},
	{"yaml-nodes", 450, func(n int) string { return "charter_id: a\nx: {" + list(n<<10, "a") + "}" }},
	{"yaml-aliases", 100, func(n int) string {
		return "charter_id: a\nx: &a [" + list(30, "1") + "]\ny: [" + list(n<<10, "*a") + "]\n"
	}},

	// Findings and reports.
	{"malformed-artifacts", 1_000_000, func(n int) string {
		return archived(repeat(`{"bundle_version":0}{"curriculum_id":0}{"charter_id":0}`, n))
	}},
	{"many-signatures", 50_000, func(n int) string {
		return archived(repeat(observing("0"), n) + envelopes(observing("0"), 100))
	}},
	{"huge-grids", 300, func(n int) string { return judgedBy(string(charter(1_000_000, 1)), observing("0"), n) }},
	{"trials", 300, func(n int) string {
		return judgedBy(changed(string(charter(10_000, 10_000)), "trials", "1"), observing("0"), n)
	}},
	{"long-labels", 500, func(n int) string {
		return smallCharter("manifestation_space", `[{"dimension":"a","values":["`+repeat("x", n<<10)+`"]},`+
			`{"dimension":"b","values":[`+list(20_000, `"#"`)+`]}]`)
	}},

	// A charter's patterns and expressions.
	{"error-pattern", 900, func(n int) string {
		return judgedBy(targeted(repeat(`[a-z]{0,999}`, 2)+"!"), calling("{}", "", call("{}", repeat("a", n<<10))), 1)
	}},
	{"folded-ranges", 1500, func(n int) string { return repeat(targeted(`(?i)`+repeat(`[B-\x{1e900}]`, 10)), n) }},
	{"many-gates", 3200, func(n int) string {
		return judgedBy(gated(min(n, 32), nested(5, "x>=0")), observing("0"), max(1, n/32))
	}},
	{"keeping-maps", 300, keeping("{}")},
	{"matching-text", 300, running(`!edges[0].observation.matches("[a-z]{0,200}!")`)},
	{"doubling-lists", 40, func(n int) string {
		doubled := "[dyn([optional.of(1)])]" + repeat(".map(a,a+a)", min(n, 40)) + "[0]"
		return judging("optional.unwrap(" + doubled + ").size()>0")(1)
	}},
	{"all-matches", 900, judging("regex.extractAll(reply,'é*b|é').size()>0")},
	{"compiling-lists", 2000, compiling(repeat("[", 100) + repeat("]", 100) + "==[]")},
	{"compiling-types", 2000, compiling("[0]" + repeat(".map(a,{a:a})", 10) + ".size()>0")},

	// Tool schemas.
	{"branches", 250, func(n int) string { return repeat(withContract(doubling(13, "anyOf", "false"), "{}"), n) }},
	{"many-patterns", 20_000, func(n int) string {
		return archived(withContract(`{"allOf":[`+list(n, `{"pattern":"^#\\pL{999}$"}`)+`]}`, "{}"))
	}},
	{"linear-pattern", 900, func(n int) string {
		return withContract(`{"additionalProperties":{"pattern":"[a-z]{0,999}!"}}`, `{"a":"`+repeat("a", n<<10)+`"}`)
	}},
	{"backtracking", 300, func(n int) string {
		const schema = `{"additionalProperties":{"pattern":"^(?=a)(a|aa)+\\1$"}}`
		return repeat(withContract(schema, `{"a":"`+repeat("a", 22)+`!"}`), n)
	}},

	// Pages and guides.
	{"long-title", 20_000, func(n int) string {
		return packOf(curriculumOf(smallCharter("name", `"`+repeat("\x7f", n<<10)+`"`)))
	}},
	{"many-corrections", 20_000, func(n int) string {
		calls := slices.Repeat([]schemas.Edge{call("{}", "Error: no")}, n)
		return guideOf(calling("{}", "", append(calls, call(`{"a":[`+list(1000, "0")+`]}`, "done"))...))
	}},
	{"nested-types", 1000, func(n int) string { return describing(`"a":` + arraysOf(n, `{"enum":[`+list(n, "1")+`]}`)) }},
	{"growing-secrets", 20, func(n int) string {
		var blocks []string
		for _, secret := range slices.Concat(slices.Repeat([]string{"withhe"}, 6), []string{"((((((", "ld)ld)"}) {
			blocks = append(blocks, `{"authorization_token":"`+secret+`"}`)
		}
		skill, all := calling("{}", "", call(`{"a":"`+repeat("withhe", 100)+`"}`, "done")), list(n, strings.Join(blocks, ","))
		return guideOf(sealedWith(skill, "["+all+"]", "proof", "authority_result", "authorization_blocks"))
	}},
	{"long-shared-key", 50_000, func(n int) string {
		return guideOf(calling("{}", "", call("{}", `{`+list(10, `"a#":0`)+`,"`+repeat("a", 1<<20)+`":[`+list(n, "0")+`]}`)))
	}},
}

func running(expression string) func(int) string {
	return func(n int) string { return judgedBy(gated(1, expression), observing(quoted(repeat("a", 20_000))), n) }
}

// keeping builds many of a value, on a skill so long that CEL's own limit is no obstacle.
func keeping(value string) func(int) string {
	return func(n int) string {
		loops := "[" + list(n, "0") + "].map(x," + repeat("[0,1,2,3,4,5,6,7,8,9].map(x,", 3)
		gate := loops + "[" + list(50, value) + "])))).size()>0"
		return archived(judgedBy(gated(1, gate), observing(quoted(repeat("a", 8<<20))), 1))
	}
}

// judging runs a formula on a reply of n KiB.
func judging(formula string) func(int) string {
	return func(n int) string {
		return archived(judgedBy(scripted(`{"expect":`+quoted(formula)+`}`), replying(repeat("é", n<<9)), 1))
	}
}

func compiling(expression string) func(int) string {
	return func(n int) string { return archived(repeat(gated(1, expression), n)) }
}

func nested(levels int, body string) string {
	return repeat("[0,1,2,3,4,5,6,7,8,9].all(x,", levels) + body + repeat(")", levels)
}
