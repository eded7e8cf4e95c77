package program

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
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

// intercept answers tools/list and tools/call.
// It replaces the SDK's own table of tools, which would refuse an unknown tool before the recorder saw the call.
func (b *bridge) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			return b.call(call.Params.Name, chat.Arguments(call.Params.Arguments))
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			b.listed.Store(true)
			for _, tool := range b.box.Tools {
				list.Tools = append(list.Tools, &mcp.Tool{
					Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters,
				})
			}
		}
		return result, err
	}
}

func (b *bridge) call(name string, arguments chat.Arguments) (mcp.Result, error) {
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
	return &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: text}},
		IsError: result.Outcome != trace.OK,
	}, nil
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
