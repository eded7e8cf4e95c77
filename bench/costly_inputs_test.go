package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/schemas"
)

// A costly makes a submission that asks for one kind of work, about n times over. For n = unit it is allowed.
type costly struct {
	name string
	unit int
	make func(n int) string
}

var repeat = strings.Repeat

var costlyArchives = []costly{
	{"spaces", 30_000, func(n int) string { return archived(repeat(" ", n<<10)) }},
	{"long-text", 5000, func(n int) string { return archived(observing(quoted(repeat("a", n<<10)))) }},
	{"long-name", 1000, func(n int) string { return archived(smallCharter("name", quoted(repeat("a\n", n<<9)))) }},
	{"tiny-values", 3000, func(n int) string { return archived(observing("[" + list(n<<10, "0") + "]")) }},
	{"unsorted-keys", 500, func(n int) string {
		return archived(observing("[" + list(n<<10, `{"b":1.0,"a":1e0}`) + "]"))
	}},
	{"deep-nesting", 4000, func(n int) string {
		return archived(observing("[" + list(n, repeat("[ ", 900)+repeat("]", 900)) + "]"))
	}},
	{"tiny-documents", 2000, func(n int) string { return archived(repeat("{}", n<<10)) }},
	{"tiny-members", 8000, func(n int) string { return members(n, "#.json", "{}").tarGz() }},
	{"zip-members", 100, func(n int) string { return members(n, "#.json", `"`+repeat("a", 1<<19)+`"`).zip() }},
	{"deep-paths", 40, func(n int) string { return members(n, "#"+repeat("/é", 330)+"/SKILL.md", "").tarGz() }},
	{"finder-files", 50, func(n int) string { return members(n, "._#", repeat("0123;", 10_000)).tarGz() }},
	{"many-packs", 100, func(n int) string {
		f := members(n, "#/curriculum.json", curriculumOf(smallCharter()))
		for name := range members(n, "#/CURRICULUM.md", "") {
			f[name] = ""
		}
		return f.tarGz()
	}},
	{"many-skill-directories", 50, func(n int) string {
		return members(n, "#/references/bundle.json", observing(`"`+repeat(`<*\u0001`, 2000)+`"`)).tarGz()
	}},
	{"guide-in-an-archive", 2000, func(n int) string {
		return guideOf(observing("[" + list(n, `"#`+repeat("a", 400)+`"`) + "]"))
	}},
	{"yaml-files", 1, func(n int) string {
		aliases := "charter_id: a\ninvariant_ref: &a [" + list(100, "1") + "]\ny: [" + list(200, "*a") + "]\n"
		return members(n, "#.yaml", aliases).tarGz()
	}},
	{"yaml-nodes", 10, func(n int) string { return "charter_id: a\nx: {" + list(n<<10, "a") + "}" }},
	{"yaml-evidence", 100, func(n int) string { return guideOf("charter_id: a\nx: {" + list(n<<10, "a") + "}") }},
	{"read-again", 2, func(n int) string {
		f, skills := members(8, "#.txt", repeat(" ", 4<<20)), observingEach(200, schemas.Evidence{})
		curriculum := changed(curriculumOf(gated(1, "true"), skills...), "invariant_claims", "[]")
		f["run.jsonl"] = strings.Join(skills, "") + repeat(curriculum, n)
		return f.tarGz()
	}},
	{"bystanders", 100, func(n int) string {
		f := members(10*n, "s/.git/#", "")
		f["s/references/bundle.json"] = repeat(observing("0"), n)
		return f.tarGz()
	}},
	{"yaml-aliases", 1, func(n int) string {
		return "charter_id: a\nx: &a [" + list(30, "1") + "]\ny: [" + list(n<<10, "*a") + "]\n"
	}},
}

const clues = "://AKIA_ghp_hf_eyJ_SECRET=_Bearer mysql -us name."

var costlyFindings = []costly{
	{"malformed-artifacts", 50, func(n int) string {
		return archived(repeat(`{"bundle_version":0}{"curriculum_id":0}{"charter_id":0}`, n))
	}},
	{"unknown-fields", 2, func(n int) string {
		return archived(repeat(`{"charter_id":"a",`+list(1000, `"manifestation_spice#":0`)+`}`, n))
	}},
	{"empty-edges", 10, func(n int) string {
		return archived(`{"interaction_trace":{"edges":[` + list(n<<10, "{}") + `]}}`)
	}},
	{"clues-to-secrets", 2, func(n int) string {
		return archived(repeat(`{"charter_id":"`+repeat("hooks.slack.com.", 500)+`","name":["`+repeat("-", 8000)+`"]}`, n))
	}},
	{"clues-in-names", 1, func(n int) string {
		name := quoted(repeat(clues, 20))
		return archived(repeat(`{"interaction_trace":{"edges":[`+list(50, `{"capability":`+name+`}`)+`]}}`, n))
	}},
	{"almost-secrets", 2000, func(n int) string {
		skill := observing(quoted(repeat("git@a.bc sk-a-a-a-a-a-a-a-a-a-a-a ", n<<5)))
		return archived(strings.ReplaceAll(skill, `"profile":"none"`, `"profile":"secrets"`))
	}},
	{"clues-in-dissent", 1000, func(n int) string { return archived(dissenting(`{"a":"` + repeat(clues, n) + `"}`)) }},
	{"clues-in-models", 100, func(n int) string {
		skills := observingEach(n, schemas.Evidence{Model: repeat(clues, 20) + "#"})
		return archived(strings.Join(skills, "") + curriculumOf(smallCharter(), skills...))
	}},
	{"clues-in-dimensions", 10, func(n int) string {
		dimensions := list(100, `{"dimension":"#`+repeat("AKIA_ghp_hf_eyJ_SECRET_", 8)+`","values":["0"]}`)
		return archived(repeat(curriculumOf(smallCharter("manifestation_space", "["+dimensions+"]")), n))
	}},
	{"many-subjects", 100, func(n int) string { return archived(repeat(observing("0"), n)) }},
	{"many-signatures", 5, func(n int) string {
		return archived(repeat(observing("0"), n) + envelopes(observing("0"), 100))
	}},
	{"unhashed-copies", 10, func(n int) string {
		skill := changed(observing("0"), "signature", `"a"`)
		return archived(repeat(skill, 100) + repeat(curriculumOf(smallCharter(), skill), n))
	}},
	{"clues-in-cells", 1, func(n int) string {
		space := "[" + list(2, `{"dimension":"d#","values":["`+clues+clues+`"]}`) + "]"
		rubric := `{"min_passing_gates":6,"required_capabilities":["a"]}`
		skills := observingEach(100, schemas.Evidence{})
		curriculum := curriculumOf(smallCharter("manifestation_space", space, "rubric", rubric), skills...)
		return archived(strings.Join(skills, "") + repeat(curriculum, n))
	}},
	{"clues-in-steps", 10, func(n int) string {
		charter := scripted(`{"tool":"` + repeat(clues, 20) + `","expect":"true"}`)
		return archived(listedUnder(charter, n, replying("done")))
	}},
}

var costlyLineages = []costly{
	{"clues-in-rationales", 10, func(n int) string {
		skill := observing("0")
		parent := curriculumOf(falsifying(), skill)
		repair := curriculumOf(repairing(smallCharter(), parent, skill, repeat(clues, 20)))
		return archived(skill + parent + repeat(repair, n))
	}},
	{"clues-in-exclusions", 1, func(n int) string {
		return archived(lineageOf(list(100, `{"d0":"#`+clues+clues+`"}`), n))
	}},
	{"inherited-exclusions", 1, func(n int) string {
		return archived(lineageOf(list(100, `{"d0":"#`+repeat("a", 10_000)+`"}`), n))
	}},
	{"inherited-signatures", 1, func(n int) string {
		skills, stream := observingEach(20, schemas.Evidence{}), ""
		for _, skill := range skills {
			stream += skill + envelopes(skill, 100)
		}
		parent := curriculumOf(falsifying(), skills...)
		repair := curriculumOf(repairing(smallCharter(), parent, skills[0], "why"))
		return files{repeat("a", 200) + ".jsonl": stream + parent + repeat(repair, n)}.tarGz()
	}},
}

var costlyNames = []costly{
	{"long-dimension", 100, func(n int) string {
		return archived(smallCharter("manifestation_space", `[{"dimension":"`+repeat("@\x7f'&", n<<8)+`","values":["0"]}]`))
	}},
	{"long-server-id", 1, func(n int) string {
		skill := calling("{}", "", edge("observe", "0"))
		skill = sealedWith(skill, quoted(repeat("a", 4<<20)), "evidence", "mcp", "server_id")
		rubric := `{"min_passing_gates":6,"required_capabilities":[` + list(1000, `"mcp.#"`) + `]}`
		return archived(judgedBy(smallCharter("rubric", rubric), skill, n))
	}},
	{"long-called-names", 10, func(n int) string {
		var calls []schemas.Edge
		for i := range 10 {
			calls = append(calls, callTo(repeat("a", 1<<17)+fmt.Sprint(i), "{}", "done"))
		}
		skill := calling("{}", list(10, `{"name":"`+repeat("a", 1<<17)+`#","inputSchema":{}}`), calls...)
		return archived(judgedBy(smallCharter("mcp_targets", `[{"server_id":"notes"}]`), skill, n))
	}},
	{"long-listed-name", 100, func(n int) string {
		return archived(strings.Replace(calling("{}", `{"name":"N"}`, call("{}", "")), `"N"`, quoted(repeat("a", n<<10)), 1))
	}},
	{"long-pack-refs", 1, func(n int) string {
		skills := slices.Repeat([]string{calling("{}", "", edge("observe", "0"))}, 500)
		for i, skill := range skills {
			skills[i] = sealedWith(skill, quoted(repeat("a", 30_000)+fmt.Sprint(i)), "evidence", "mcp", "invariant_pack_ref")
		}
		return archived(listedUnder(smallCharter(), n, skills...))
	}},
	{"long-missing-cells", 10, func(n int) string {
		return archived(listedUnder(smallCharter("manifestation_space", `[{"dimension":"a","values":["`+repeat("a", n<<10)+
			`"]},{"dimension":"b","values":[`+list(100, `"#"`)+`]}]`), 1))
	}},
	{"long-scenario-id", 100, func(n int) string {
		id := quoted(repeat("a", 1<<19))
		space := `[{"dimension":"scenario","values":[` + id + `]},{"dimension":"b","values":[` + list(n, `"#"`) + `]}]`
		charter := smallCharter("scenarios", `[{"id":`+id+`,"goal":"go","checks":[{"expect":"true"}]}]`,
			"manifestation_space", space)
		return archived(listedUnder(charter, 1))
	}},
	{"long-goal", 1, func(n int) string {
		scenarios := `[{"id":"s","goal":"` + repeat("a", 2<<20) + `","checks":[{"expect":"true"}]}]`
		charter := changed(scripted(""), "scenarios", scenarios)
		return archived(listedUnder(charter, 1, observingEach(n, schemas.Evidence{})...))
	}},
	{"many-scenarios", 1, func(n int) string {
		charter := smallCharter("scenarios", "["+list(1000, `{"id":"s#","goal":"g","checks":[{"expect":"true"}]}`)+"]",
			"manifestation_space", `[{"dimension":"scenario","values":[`+list(1000, `"s#"`)+`]}]`)
		return files{repeat("\x7f", 150) + ".jsonl": listedUnder(charter, n)}.tarGz()
	}},
	{"tool-lists", 10, func(n int) string {
		tools := `"tools":[` + strings.Join(slices.Sorted(strings.SplitSeq(list(1000, `{"name":"#"}`), ",")), ",") + "]"
		resolved := fmt.Sprintf(`[{"server_id":"notes","server_version":"1","server_fingerprint":%q,`+
			`"tool_list":{%s,"idempotent_tools":[]}}]`, must(hash.Value([]byte("{"+tools+"}"))), tools)
		return archived(repeat(sealedWith(curriculumOf(targeted("a")), resolved, "mcp_targets_resolved"), n))
	}},
}

var costlyCharters = []costly{
	{"huge-grids", 1, func(n int) string { return judgedBy(string(charter(1_000_000, 1)), observing("0"), n) }},
	{"exclusions", 2, func(n int) string {
		return changed(string(charter(1_000_000, 1)), "manifestation_excludes", "["+list(n, `{"d5":"0"}`)+"]")
	}},
	{"trials", 1, func(n int) string {
		return judgedBy(changed(string(charter(10_000, 10_000)), "trials", "1"), observing("0"), n)
	}},
	{"long-labels", 10, func(n int) string {
		return smallCharter("manifestation_space", `[{"dimension":"a","values":["`+repeat("x", n<<10)+`"]},`+
			`{"dimension":"b","values":[`+list(20_000, `"#"`)+`]}]`)
	}},
	{"one-skill-many-curricula", 5, func(n int) string {
		return archived(judgedBy(gated(1, "true"), observing("["+list(50_000, "0")+"]"), n))
	}},
	{"many-curricula", 100, func(n int) string { return archived(judgedBy(smallCharter(), observing("0"), n)) }},
	{"one-skill-listed-often", 1000, func(n int) string {
		listing := `{"content_hash":"sha256:` + repeat("0", 64) + `","manifestation":{"d0":"0"}}`
		return archived(changed(curriculumOf(smallCharter()), "skill_bundles", "["+list(n, listing)+"]"))
	}},
	{"long-slug", 100, func(n int) string {
		slug := quoted(repeat("a", 2<<20))
		skill := sealedWith(observing("0"), slug, "manifest", "slug")
		curriculum := curriculumOf(smallCharter("rubric", `{"min_passing_gates":6,"required_capabilities":["a"]}`), skill)
		curriculum = strings.Replace(curriculum, `,"skill_slug":`+slug, "", 1)
		return archived(skill + repeat(sealedWith(curriculum, quoted(at), "sealed_at"), n))
	}},
	{"idle-bans", 10, func(n int) string {
		rubric := `{"min_passing_gates":6,"forbidden_capabilities":[` + list(1000, `"&memory.#"`) + `]}`
		return archived(repeat(smallCharter("rubric", rubric), n))
	}},
	{"error-pattern", 1, func(n int) string {
		return judgedBy(targeted(repeat(`[a-z]{0,999}`, 2)+"!"), calling("{}", "", call("{}", repeat("a", n<<10))), 1)
	}},
	{"default-error-pattern", 50, func(n int) string {
		skill := calling("{}", "", call("{}", "{"+repeat(`"error":"a",`, n<<7)))
		return archived(judgedBy(targeted(contract.DefaultErrorPattern), skill, 1))
	}},
	{"error-words", 10, func(n int) string {
		return archived(calling("{}", "", slices.Repeat([]schemas.Edge{call("{}", repeat("no 'errorerror' ", 500))}, n)...))
	}},
	{"folded-ranges", 1, func(n int) string { return repeat(targeted(`(?i)`+repeat(`[B-\x{1e900}]`, 10)), n) }},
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

// summing runs a condition on a, which is the sum of many lists.
func summing(condition string) func(int) string {
	return running("[edges" + repeat("+edges", 200) + "].all(a," + condition + ")")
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

var costlyExpressions = []costly{
	{"long-keys", 1, func(n int) string {
		lookUp := nested(3, `{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1,"g":1,"h":1,"i":1}[edges[0].observation]==1||true`)
		return judgedBy(gated(1, lookUp), observing(quoted(repeat("a", 500_000))), n)
	}},
	{"many-gates", 1, func(n int) string {
		return judgedBy(gated(min(n, 32), nested(5, "x>=0")), observing("0"), max(1, n/32))
	}},
	{"free-literals", 1, running(nested(2, repeat("true&&", 500)+"true"))},
	{"selecting", 1, running(nested(2, repeat("skill.interaction_trace.edges[0].kind!=cell.d0&&", 70)+"true"))},
	{"building", 1, running(nested(2, "["+list(20, `{1:[x,{}]}`)+"]!=null"))},
	{"keeping-maps", 1, keeping("{}")},
	{"keeping-lists", 1, keeping("[]")},
	{"keeping-sums", 1, keeping("edges+edges")},
	{"keeping-times", 1, keeping("timestamp(x)")},
	{"keeping-members", 1, keeping("{1:x,2:x}")},
	{"keeping-cells", 1, keeping("cell")},
	{"keeping-labels", 1, keeping("cell.d0")},
	{"matching", 1, running(nested(2, `!"".matches("a{999}b{999}")`))},
	{"matching-text", 1, running(`!edges[0].observation.matches("[a-z]{0,200}!")`)},
	{"comparing", 1, running(nested(3, "edges==edges"))},
	{"failing", 1, running(nested(3, "int(edges[0].observation)>0||true"))},
	{"doubling-lists", 1, func(n int) string {
		doubled := "[dyn([optional.of(1)])]" + repeat(".map(a,a+a)", min(n, 40)) + "[0]"
		return judging("optional.unwrap(" + doubled + ").size()>0")(1)
	}},
	{"deep-sums", 1, summing(nested(1, "a==a"))},
	{"indexing-sums", 1, summing(nested(2, "["+list(50, "a[0]")+"]!=null"))},
	{"sorting-keys", 1, func(n int) string {
		skill := observing("{" + list(30, `"`+repeat("a", 100_000)+`#":0`) + "}")
		return archived(judgedBy(gated(1, nested(2, "edges[0].observation.exists(key,true)")), skill, n))
	}},
	{"converting", 100, judging(nested(1, "timestamp(reply)>timestamp(0)||true"))},
	{"reversing", 100, judging(nested(1, "reply.reverse().lowerAscii()!=''"))},
	{"all-matches", 1, judging("regex.extractAll(reply,'é*b|é').size()>0")},
	{"empty-matches", 100, judging("regex.extractAll(reply,'').size()>0")},
	{"many-groups", 1, judging("regex.replace(reply,'" + repeat("(é?)", 400) + "b','')!=''")},
	{"splitting-once", 100, judging("reply.split('').size()>0")},
	{"compiling-little", 10, compiling("true")},
	{"compiling-operators", 1, compiling(repeat("dyn(1)+dyn(1)<1||", 230) + "true")},
	{"compiling-conditions", 1, compiling(repeat("(true?1:-1)==-1&&", 230) + "true")},
	{"compiling-lists", 1, compiling(repeat("[", 100) + repeat("]", 100) + "==[]")},
	{"compiling-short-lists", 1, compiling("[" + list(20, repeat("[", 20)+repeat("]", 20)) + "]==[]")},
	{"compiling-empty-lists", 1, compiling("[" + list(1300, "[]") + "]==[]")},
	{"compiling-errors", 1, compiling(repeat("(", 200) + repeat("a?.[", 900))},
	{"compiling-types", 1, compiling("[0]" + repeat(".map(a,{a:a})", 10) + ".size()>0")},
	{"compiling-formulas", 1, func(n int) string {
		var charters string
		for c := range n {
			charters += scripted(list(20, fmt.Sprintf(`{"tool":"t","as":"a%d_#","expect":"result.a==#"}`, c)))
		}
		return archived(charters)
	}},
	{"failed-checks", 1, func(n int) string {
		return judgedBy(scripted(list(100, `{"expect":"reply==''"}`)), replying(repeat("token: a://b ", n<<4)), 1)
	}},
	{"splitting", 1, func(n int) string {
		return judgedBy(scripted(`{"expect":"reply.split('').size()>0"}`), replying(repeat("a", 50_000)), n)
	}},
}

var costlySchemas = []costly{
	{"branches", 1, func(n int) string { return repeat(withContract(doubling(13, "anyOf", "false"), "{}"), n) }},
	{"errors-kept", 10, func(n int) string {
		schema := `{"additionalProperties":{"items":{"anyOf":[` + list(20, `{"type":"null"}`) + `]}}}`
		return withContract(schema, `{"a":[`+list(n*50, `"               "`)+`]}`)
	}},
	{"unique-items", 1, func(n int) string {
		return archived(withContract(`{"additionalProperties":{"uniqueItems":true}}`, `{"a":[`+list(n<<10, "[#.5]")+`]}`))
	}},
	{"big-numbers", 1, func(n int) string {
		schema := `{"additionalProperties":{"items":{"multipleOf":1e-300}}}`
		return archived(withContract(schema, `{"a":[`+list(n<<10, "1e300")+`]}`))
	}},
	{"many-schemas", 5, func(n int) string {
		var stream strings.Builder
		for i := range n {
			stream.WriteString(withContract(fmt.Sprintf(`{"title":"%d","allOf":[%s]}`, i, list(100, "{}")), "{}"))
		}
		return archived(stream.String())
	}},
	{"many-patterns", 5, func(n int) string {
		return archived(withContract(`{"allOf":[`+list(n, `{"pattern":"^#\\pL{999}$"}`)+`]}`, "{}"))
	}},
	{"linear-pattern", 1, func(n int) string {
		return withContract(`{"additionalProperties":{"pattern":"[a-z]{0,999}!"}}`, `{"a":"`+repeat("a", n<<10)+`"}`)
	}},
	{"choices-kept", 20, func(n int) string {
		return withContract(`{"additionalProperties":{"pattern":"^((?!b)(.)|c)*$"}}`, `{"a":"`+repeat("a", n<<10)+`"}`)
	}},
	{"lookarounds", 20, func(n int) string {
		return withContract(`{"pattern":"`+repeat("(?:(?=a)a*b*|", n)+repeat(")*", n)+`"}`, "{}")
	}},
	{"backtracking", 1, func(n int) string {
		const schema = `{"additionalProperties":{"pattern":"^(?=a)(a|aa)+\\1$"}}`
		return repeat(withContract(schema, `{"a":"`+repeat("a", 22)+`!"}`), n)
	}},
}

var costlyPages = []costly{
	{"long-title", 100, func(n int) string {
		return packOf(curriculumOf(smallCharter("name", `"`+repeat("\x7f", n<<10)+`"`)))
	}},
	{"long-review", 10, func(n int) string {
		skill := observing("0")
		review := fmt.Sprintf(`{"review_of":%q,"dissent":[%s]}`, must(hash.Content([]byte(skill))), list(n<<10, "{}"))
		return files{
			"s/SKILL.md":               "---\nmetadata:\n  compiler: \"2\"\n---\n",
			"s/references/bundle.json": skill, "s/references/review.json": review,
		}.tarGz()
	}},
	{"own-error-pattern", 1, func(n int) string {
		skill := calling("{}", "", call("{}", repeat("a", n<<10)))
		return directoryOf(sealedWith(skill, quoted(repeat(`[a-z]{0,999}`, 2)+"!"), "evidence", "error_pattern"))
	}},
	{"long-errors", 100, func(n int) string {
		return directoryOf(calling("{}", "", call("{}", "{"+repeat(`"error":"a",`, n<<7))))
	}},
	{"many-refusals", 100, func(n int) string {
		open, refusal := call("["+list(2000, "1.0")+"]", ""), call("["+list(2000, "1e1")+"]", "")
		open.Kind, open.Observation, refusal.Kind, refusal.Decision = "act", nil, "authorize", "deny"
		edges := append(slices.Repeat([]schemas.Edge{open}, 256), slices.Repeat([]schemas.Edge{refusal}, n)...)
		return directoryOf(skillOf(schemas.Evidence{}, edges...))
	}},
	{"wordy-name", 1000, func(n int) string {
		return directoryOf(sealedWith(observing("0"), quoted(repeat("a ", n<<9)), "manifest", "name"))
	}},
	{"many-preconditions", 10_000, func(n int) string {
		return directoryOf(sealedWith(observing("0"), "["+list(n, quoted(repeat("*", 200)))+"]", "manifest", "preconditions"))
	}},
	{"many-tokens", 10_000, func(n int) string {
		blocks := "[" + list(n, `{"authorization_token":"#-token"}`) + "]"
		return directoryOf(sealedWith(observing("0"), blocks, "proof", "authority_result", "authorization_blocks"))
	}},
}

var costlyGuides = []costly{
	{"one-contract-many-curricula", 10, func(n int) string {
		stream := calling("{}", "", call("{}", "done"), edge("observe", "["+list(500_000, "0")+"]"))
		curriculum := curriculumOf(smallCharter("mcp_targets", `[{"server_id":"notes","discovery":"tools/list"}]`), stream)
		for year := range n {
			stream += sealedWith(curriculum, fmt.Sprintf(`"%d-01-01T00:00:00Z"`, 2000+year%8000), "sealed_at")
		}
		return guideOf(stream)
	}},
	{"many-guides", 100, func(n int) string {
		return members(n, "#/evidence/runs.jsonl.gz", gzipped(calling("{}", "", call("{}", "done")))).tarGz()
	}},
	{"many-tools", 200, func(n int) string {
		return guideOf(calling("{}", list(n, `{"name":"tool_#","inputSchema":{}}`), call("{}", "done")))
	}},
	{"many-calls", 100, func(n int) string {
		return guideOf(calling("{}", "", slices.Repeat([]schemas.Edge{call("{}", "Error: no"), call("{}", "done")}, n)...))
	}},
	{"many-leaves", 1, func(n int) string {
		return guideOf(calling("{}", "", call(`{"id":[`+list(n<<10, `"a-#"`)+`]}`, `{`+list(n<<10, `"keyId#":"b1 c2"`)+`}`)))
	}},
	{"many-corrections", 10, func(n int) string {
		calls := slices.Repeat([]schemas.Edge{call("{}", "Error: no")}, n)
		return guideOf(calling("{}", "", append(calls, call(`{"a":[`+list(1000, "0")+`]}`, "done"))...))
	}},
	{"many-words", 10, func(n int) string {
		return guideOf(calling("{}", "", call("{}", repeat("1 0123456789abcdef0123z ", n<<6))))
	}},
	{"empty-blocks", 100, func(n int) string {
		return files{"g/SKILL.md": "", "g/evidence/runs.jsonl.gz": emptyBlocks(n)}.tarGz()
	}},
	{"nested-types", 10, func(n int) string { return describing(`"a":` + arraysOf(n, `{"enum":[`+list(n, "1")+`]}`)) }},
	{"long-types", 1, func(n int) string {
		return describing(list(n, `"a#":`+arraysOf(8, `{"type":[`+list(8, quoted(repeat("!", 130)))+`]}`)))
	}},
	{"escaped-arguments", 10, func(n int) string {
		schema := `{"properties":{` + list(40, `"`+repeat("$", 125)+`#":{}`) + `}}`
		return guideOf(calling("{}", list(n, `{"name":"b#","inputSchema":`+schema+`}`), call("{}", "done")))
	}},
	{"almost-ids", 100, func(n int) string {
		return guideOf(calling("{}", "", call("{}", list(n, repeat("0000000-", 4)+"a#"))))
	}},
	{"growing-secrets", 1, func(n int) string {
		var blocks []string
		for _, secret := range slices.Concat(slices.Repeat([]string{"withhe"}, 6), []string{"((((((", "ld)ld)"}) {
			blocks = append(blocks, `{"authorization_token":"`+secret+`"}`)
		}
		skill, all := calling("{}", "", call(`{"a":"`+repeat("withhe", 100)+`"}`, "done")), list(n, strings.Join(blocks, ","))
		return guideOf(sealedWith(skill, "["+all+"]", "proof", "authority_result", "authorization_blocks"))
	}},
	{"tiny-words", 100, func(n int) string {
		name := repeat("xxx_", 32)
		return guideOf(calling("{}", `{"name":"`+name+`","inputSchema":{}}`, callTo(name, "{}", repeat("1 ", n<<9))))
	}},
	{"long-word", 10, func(n int) string {
		return guideOf(calling("{}", "", call(`{"a":"`+repeat("a1", n<<9)+`g"}`, "done")))
	}},
	{"long-shared-key", 10, func(n int) string {
		return guideOf(calling("{}", "", call("{}", `{`+list(10, `"a#":0`)+`,"`+repeat("a", 1<<20)+`":[`+list(n, "0")+`]}`)))
	}},
	{"long-correction", 1, func(n int) string {
		var calls []schemas.Edge
		for i := range n {
			calls = append(calls, call(`{"a":0}`, fmt.Sprint("Error: no ", i)))
		}
		return guideOf(calling("{}", "", append(calls, call(`{"a":"`+repeat("a1", 1<<17)+`"}`, "done"))...))
	}},
	{"long-pointers", 1, func(n int) string {
		varies := list(16, `{"edge":0,"kind":"id","pointer":"/content/0/text`+repeat("/", 48)+`"}`)
		skill := calling("{}", "", call("{}", "["+repeat("0,", n<<9)))
		return guideOf(sealedWith(skill, `{"varies":[`+varies+`]}`, "evidence", "second_run"))
	}},
	{"long-instructions", 1, func(n int) string {
		skill := calling("{}", "", call("{}", "done"))
		skill = sealedWith(skill, quoted(repeat("$\n", 32<<10)), "evidence", "mcp", "instructions")
		return members(n, "#/evidence/runs.jsonl.gz", gzipped(skill)).tarGz()
	}},
	{"many-server-names", 10, func(n int) string {
		calls := make([]schemas.Edge, n)
		for i := range calls {
			made := &schemas.ToolCall{Server: fmt.Sprint(i), Name: "b", Arguments: []byte("{}")}
			calls[i] = schemas.Edge{TS: at, Kind: "mcp_call", Capability: "a", ToolCall: made}
		}
		return guideOf(sealedWith(calling("{}", "", calls...), quoted(repeat("a-", 1<<19)), "evidence", "mcp", "server_id"))
	}},
}

var costlyKinds = slices.Concat(costlyArchives, costlyFindings, costlyLineages, costlyNames, costlyCharters,
	costlyExpressions, costlySchemas, costlyPages, costlyGuides)
