package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/internal/view/render"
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
	board := &rank.Board{
		Baseline: text, Commissions: []*rank.Commission{{CharterID: text, Entries: []*rank.Entry{entry}}},
		Refused: []rank.Refusal{{Submission: text, Status: verify.Failed, Findings: []verify.Finding{{Message: text}}}},
	}
	var html bytes.Buffer
	if err := Board(&html, render.NewBoardPage(board)); err != nil {
		t.Fatal(err)
	}
	b := openPage(t, html.Bytes())
	b.expect("", "Commission "+markup, "rationale: "+markup)
	b.assert(`!$("img, script")`)
	b.do(chromedp.EmulateViewport(390, 800))
	b.assert(`$$("html, .scroll").every((e) => e.scrollWidth <= e.clientWidth)`)
}
