package program

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// echo is a conversation whose calls give their tool's name. Only "look" succeeds.
type echo struct{ model.Conversation }

func (echo) Call(_ context.Context, call body.Call) (body.Result, error) {
	result := body.Result{Observation: json.RawMessage(fmt.Sprintf("%q", call.Tool))}
	if call.Tool == "look" {
		result.Outcome = trace.OK
	}
	return result, nil
}

func testBridge(t *testing.T) *bridge {
	t.Helper()
	_, b, err := openBridge(t.Context(), chat.NewToolbox([]body.Tool{{Name: "look"}}, chat.MaxToolName), echo{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = b.close() })
	return b
}

const firstTypedRevision = "2026-07-28"

// post returns the result of one request as it is on the wire, since the SDK's client forgives what is missing.
func post(t *testing.T, b *bridge, revision, method, tool string) jsondoc.Value {
	t.Helper()
	var params []string
	if tool != "" {
		params = append(params, fmt.Sprintf(`"name":%q`, tool))
	}
	if revision >= firstTypedRevision {
		params = append(params, fmt.Sprintf(`"_meta":{"io.modelcontextprotocol/protocolVersion":%q,`+
			`"io.modelcontextprotocol/clientCapabilities":{}}`, revision))
	}
	text := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, method, strings.Join(params, ","))
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, b.url, strings.NewReader(text))
	request.Header = http.Header{
		"Authorization": {"Bearer " + b.token}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {revision},
		"Mcp-Method": {method}, "Mcp-Name": {tool},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	reply, _ := jsondoc.Parse(data)
	result := reply.Get("result")
	if !result.Exists() || revision >= firstTypedRevision && !result.Get("resultType").Is("complete") {
		t.Errorf("%s %s in %s gives %s", method, tool, revision, data)
	}
	return result
}

func TestEveryResultFitsEachRevisionThatTheBridgeOffers(t *testing.T) {
	b := testBridge(t)
	revisions := post(t, b, firstTypedRevision, "server/discover", "").Get("supportedVersions").Texts()
	if len(revisions) < 2 {
		t.Fatalf("it offers %q", revisions)
	}
	for _, revision := range revisions {
		for _, method := range []string{"resources/list", "resources/templates/list", "prompts/list"} {
			post(t, b, revision, method, "")
		}
		tools := post(t, b, revision, "tools/list", "").Get("tools")
		if tools.Len() != 1 || !tools.Item(0).Get("name").Is("look") {
			t.Errorf("%s lists %s", revision, tools.Raw())
		}
		for _, tool := range []string{"look", "unknown", relayTool} {
			result := post(t, b, revision, "tools/call", tool)
			if contentText(result.Get("content")) != `"`+tool+`"` || result.Get("isError").IsTrue() != (tool != "look") {
				t.Errorf("%s in %s gives %s", tool, revision, result.Raw())
			}
		}
	}
}
