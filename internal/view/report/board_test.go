package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func TestABoardKeepsTextAsTextAndFitsAPhone(t *testing.T) {
	const markup = `"><img src=x onerror=alert(1)><script>alert(1)</script>`
	text := markup + strings.Repeat("w", 200)
	entry := &rank.Entry{
		Submission: text, Models: []string{text},
		GivenSkills: []rank.GivenSkill{{GivenSkill: schemas.GivenSkill{Name: text, Hash: text}}},
		Asserted:    []string{text}, Notes: []string{text}, AgainstBaseline: &rank.Comparison{},
		Repairs: []rank.Repair{{Parent: text, Repair: verify.Repair{Rationale: text}}},
	}
	const name = "submissions/acme-labs/claude-sonnet.jsonl"
	other := &rank.Entry{Submission: name, Models: []string{"a-long-model-name"}}
	board := &rank.Board{
		Baseline: text, Commissions: []*rank.Commission{{CharterID: text, Entries: []*rank.Entry{entry, other}}},
		Refused: []rank.Refusal{{Submission: text, Status: verify.Failed, Findings: []verify.Finding{{Message: text}}}},
	}
	cells, err := grid.New([]grid.Axis{{Name: text, Values: []string{text}}, {Name: markup, Values: []string{text, "b"}}})
	if err != nil {
		t.Fatal(err)
	}
	board.NearCopies = []rank.NearCopy{{Holders: [2]rank.Holder{{Submission: text, Skill: text}}}}
	board.Commissions[0].Ensemble = &rank.Ensemble{Entries: 2, Nobody: 1, Everybody: 1, Cells: []rank.CellVerdict{
		{Cell: rank.Cell{Grid: cells}}, {Cell: rank.Cell{Grid: cells, Number: 1}, Passed: 2},
	}}
	var html bytes.Buffer
	if err := Board(&html, board); err != nil {
		t.Fatal(err)
	}
	b := openPage(t, html.Bytes())
	b.expect("", "Commission "+markup, "rationale: "+markup)
	b.assert(`!$("img, script")`)
	b.assert(`$$(".count").length > 0 && $$(".count").every((mark) => mark.closest("td").innerText.includes("<img"))`)
	b.assert(`$$("tbody")[0].rows[1].querySelectorAll(".word").values().every((word) => word.offsetHeight < 30)`)
	b.assert(`$$(".ensemble li b").length === 2 && $(".ensemble .nobody").innerText.includes("<img")`)
	b.assert(`$(".ensemble .nobody").offsetTop === $(".ensemble .everybody").offsetTop`)
	b.click("1 refused")
	b.assert(`$(":target").textContent === "Refused"`)
	b.do(chromedp.EmulateViewport(390, 800))
	b.assert(`$$("html, .scroll").every((e) => e.scrollWidth <= e.clientWidth)`)
}
