package contract

import (
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestOnlyRequiredListsAreSorted(t *testing.T) {
	const tool = `{"outputSchema":{"$defs":{"const":{"required":LIST}}},"name":"t","inputSchema":{"required":LIST,` +
		`"const":{"required":["b","a"]},"oneOf":[{"items":{"required":LIST}}],` +
		`"properties":{"required":{"enum":["b","a"],"required":LIST},"odd":{"required":["b",1,"a"]}}}}`
	list, err := jsondoc.Parse([]byte(" [ " + strings.ReplaceAll(tool, "LIST", `[ "b", "\u0061" ]`) + "]"))
	if err != nil {
		t.Fatal(err)
	}
	if got := string((Tool{list.Item(0)}).InOrder().Raw()); got != strings.ReplaceAll(tool, "LIST", `["a","b"]`) {
		t.Errorf("got %s", got)
	}
}
