package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

const frozenSuite = "../../../testdata/frozen/0.3.0/mcp-tests"

func TestASuiteLeadsWithItsBugsAndTools(t *testing.T) {
	b := open(t, verify.Paths(nil, frozenSuite))
	const isPlain = `!/falsifie|Wilson|Frontier|Charter|Dissent|Skills|Cell|Advocate|authorize|gate\./` +
		`.test(document.body.innerText)`
	b.expect("", "The evidence is verified", "1 of 1 scenario passed", "Expected")
	b.assert(`$(".banner.bad h1").innerText === "1 known bug" && ` + isPlain)
	b.expect(show("skills"), "update wipes fields")
	b.screenshot("suite")
	b.click("get_task", "All tests", "main call")
	b.assert(isPlain)
	b.expect(openRows, "Gates, recomputed")
}

func TestAnUnverifiableSuiteShowsNoGoodNews(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(frozenSuite)); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(dir, "evidence", "tools", "get_task.json")); err != nil {
		t.Fatal(err)
	}
	banner, _, _ := strings.Cut(string(must(HTML(verify.Paths(nil, dir), Invocation{}))), "</header>")
	if !strings.Contains(banner, `<h1 id="status">unverifiable</h1>`) || strings.Contains(banner, "scenario passed") {
		_, header, _ := strings.Cut(banner, "<header")
		t.Errorf("the banner is %s", header)
	}
}
