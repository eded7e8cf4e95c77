package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A tap wraps a connection and keeps each answer's raw bytes, because the SDK's types would drop or refuse parts of
// them. It follows one request at a time.
type tap struct {
	sdk.Connection
	transport sdk.Transport
	backlog   backlog
	// answerTimeout is how long the server may take to accept the answer to a request of its own.
	answerTimeout time.Duration

	mu      sync.Mutex
	asked   *jsonrpc.Request
	answer  *jsonrpc.Response
	version string
	// params are set in the next request, since the SDK's types would drop an empty one or respell it.
	params jsondoc.Changes

	// elided is the page that a knownPage stands for.
	elided []byte

	// refused says that the server turned down initialize. toolsChanged says that it notified of a change.
	refused, toolsChanged atomic.Bool
	// notified says that a notification was sent. onlyReads says that the tool being called is hinted to write nothing.
	notified, onlyReads atomic.Bool
}

func (t *tap) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		t.mu.Lock()
		if params, err := jsondoc.Parse(request.Params); err == nil && t.params != nil {
			request.Params = t.params.ApplyTo(params)
		}
		t.asked, t.answer, t.params, t.elided = request, nil, nil, nil
		t.mu.Unlock()
	} else if ok {
		t.notified.Store(true)
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		defer t.backlog.answering(response.ID)()
		// The SDK sets no deadline on an answer, and does not close a session until each has been taken.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, t.answerTimeout)
		defer cancel()
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := t.Connection.Read(ctx)
		if response, ok := message.(*jsonrpc.Response); ok {
			return t.keep(response), err
		}
		request, ok := message.(*jsonrpc.Request)
		if !ok {
			return message, err
		}
		if request.IsCall() {
			return request, t.backlog.admit(ctx, request)
		}
		// Notifications stop here, since the SDK would queue a flood of them without limit.
		if request.Method == "notifications/tools/list_changed" {
			t.toolsChanged.Store(true)
		}
	}
}

// keep stores the response to the open request, and returns a harmless substitute for the SDK to decode. Responses
// that begin a session pass through unchanged.
func (t *tap) keep(response *jsonrpc.Response) *jsonrpc.Response {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.asked == nil || t.asked.ID != response.ID {
		return response
	}
	method := t.asked.Method
	t.asked = nil
	seen := json.RawMessage("{}")
	switch method {
	case "initialize":
		result, _ := jsondoc.Parse(response.Result) // the SDK reports a malformed one
		t.version = result.Get("protocolVersion").Text()
		t.refused.Store(response.Error != nil)
		return response
	case "server/discover":
		return response
	case "tools/list":
		if t.elided != nil && string(response.Result) == knownPage {
			response.Result = t.elided
		}
		if bytes.Contains(response.Result, []byte(`"x-mcp-header"`)) {
			seen = schemasOnly(response.Result)
		}
	}
	t.answer = response
	return &jsonrpc.Response{ID: response.ID, Result: seen}
}

// schemasOnly reduces a page of tools to their names and input schemas. The SDK needs those to copy arguments into
// HTTP headers, where a schema asks for that. The time to live is dropped, so the SDK does not cache the page.
func schemasOnly(page json.RawMessage) json.RawMessage {
	var list struct {
		Tools []struct {
			Name        string          `json:"name"`
			InputSchema json.RawMessage `json:"inputSchema"`
		} `json:"tools"`
	}
	_ = json.Unmarshal(page, &list) // the session reports a malformed list
	page, _ = json.Marshal(list)
	return page
}

// awaits reports whether data is an error in answer to the request that is open.
func (t *tap) awaits(data []byte) bool {
	message, _ := jsonrpc.DecodeMessage(data)
	response, ok := message.(*jsonrpc.Response)
	t.mu.Lock()
	defer t.mu.Unlock()
	return ok && response.Error != nil && t.asked != nil && t.asked.ID == response.ID
}

func (t *tap) awaitsTools() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.asked != nil && t.asked.Method == "tools/list"
}

// shorten elides the result of a message that repeats a page of tools.
func (t *tap) shorten(message []byte, last *lastList) []byte {
	short, page := last.elide(message) // before locking, since a session that holds the list may ask the tap
	t.mu.Lock()
	defer t.mu.Unlock()
	if page == nil || t.elided != nil {
		return message
	}
	t.elided = page
	return short
}

// result returns the result of the last request, or nil if it has none.
func (t *tap) result() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.answer == nil || t.answer.Error != nil {
		return nil
	}
	return t.answer.Result
}

// take returns the answer to the last request, which the SDK has just seen succeed.
func (t *tap) take() *jsonrpc.Response {
	t.mu.Lock()
	defer t.mu.Unlock()
	answer := t.answer
	t.answer = nil
	return answer
}

// setParam sets a parameter of the next request.
func (t *tap) setParam(name string, value []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.params == nil {
		t.params = jsondoc.Changes{}
	}
	t.params[name] = value
}

// requestState returns what [RequestState] finds in the answer to the last request.
func (t *tap) requestState() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.answer == nil {
		return nil
	}
	return RequestState(t.answer.Result)
}

func (t *tap) protocolVersion() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.version
}
