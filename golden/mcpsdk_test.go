package golden

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// mcpSDK is a server made with the official SDK, which holds a client to each revision and transport.
//
//	mcp-sdk [MODE]...                 serves stdio
//	mcp-sdk [MODE]... -- COMMAND...   runs a command against a loopback server, whose address replaces HOST
func mcpSDK() {
	modes, command := os.Args[1:], []string(nil)
	if split := slices.Index(modes, "--"); split >= 0 {
		modes, command = modes[:split], modes[split+1:]
	}
	is := func(mode string) bool { return slices.Contains(modes, mode) }
	server := sdkServer(is)
	if command == nil {
		_ = server.Run(context.Background(), &sdk.StdioTransport{})
		return
	}
	pick := func(*http.Request) *sdk.Server { return server }
	var handler http.Handler = sdk.NewStreamableHTTPHandler(pick, &sdk.StreamableHTTPOptions{Stateless: true})
	switch {
	case is("legacy"):
		handler = sdk.NewSSEHandler(pick, nil)
	case is("absent"):
		handler = http.NotFoundHandler()
	case is("oauth"):
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/metadata"`)
			w.WriteHeader(http.StatusUnauthorized)
		})
	}
	os.Exit(runAgainst(httptest.NewServer(handler), command))
}

func sdkServer(is func(mode string) bool) *sdk.Server {
	options := &sdk.ServerOptions{Instructions: "Greet first. " + os.Getenv("API_TOKEN")}
	if is("modern") {
		options.SupportedProtocolVersions = []string{"2026-07-28"}
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "greeter", Version: "1.0"}, options)
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if is("future") || is("strict") && method == "initialize" {
				return nil, &jsonrpc.Error{
					Code: sdk.CodeUnsupportedProtocolVersion, Message: "unsupported",
					Data: []byte(`{"supported":["2031-01-01"]}`),
				}
			}
			return next(ctx, method, request)
		}
	})
	schema := `{"type":"object","required":["name"],"properties":{"name":{"type":"string","x-mcp-header":"Name"}}}`
	hints := &sdk.ToolAnnotations{ReadOnlyHint: true}
	tool := &sdk.Tool{Name: "greet", InputSchema: json.RawMessage(schema), Annotations: hints}
	server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		switch {
		case is("asks"):
			questions := sdk.InputRequestMap{"sure": &sdk.ElicitParams{Message: "Sure?"}}
			return &sdk.CallToolResult{InputRequests: questions}, nil
		case is("refuses"):
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "no such person"}
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "hello"}}}, nil
	})
	return server
}
