package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// retriesCharter has two gates of its own, which a skill fails by saying "rude" or "hasty". The first is of record.
const retriesCharter = `{
	"charter_id": "retries", "spec_version": "0.1", "budget": {"max_skills": 99}, "rubric": {"min_passing_gates": 5},
	"invariant_ref": {"table_uri": "urn:x", "invariant_id": "polite", "family": "temporal", "proof_gate": "gate.polite"},
	"gates": [
		{"id": "gate.polite", "expr": "!edges.exists(e, has(e.observation) && e.observation.content == 'rude')"},
		{"id": "gate.calm", "expr": "!edges.exists(e, has(e.observation) && e.observation.content == 'hasty')"}],
	"manifestation_space": [
		{"dimension": "retries", "values": ["1", "10", "11", "12"]},
		{"dimension": "tone", "values": ["dry", "very dry"]}],
	"manifestation_excludes": [{"retries": "12"}], "model": "builtin"}`

// talk is a skill of 30 edges, which is more than a page, and ends in a remark.
func talk(name string, profile schemas.Profile, evidence schemas.Evidence) []byte {
	said := func(text string) json.RawMessage { return must(json.Marshal(map[string]string{"content": text})) }
	edges := slices.Repeat([]schemas.Edge{{TS: at, Kind: "user_message", Observation: said(name)}}, 28)
	edges = append(edges, schemas.Edge{
		TS: at, Kind: "act", Capability: "ambient", Purpose: schemas.PurposeReadBack, Observation: said("seen"),
		ToolCall: &schemas.ToolCall{Server: "simulator", Name: "look", Arguments: []byte(`{}`)},
	}, schemas.Edge{TS: at, Kind: "assistant_message", Observation: []byte(`{"content":"Done.","remark":"It is <b>odd"}`)})
	return must(seal.Skill(seal.Draft{
		Name: name, Body: schemas.BodySimulator, Profile: profile, Origin: name, At: at, Edges: edges, Evidence: evidence,
	}))
}

func curriculumOf(source []byte) *seal.Curriculum {
	return seal.NewCurriculum(must(charter.Load("charter", docfile.Document{Value: must(jsondoc.Parse(source))})))
}

// retriesRun has a counterexample in a covered cell, a skill that fails only gate.calm, dissent and a blank trace.
func retriesRun() (stream []byte) {
	curriculum := curriculumOf([]byte(retriesCharter))
	curriculum.HasEstimatedCost = true
	list := func(cell int, skill []byte, counterExample string) {
		entry := seal.Examine(curriculum.Charter, cell, must(jsondoc.Parse(skill)))
		if counterExample != "" {
			entry.Opinion, entry.CounterExample = schemas.OpinionDissent, []byte(counterExample)
		}
		curriculum.List(entry)
		stream = append(stream, skill...)
	}
	handedOn := schemas.Evidence{Model: "large", HandedOn: []schemas.Handover{{Model: "small", Reason: "unsure"}}}
	list(0, talk("gentle", schemas.ProfileNone, handedOn), `{"rationale": "Too easy.", "summary": "An empty shelf.",
		"findings": [{"lens": "correctness", "severity": "high", "citation": "edge 28", "summary": "It only looks."}]}`)
	list(0, talk("rude", schemas.ProfileNone, schemas.Evidence{}), "")
	list(2, talk("hasty", schemas.ProfileNone, schemas.Evidence{}), `{"summary": [1], "findings": [null], "odd": 7}`)
	list(3, talk("blank", schemas.ProfileFull, schemas.Evidence{}), "")
	spent := schemas.BudgetConsumed{HaltReason: schemas.HaltConsecutiveFailures, DollarsSpent: new(0.25)}
	return append(stream, must(curriculum.Seal(spent, at))...)
}

const invariantPack = `{"spec_version": "0.1", "server_id": "shop", "server_version": "1",
	"tools": [{"name": "list_stock", "description": "Lists <b>all</b> stock.", "idempotent": true}],
	"invariants": [{"invariant_id": "same", "family": "topological", "proof_gate": "gate.tool_idempotence",
		"applies_to_tools": ["list_stock"]}]}`

// expectSkills requires that exactly these skills are listed, in this order.
func (b *tab) expectSkills(script string, names ...string) {
	b.Helper()
	b.run(script)
	b.assert(fmt.Sprintf(`$$(".item strong").map((e) => e.textContent).join() === %q`, strings.Join(names, ",")))
}

func filter(text string) string { return fmt.Sprintf(`set($("[type=search]"), "value", %q)`, text) }

func TestAReviewerFindsWhatFailed(t *testing.T) {
	report := verified(t, "run", retriesRun())
	report.Add(verified(t, "pack", []byte(invariantPack)).Subjects...)
	browser := open(t, report)
	// Each step starts from a tab, and all share one browser, which is slow to start.
	step := func(name, tabName string, steps func(b *tab)) {
		t.Run(name, func(t *testing.T) {
			b := *browser
			b.T = t
			b.run(`set($("select"), "selectedIndex", 0)`)
			b.run(show(tabName))
			steps(&b)
		})
	}
	step("the charter's gates count", "skills", func(b *tab) {
		b.expectSkills(`set($("#panel select"), "value", "Does not pass")`, "rude", "hasty")
		b.assert(`$$(".item").every((row) => $$(".badge").find((badge) => row.contains(badge)).textContent === "fail")`)
		b.click("hasty", "It does not pass gate.calm", "== 'hasty'")
		b.click(report.Subjects[0].Name)
		b.expectSkills("", "rude")
	})
	step("a value matches exactly", "skills", func(b *tab) {
		b.expectSkills(filter("retries=1"), "rude", "gentle")
		b.expectSkills(filter("retries=10 tone=dry"), "hasty")
		b.expectSkills(filter(`tone="very dry"`), "blank")
		b.expectSkills(filter("tone=very"))
		b.expectSkills(filter("GENT"), "gentle")
		b.expectSkills(filter("look retries=1"), "rude", "gentle")
	})
	step("a square leads to its cells and skills", "coverage", func(b *tab) {
		b.assert(`$$(".heat td:has(a)").map((td) => td.className).join() === ` +
			`"bad,heat0,warn,heat4,heat0,heat0,excluded,excluded"`)
		b.screenshot("heat")
		b.click("1 counter", "The cell", "covered by another skill")
		b.expectSkills("", "rude", "gentle")
		b.reload()
		b.run(back)
		b.run(`set($$("#panel select")[1], "value", "None")`)
		b.enter("2 / 2", "2 cells with")
		b.expectSkills("", "hasty", "blank")
		b.run(back)
		b.assert(`$$("#panel select")[1].value === "None" && document.activeElement.innerText.includes("2 / 2")`)
	})
	step("a frontier row leads to its cell", "frontier", func(b *tab) {
		b.expect("", "3 not tried", "2 cells excluded", "retries 12")
		b.enter("not tried", "The cell", "tone very dry", "No skill is listed here")
		b.run(back)
		b.click("retries 12", "The charter excludes this")
	})
	step("addresses survive a reload and Back", "skills", func(b *tab) {
		b.run(filter("retries=1"))
		b.reload()
		b.click("gentle", "small was not confident enough")
		b.reload()
		b.click("Go to edge 28", "Edges 26–30 of 30", "read-back", "Link to this edge")
		b.reload()
		b.assert(`document.activeElement === $("#edge-28[open] > summary") && ` +
			`document.activeElement.getBoundingClientRect().bottom < innerHeight`)
		b.expect(`$("#edge-29 > summary").click()`, "The teacher's remark. Nothing has checked it.", "It is <b>odd")
		b.assert(`location.hash.endsWith("edge=29")`)
		b.expect(`set($("select"), "selectedIndex", 1)`, "1 tool", "list_stock", "Lists <b>all</b>", "gate.tool_idempotence")
		b.reload()
		b.expect(back, "It is <b>odd")
		b.expect(back, "Edges 1–25 of 30")
		b.expectSkills(back, "rude", "gentle")
	})
	step("an address may be short or stale", "charter", func(b *tab) {
		b.expect(`location.hash = "#coverage"`, "Each square counts")
		b.expect(`location.hash = "#skills?subject=gone&skill=gone"`, "a subject that is not in", "a skill that is not in")
		b.expect(`location.hash = "#coverage?cell.tone=%ZZ&cell.__proto__=1"`, "The grid has no such cell")
	})
	step("dissent, the halt and a blank trace are explained", "dissent", func(b *tab) {
		b.expect("", "Too easy.", "An empty shelf.", "It only looks.", "odd",
			"halted because several attempts in a row failed", "about $0.25", "The spending is an estimate")
		b.assert(`!$("#panel pre")`)
		b.screenshot("dissent")
		b.click("gentle", "Too easy.", "An empty shelf.")
		b.run(show("skills"))
		b.click("blank", "This trace is fully redacted")
	})
	step("nothing is cut off on a phone", "charter", func(b *tab) {
		const fits = `$$("html, .scroll").every((e) => e.scrollWidth <= e.clientWidth)`
		b.do(chromedp.EmulateViewport(390, 800))
		for _, name := range []string{"charter", "coverage", "frontier", "dissent", "export", "skills"} {
			b.run(show(name))
			b.assert(fits)
		}
		b.click("rude", "Gates, recomputed")
		b.assert(fits)
		b.screenshot("phone")
	})
}

func TestAMissingTrialIsNoFullSquare(t *testing.T) {
	curriculum := curriculumOf(jsondoc.Changes{"trials": []byte("2")}.ApplyTo(must(jsondoc.Parse([]byte(retriesCharter)))))
	skill := talk("once", schemas.ProfileNone, schemas.Evidence{Trial: 1})
	curriculum.List(seal.Examine(curriculum.Charter, 3, must(jsondoc.Parse(skill))))
	b := open(t, verified(t, "run", append(skill, must(curriculum.Seal(schemas.BudgetConsumed{}, at))...)))
	b.expect(show("coverage"), "1 / 12", "trials pass, 11\u00a0missing", "The run records no reason for halting")
	b.assert(`$(".figures").innerText.match(/0\.\d{3}/g).length === 1`)
	b.assert(`!$(".heat1, .heat2, .heat3, .heat4, .bar.good:has(progress:not([value='0']))")`)
	b.click("1 / 2! 1 missing", "retries 10", "incomplete", "1 of 2 trials passed", "Trials with no skill: 2.", "trial 1")
}

func TestTheSuggestedCommandGivesThePagesVerdict(t *testing.T) {
	asked := Invocation{
		Policy: verify.Policy{RequireAllPass: true}, PolicyFlags: []string{"--require-all-pass"}, Inputs: []string{"-it's"},
	}
	report := verified(t, "run", retriesRun())
	if err := asked.Policy.Apply(report); err != nil {
		t.Fatal(err)
	}
	b := openPage(t, must(HTML(report, asked)))
	b.expect(show("export"), "Failed", "supervisor verify --require-all-pass evidence.jsonl")
	b.click("Go to the skill", "rude", "policy.all_pass", "Why it does not cover")

	// The download lacks what is unverifiable, and would seem better than the page.
	report.Add(verify.Bytes("broken", []byte("{")).Subjects...)
	b = openPage(t, must(HTML(report, asked)))
	b.expect(show("export"), "on its own it is failed", `supervisor verify --require-all-pass -- '-it'\''s'`)
}

func TestAFindingShowsOnItsSkillAndEdge(t *testing.T) {
	const message = `"edge 3" is counted, but edge 28 is  odd`
	report := verified(t, "run", retriesRun())
	s := report.Subjects[0]
	s.Findings = []verify.Finding{{Code: "some.code", File: "run", Pointer: "/skill_bundles/0", Message: message}}
	s.Status, report.Status = verify.Failed, verify.Failed
	b := open(t, report)
	b.expect("", "The evidence is not accepted", message)
	b.click("Go to the edge", "gentle", "refused", "some.code: "+message)
	b.assert(`!$("h3.title .good") && $$(".marked").length === 1 && $("#edge-28.bad[open]").innerText.includes("is  odd")`)
}
