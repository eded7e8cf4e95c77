package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// serveArgument makes the test binary act as an MCP server over stdio.
const serveArgument = "serve-mcp"

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != serveArgument {
		os.Exit(m.Run())
	}
	if err := childServer().Run(context.Background(), &sdk.StdioTransport{}); err != nil {
		os.Exit(1)
	}
}

// childServer has the tools that need a process of their own.
func childServer() *sdk.Server {
	server := newServer(nil)
	addTextTool(server, "variable", os.Getenv)
	addTextTool(server, "directory", func(string) string { return textOrError(os.Getwd()) })
	addTextTool(server, "read", func(path string) string { return textOrError(os.ReadFile(path)) })
	addTextTool(server, "write", func(path string) string {
		return textOrError("wrote "+path, os.WriteFile(path, []byte("changed"), 0o600))
	})
	addTextTool(server, "reversed_directory", func(string) string {
		dir := textOrError(os.Getwd())
		return reversed(dir)
	})
	addTextTool(server, "die", func(lastWords string) string {
		fmt.Fprintln(os.Stderr, lastWords, os.Getenv("API_TOKEN"))
		os.Exit(3)
		return ""
	})
	addTextTool(server, "print", func(line string) string { return textOrError("printed", printLine(line)) })
	return server
}

func printLine(line string) error {
	_, err := fmt.Println(line)
	return err
}

// reversed gets a path past the session, which would replace it with the placeholder.
func reversed(text string) string {
	data := []byte(text)
	slices.Reverse(data)
	return string(data)
}

func textOrError[T string | []byte](text T, err error) string {
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// newServer returns a server with the one tool "echo".
func newServer(options *sdk.ServerOptions) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "notes", Version: "1.2.3"}, options)
	addTextTool(server, "echo", func(text string) string { return text })
	return server
}

func addTool(server *sdk.Server, name string, handler sdk.ToolHandler) {
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true}
	server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: reads}, handler)
}

type textArguments struct {
	Text string `json:"text"`
}

// addTextTool adds a tool that takes the argument "text", and answers with one block of text.
func addTextTool(server *sdk.Server, name string, answer func(text string) string) {
	addTool(server, name, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var arguments textArguments
		if err := json.Unmarshal(request.Params.Arguments, &arguments); err != nil {
			return nil, err
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer(arguments.Text)}}}, nil
	})
}

func handlerOf(server *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

// answering serves the SDK's server, except that requests for one method get a fixed result.
// It is for results that the SDK's types cannot produce.
func answering(method, result string) http.Handler {
	others := handlerOf(newServer(nil))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		message, _ := jsonrpc.DecodeMessage(data)
		if request, ok := message.(*jsonrpc.Request); ok && request.Method == method {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%v,"result":%s}`, request.ID.Raw(), result)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(data))
		others.ServeHTTP(w, r)
	})
}

// overHTTP serves a handler on loopback until the test ends.
func overHTTP(t *testing.T, handler http.Handler) Config {
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return Config{URL: listener.URL, Timeout: time.Minute}
}

// overStdio names the test binary as the server; see [childServer].
func overStdio(t *testing.T) Config {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Config{Command: []string{program, serveArgument}, Timeout: time.Minute}
}

func tryConnect(t *testing.T, config Config) (*Session, error) {
	server, err := New(config)
	if err != nil {
		return nil, err
	}
	session, err := server.Connect(context.WithoutCancel(t.Context()))
	if err == nil {
		t.Cleanup(func() { _ = session.Close() })
	}
	return session, err
}

func connect(t *testing.T, config Config) *Session {
	t.Helper()
	session, err := tryConnect(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func tryCall(t *testing.T, session *Session, tool, text string) (body.Result, error) {
	arguments, err := json.Marshal(textArguments{text})
	if err != nil {
		t.Fatal(err)
	}
	return session.Call(t.Context(), tool, arguments)
}

// call returns the text of a tool's answer.
func call(t *testing.T, session *Session, tool, text string) string {
	t.Helper()
	result, err := tryCall(t, session, tool, text)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := jsondoc.Parse(result.Observation)
	if err != nil {
		t.Fatal(err)
	}
	return answer.Get("content").Item(0).Get("text").Text()
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

// A notifying writer sends notifications/tools/list_changed ahead of each event of a response.
type notifying struct{ http.ResponseWriter }

func (n notifying) Write(event []byte) (int, error) {
	if bytes.HasPrefix(event, []byte("event:")) {
		fmt.Fprint(n.ResponseWriter, `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`+"\n\n")
	}
	return n.ResponseWriter.Write(event)
}
