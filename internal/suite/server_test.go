package suite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMain(m *testing.M) {
	if modes, isServer := os.LookupEnv("NOTES_SERVER"); isServer {
		serveNotes(func(mode string) bool { return slices.Contains(strings.Fields(modes), mode) })
		return
	}
	os.Exit(m.Run())
}

// serveNotes is a server that makes random ids and prints the time.
func serveNotes(is func(mode string) bool) {
	type text struct {
		Text string `json:"text"`
	}
	type id struct {
		ID string `json:"id"`
	}
	say := func(format string, args ...any) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprintf(format, args...)}}}, nil, nil
	}
	reader := func(name string) *sdk.Tool {
		return &sdk.Tool{Name: name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
	}
	self, notes := &sdk.Implementation{Name: "notes", Version: "1"}, map[string]string{}
	if is("v2") {
		self.Version = "2"
	}
	server := sdk.NewServer(self, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "add_note"},
		func(_ context.Context, _ *sdk.CallToolRequest, in text) (*sdk.CallToolResult, any, error) {
			id := rand.Text()
			notes[id] = in.Text
			return say(`{"id": %q, "at": %q}`, id, time.Now().Format(time.RFC3339Nano))
		})
	sdk.AddTool(server, reader("get_note"),
		func(_ context.Context, _ *sdk.CallToolRequest, in id) (*sdk.CallToolResult, any, error) {
			note, exists := notes[in.ID]
			if !exists && is("bug") {
				return say("Error: there is no such note")
			} else if !exists {
				return nil, nil, errors.New("there is no such note")
			}
			return say("%s", note)
		})
	for _, name := range []string{"ping", "status"} {
		if name == "status" && !is("status") {
			continue
		}
		sdk.AddTool(server, reader(name),
			func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
				switch {
				case is(name + "-exits"):
					os.Exit(1)
				case is(name + "-throws"):
					return nil, nil, errors.New("out of order")
				case is(name + "-shouts"):
					return say("PONG!")
				}
				return say("pong")
			})
	}
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}
