package endpoint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/model/chat"
)

func TestToolsPastTheLimitCanStillBeCalled(t *testing.T) {
	var tools []chat.Tool
	for n := range 130 {
		tools = append(tools, chat.Tool{Name: fmt.Sprint("t", n), Parameters: []byte(`{}`)})
	}
	if offered := withinLimit(tools[:128]); offered[127].Name != "t127" {
		t.Errorf("128 tools end with %s", offered[127].Name)
	}
	offered := withinLimit(tools)
	if more := offered[len(offered)-1].Description; len(offered) != 128 || !strings.Contains(more, "t127:") ||
		!strings.Contains(more, "t129:") {
		t.Errorf("%d tools are offered, the last as %q", len(offered), more)
	}
	message, err := decode([]byte(`{"tool_calls":[{"function":{"name":"_more_tools",` +
		`"arguments":{"tool":"t129","arguments":"{\"a\":1}"}}}]}`))
	if err != nil || message.ToolCalls[0].Name != "t129" || message.ToolCalls[0].Arguments != `{"a":1}` {
		t.Errorf("got %+v, %v", message, err)
	}
}

func TestANestedReferenceIsWrittenOut(t *testing.T) {
	got := acceptableSchema([]byte(`{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`), false)
	if string(got) != `{"type":"object","properties":{"a":{"type":"integer"}}}` {
		t.Errorf("got %s", got)
	}
}
