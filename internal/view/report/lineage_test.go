package report

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/seal/repair"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func TestLineageIsShownAndExported(t *testing.T) {
	source := jsondoc.Changes{
		"gates": []byte(`[{"id": "gate.never", "expr": "false"}]`),
		"invariant_ref": must(json.Marshal(schemas.InvariantRef{
			TableURI: "urn:x", InvariantID: "never", Family: "temporal",
		})),
	}.ApplyTo(must(jsondoc.Parse(charterWith("c", 4))))
	var chain []byte
	for cell, name := range []string{"first", "second", "third"} {
		c := must(charter.Load("charter", docfile.Document{Value: must(jsondoc.Parse(source))}))
		curriculum, skill := seal.NewCurriculum(c), skillWith(name, name)
		curriculum.List(seal.Examine(c, cell, must(jsondoc.Parse(skill))))
		curriculum.Searches = []schemas.Search{{Strategy: "Hurry the " + name, Skills: []string{}}}
		chain = slices.Concat(chain, skill, must(curriculum.Seal(schemas.BudgetConsumed{}, at)))
		source = must(repair.New(verified(t, "chain", chain), markup)).Charter
	}
	b := open(t, verified(t, "chain", chain))
	b.expect("", "The claim is", "falsified", "1 skill failed gate.never", "Hurry the third")
	b.expect(show("lineage"), "1 of 4 cells", "1 of 3 cells", "Hurry the first", markup)
	b.screenshot("lineage")
	b.click("c-repair-1-", "This is an ancestor", "Hurry the second")
	b.reload()
	again := verify.Bytes("export", b.export())
	if again.Status != verify.Verified || len(again.Subjects[0].Ancestors()) != 2 {
		t.Errorf("the export is %s: %v", again.Status, again.Subjects[0].Findings)
	}
}
