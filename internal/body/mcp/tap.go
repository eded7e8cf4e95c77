package mcp

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/jsondoc"
)

// A tap takes answers off a connection before the SDK's types can lose or refuse any of them.
// It follows one request at a time.
type tap struct {
	sdk.Connection
	transport sdk.Transport

	mu      sync.Mutex
	asked   *jsonrpc.Request
	answer  *jsonrpc.Response
	version string
}

func (t *tap) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		t.mu.Lock()
		t.asked, t.answer = request, nil
		t.mu.Unlock()
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := t.Connection.Read(ctx)
		if response, ok := message.(*jsonrpc.Response); ok {
			return t.keep(response), err
		}
		// Nothing here needs a notification, and the SDK would queue a flood of them without limit.
		if request, ok := message.(*jsonrpc.Request); !ok || request.IsCall() {
			return message, err
		}
	}
}

// keep returns what the SDK gets to see of a response.
func (t *tap) keep(response *jsonrpc.Response) *jsonrpc.Response {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.asked == nil || t.asked.ID != response.ID {
		return response
	}
	method := t.asked.Method
	t.asked = nil
	if method == "initialize" {
		result, _ := jsondoc.Parse(response.Result) // the SDK reports a malformed one
		t.version = result.Get("protocolVersion").Text()
		return response
	}
	t.answer = response
	return &jsonrpc.Response{ID: response.ID, Result: json.RawMessage("{}")}
}

// take returns the answer to the last request, which the SDK has just seen succeed.
func (t *tap) take() *jsonrpc.Response {
	t.mu.Lock()
	defer t.mu.Unlock()
	answer := t.answer
	t.answer = nil
	return answer
}

func (t *tap) protocolVersion() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.version
}
