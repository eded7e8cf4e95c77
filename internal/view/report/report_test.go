package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/pack"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

const (
	corpus = "../../../testdata/corpus/"
	at     = "2026-01-01T00:00:00.000Z"
	markup = `</script></template><img src=x onerror=console.log(1)><script>console.log(2)</script><!--"'`
)

// charterWith has text in every free field, and a dimension of each size.
func charterWith(text string, sizes ...int) []byte {
	c := schemas.Charter{
		CharterID: text, SpecVersion: "0.1", Name: text, Description: text, Model: text,
		InvariantRef: schemas.InvariantRef{
			TableURI: "urn:x", InvariantID: text, Family: "embodiment",
			FormalDefinition: text, ProofGate: "gate.replay_fidelity",
		},
		Budget: schemas.Budget{MaxSkills: 5000}, Rubric: schemas.Rubric{MinPassingGates: 6},
	}
	for axis, size := range sizes {
		d := schemas.Dimension{Dimension: fmt.Sprint(text, "d", axis)}
		for n := range size {
			d.Values = append(d.Values, fmt.Sprint(text, "v", n))
		}
		c.ManifestationSpace = append(c.ManifestationSpace, d)
	}
	return must(json.Marshal(c))
}

func skillWith(text, observation string) []byte {
	quoted := must(json.Marshal(map[string]string{"content": observation}))
	return must(seal.Skill(seal.Draft{
		Name: text, Description: text, Body: schemas.BodySimulator, Profile: schemas.ProfileNone,
		Origin: text, At: at,
		Edges: []schemas.Edge{{TS: at, Kind: "act", Capability: "ambient", Observation: quoted,
			ToolCall: &schemas.ToolCall{Server: text, Name: text, Arguments: json.RawMessage(`{"id":12345678901234567891}`)}}},
	}))
}

// stream is a curriculum whose first cells have a skill each, all with dissent.
func stream(text string, skills int, sizes ...int) []byte {
	c := must(charter.Load("charter", docfile.Document{Value: must(jsondoc.Parse(charterWith(text, sizes...)))}))
	curriculum := seal.NewCurriculum(c)
	var lines [][]byte
	for n := range skills {
		skill := skillWith(fmt.Sprint(text, n), fmt.Sprint(text, n))
		entry := seal.Examine(c, n, must(jsondoc.Parse(skill)))
		entry.Opinion, entry.CounterExample = schemas.OpinionDissent, must(json.Marshal(map[string]string{"summary": text}))
		curriculum.List(entry)
		lines = append(lines, skill)
	}
	seal := must(curriculum.Seal(schemas.BudgetConsumed{HaltReason: schemas.HaltUserAborted}, at))
	return bytes.Join(append(lines, seal, nil), []byte("\n"))
}

func verified(t *testing.T, name string, data []byte) *verify.Report {
	t.Helper()
	report := verify.Bytes(name, data)
	if report.Status != verify.Verified {
		t.Fatalf("%s: %v", report.Status, report.Subjects[0].Findings)
	}
	return report
}

func TestTabsShowWhatWasRecomputed(t *testing.T) {
	report := pack.Verify(nil, corpus+"curricula/with-failures")
	b := open(t, report)
	b.expect("", "Verified", "0.150", "2 / 4", "gate.no_hidden_capability", "Asserted, not checked: topic, tone")
	b.screenshot("charter")
	b.run(`$("#tab-charter").focus()`)
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.expect("", "find-the-ferry")
	b.run(`set($("select"), "value", "Does not cover")`)
	b.assert(`$$(".item").length === 1`)
	b.click("Does not pass gate.", "Why it does not cover", "undeclared capability", "Trace, ")
	b.click("Go to edge")
	b.assert(`document.activeElement === $(".marked[open] > summary") && $(".marked").innerText.includes("undeclared")`)
	b.screenshot("skills")
	b.expect(show("coverage"), "✓ 1 / 1", "✕ 1 counter")
	b.expect(show("frontier"), "1 tried, 1 not tried")
	if again := verified(t, "export", b.export()); again.Subjects[0].ContentHash != report.Subjects[0].ContentHash {
		t.Error("the export is another curriculum")
	}
}

func TestMarkupStaysText(t *testing.T) {
	data := stream(markup, 2, 2, 2)
	b := open(t, verified(t, markup, data))
	for _, name := range []string{"charter", "skills", "coverage", "frontier", "dissent"} {
		b.run(show(name))
		b.run(openRows)
		b.expect(openRows)
		b.assert(`$("#panel").innerText.includes("</script></template><img") && !$("img") && document.scripts.length === 2`)
	}
	b.click(markup[:20])
	b.expect(openRows, "12345678901234567891")
	b.run(show("coverage"))
	b.click("1 / 1", "The cell", "1 skill")
	b.reload()
	b.assert(`!$("img") && document.scripts.length === 2`)
	if !bytes.Equal(b.export(), data) {
		t.Error("the export is not the input, byte for byte")
	}
}

// leak is a skill that holds a secret against its profile, and says so in its proof.
func leak(secret string) []byte {
	var skill schemas.Skill
	data := talk("leaky", schemas.ProfilePII, schemas.Evidence{})
	if err := json.Unmarshal(data, &skill); err != nil {
		panic(err)
	}
	skill.Manifest.Description = secret
	recomputed := verify.Bytes("", must(json.Marshal(skill))).Subjects[0]
	for n, g := range recomputed.Gates {
		if g.ID == "gate.redaction_verify" {
			skill.Proof.ProofGates[n], skill.Proof.OverallVerdict = g, g.Verdict
		}
	}
	skill.ContentHash = must(jsondoc.From(skill)).ContentHash().String()
	return must(json.Marshal(skill))
}

func TestRefusedContentAndSecretsStayOut(t *testing.T) {
	const secret = "someone@example.com"
	forged := bytes.Replace(skillWith("forged", "before"), []byte("before"), []byte(secret), 1)
	report := verify.Bytes(markup, forged)
	report.Add(pack.Verify(nil, corpus+"forged/curriculum-02").Subjects...)
	leaky := verify.Bytes("leaky", leak(secret)).Subjects[0]
	if leaky.Status != verify.Failed {
		t.Fatalf("%s: %v", leaky.Status, leaky.Findings)
	}
	report.Add(leaky)
	v, html := must(newView(report, Invocation{})), must(HTML(report, Invocation{}))
	if len(v.Blobs.Content) > 0 || bytes.Contains(html, []byte(secret)) {
		t.Error("the page carries content that should be withheld")
	}
	b := open(t, report)
	b.expect("", "Unverifiable", "artifact.content_hash", markup, "0.150", "There is nothing to export")
	b.screenshot("unverifiable")
	b.run(`set($("select"), "selectedIndex", 2)`)
	b.expect(show("skills"), "The trace is withheld")
}

func TestLargeInputsArePaged(t *testing.T) {
	report := verified(t, "many", stream("s", 2000, 50, 50))
	report.Add(verified(t, "grid", charterWith("g", 1000, 1000)).Subjects...)
	largeSkill := skillWith("large", strings.Repeat("long ", 21<<20/5))
	report.Add(verified(t, "large", largeSkill).Subjects...)
	b := open(t, report)
	small := func(script string, wanted ...string) {
		t.Helper()
		b.expect(script, wanted...)
		b.assert(`$$("main *").length < 3000 && $("main").textContent.length < 50000`)
	}
	small(show("skills"), "1–50 of 2,000")
	small(`set($("[type=search]"), "value", "s1999")`, "s1999")
	small(show("dissent"), "1–20 of 2,000")
	small(`set($("select"), "selectedIndex", 1)`, "1,000,000")
	small(show("coverage"), "Rows 1–25 of 1,000")
	small(show("frontier"), "1–50 of 1,000,000")
	small(`set($("[type=number]"), "value", 20000)`, "999,951–1,000,000")
	small(`$$(".item").at(-1).click()`, "The cell", "gd0 gv999", "gd1 gv999")
	small(back, "999,951–1,000,000")
	small(`set($("select"), "selectedIndex", 2)`, "Trace, 1 edge")
	small(openRows, "Show more")
	small(`$(".more").click()`, "Show more")
}

func TestAFailedCheckShowsWhatItSaw(t *testing.T) {
	scenarios := must(json.Marshal([]schemas.Scenario{
		{ID: "yes", Goal: "Say yes.", Checks: []schemas.ScenarioCall{{Expect: `reply == "yes"`}}},
		{ID: "no", Goal: "Say no.", Checks: []schemas.ScenarioCall{{Expect: `reply == "no"`}}},
	}))
	source := jsondoc.Changes{
		"scenarios": scenarios, "manifestation_space": []byte(`[{"dimension":"scenario","values":["yes","no"]}]`),
	}.ApplyTo(must(jsondoc.Parse(charterWith("tea"))))
	c := must(charter.Load("charter", docfile.Document{Value: must(jsondoc.Parse(source))}))
	skill := must(seal.Skill(seal.Draft{
		Name: "tea", Body: schemas.BodySimulator, Profile: schemas.ProfileNone, At: at, Edges: []schemas.Edge{
			{TS: at, Kind: "user_message", Observation: json.RawMessage(`{"content":"Say yes."}`)},
			{TS: at, Kind: "assistant_message", Observation: json.RawMessage(`{"content":"<b>no  </b>"}`)},
		},
	}))
	curriculum := seal.NewCurriculum(c)
	curriculum.List(seal.Examine(c, 0, must(jsondoc.Parse(skill))))
	curriculum.AddBreakdown(&schemas.Breakdown{Manifestation: schemas.Cell{"scenario": "no"}, Setup: "call <b>1"})
	sealed := must(curriculum.Seal(schemas.BudgetConsumed{HaltReason: schemas.HaltUserAborted}, at))

	const failure = "check 1: `reply == \"yes\"` is false; saw reply = \"<b>no  </b>\""
	b := open(t, verified(t, "run", bytes.Join([][]byte{skill, sealed}, []byte("\n"))))
	b.expect(show("scenarios"), failure, "not run")
	b.screenshot("scenarios")
	b.run(`$$("#panel a").at(-1).click()`)
	b.assert(`$("#panel .notice").innerText.includes("its set-up failed at call <b>1")`)
	b.expect(show("skills"), "Why it does not cover", failure)
	b.click("Go to the scenario's step", "Say yes.")
	b.assert(`document.activeElement.matches(".step") && document.activeElement.innerText.includes("fail")`)
	b.reload()
	b.enter("Go to edge 1")
	b.assert(`$$(".marked").length === 1 && document.activeElement === $("#edge-1.marked[open] > summary")`)
}

func TestJSONInTextIsLaidOutAndStaysText(t *testing.T) {
	const inner = `{"n":1.0,"n":12345678901234567891,"tag":"<img src=x>  ,{","none":[ ],"deep":"[\"a\"]","cut":"[1"}`
	b := open(t, verified(t, "skill", skillWith("json", inner)))
	b.expect(openRows, `"content": (JSON in text) {
    "n": 1.0,
    "n": 12345678901234567891,
    "tag": "<img src=x>  ,{",
    "none": [],
    "deep": (JSON in text) [
      "a"
    ],
    "cut": "[1"
  }`)
	b.assert(`!$("img")`)
}
