package report

import (
	"testing"

	"github.com/supervisor/supervisor/verify"
)

func TestASuiteLeadsWithItsBugsAndTools(t *testing.T) {
	b := open(t, verify.Paths(nil, "../../../testdata/frozen/0.3.0/mcp-tests"))
	b.expect("", "The server has 1 bug", "known bug", "tools have a passing test", "Expected")
	b.assert(`!/falsifie|unresolved|Wilson|Frontier/.test(document.body.innerText)`)
	b.expect(show("tests"), "update wipes fields")
	b.screenshot("suite")
	b.click("get_task", "Trace, ")
}
