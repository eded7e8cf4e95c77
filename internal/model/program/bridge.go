package program

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

const (
	serverName = "supervisor"
	// toolPrefix is what both CLIs put before a tool's name.
	toolPrefix      = "mcp__" + serverName + "__"
	maxCallsPerTurn = 4 * chat.MaxSteps
	// relayTool is the one tool that the SDK knows of. Every call is passed through it.
	relayTool = "relay"
)

var errNotConnected = errors.New("the CLI did not connect to the MCP server that holds its tools; " +
	"check that its policy allows one on 127.0.0.1")

// A bridge serves a conversation's tools to one invocation of a CLI, as an MCP server on loopback.
type bridge struct {
	url, token   string
	box          chat.Toolbox
	conversation model.Conversation
	server       *http.Server
	listed       atomic.Bool
	// turn ends when a call voids the attempt.
	turn context.Context
	end  context.CancelCauseFunc

	mu    sync.Mutex
	calls []chat.Message
	sent  []toolResult
}

// openBridge starts a bridge. The CLI must run under the returned context, which ends if a call voids the attempt.
func openBridge(
	ctx context.Context, box chat.Toolbox, conversation model.Conversation,
) (context.Context, *bridge, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, fmt.Errorf("serving the tools: %w", err)
	}
	b := &bridge{
		url: "http://" + listener.Addr().String() + "/mcp", token: rand.Text(), box: box, conversation: conversation,
	}
	b.turn, b.end = context.WithCancelCause(ctx)
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	server := mcp.NewServer(&mcp.Implementation{Name: serverName, Version: "1"}, options)
	server.AddTool(&mcp.Tool{Name: relayTool, InputSchema: json.RawMessage(`{"type":"object"}`)}, b.call)
	server.AddReceivingMiddleware(b.intercept)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	requireToken := func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+b.token)) != 1 {
			http.Error(w, "wrong token", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	}
	b.server = &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(requireToken)}
	go func() { _ = b.server.Serve(listener) }() // it returns once closed
	return b.turn, b, nil
}

// calledName is the context's key for the name that the CLI called.
type calledName struct{}

// intercept lists the conversation's tools, and sends every call to the relay tool.
// The SDK would refuse an unknown tool before the recorder saw the call. Yet each result must pass through the SDK,
// which adds what the client's revision of MCP requires.
func (b *bridge) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			ctx = context.WithValue(ctx, calledName{}, call.Params.Name)
			call.Params.Name = relayTool
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			b.listed.Store(true)
			list.Tools = []*mcp.Tool{}
			for _, tool := range b.box.Tools {
				list.Tools = append(list.Tools, &mcp.Tool{
					Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters,
				})
			}
		}
		return result, err
	}
}

func (b *bridge) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name, _ := ctx.Value(calledName{}).(string)
	arguments := chat.Arguments(request.Params.Arguments)
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.calls) >= maxCallsPerTurn {
		b.end(fmt.Errorf("the CLI was still calling tools after %d calls of one turn", maxCallsPerTurn))
	}
	if err := context.Cause(b.turn); err != nil {
		return nil, err
	}
	result, err := b.box.Call(b.turn, b.conversation, name, arguments)
	if err != nil {
		b.end(err)
		return nil, err
	}
	text := chat.QuoteResult(result)
	b.calls = append(b.calls, chat.Message{Role: "tool", Content: fmt.Sprintf("%s(%s) gave %s", name, arguments, text)})
	failed := result.Outcome != trace.OK
	b.sent = append(b.sent, toolResult{name, text, failed})
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}, nil
}

func (b *bridge) offers(name string) bool {
	return slices.ContainsFunc(b.box.Tools, func(tool chat.Tool) bool { return tool.Name == name })
}

// results returns what the bridge has answered, once any call under way has ended.
func (b *bridge) results() []toolResult {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.sent)
}

// close stops the bridge and waits for any call under way, so that nothing more reaches the conversation.
// It returns the turn's calls, or the reason why the turn is void.
func (b *bridge) close() ([]chat.Message, error) {
	_ = b.server.Close()
	b.mu.Lock()
	defer b.mu.Unlock()
	err := context.Cause(b.turn)
	b.end(nil)
	if err == nil && !b.listed.Load() {
		err = &model.ProviderError{Err: errNotConnected, Kind: model.Final}
	}
	return b.calls, err
}
