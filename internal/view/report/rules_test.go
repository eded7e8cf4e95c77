package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/supervisor/supervisor/internal/record/formats"
	"github.com/supervisor/supervisor/internal/record/importing"
	"github.com/supervisor/supervisor/schemas"
)

func TestAClickOpensTheCallThatBrokeARule(t *testing.T) {
	const examples = "../../../examples/traces/"
	more := filepath.Join(t.TempDir(), "more.json")
	unsure := schemas.Rule{ID: "unsure", Says: markup, Each: `call.tool == "get_order"`, Require: "call.args.absent"}
	if err := os.WriteFile(more, must(json.Marshal([]schemas.Rule{unsure})), 0o666); err != nil {
		t.Fatal(err)
	}
	importer, stream := must(importing.ByRules([]string{examples + "rules.yaml", more})), []byte{}
	importer.Root = importing.RootOf([]string{examples})
	files := []string{examples + "careful.json", examples + "hasty.json"}
	conversations := formats.Conversations(files, formats.Options{})
	if err := importer.Import(conversations, func(document []byte) error {
		stream = append(append(stream, document...), '\n')
		return nil
	}); err != nil {
		t.Fatal(err)
	}

	b := open(t, verified(t, "run.jsonl", stream))
	b.expect("", "The evidence is verified", "0 / 2", "kept every rule", markup,
		"confirm-before-write is broken by 1 call in 1 conversation", "unsure is undecided in 2 conversations")
	b.assert(`$(".banner.bad h1").innerText === "1 of 4 rules broken, 1 undecided, 1 untested"`)
	b.assert(`!/falsifie|Wilson|Frontier|Charter|Skills/.test(document.body.innerText) && !$("img")`)
	b.assert(`$$("tbody tr").map((row) => [...row.cells].slice(1).map((cell) => cell.textContent)).join(" ") === ` +
		`"2,0,0,kept 2,1,0,broken 0,0,0,untested 2,0,2,undecided"`)
	b.screenshot("rules")
	b.click("cancel_order", "confirm-before-write: A write is made only when", "It is taking ages")
	b.assert(`document.activeElement === $("#edge-3.marked.bad[open] > summary")`)
	b.assert(`$("#edge-3").innerText.includes("B42") && $$("#edge-3 .objection").length === 1 && $("#edge-1.warn")`)
	b.assert(`/^edge.3/.test($("#edge-3").innerText) && !/&host|gate\.|Cell/.test(document.body.innerText)`)
	b.reload()
	b.run(back)
	b.click("read-first", "An order is read before it is cancelled.", `call.tool == "cancel_order"`)
}
