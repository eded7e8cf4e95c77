package golden

import (
	"context"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// mcpShelf is an MCP server with resources, a template and prompts. Its arguments name the ways in which it is changed.
func mcpShelf() {
	when := func(change, changed, usual string) string {
		if slices.Contains(os.Args[1:], change) {
			return changed
		}
		return usual
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "shelf", Version: "1"}, nil)
	type book struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}
	books := []book{}
	sdk.AddTool(server, &sdk.Tool{Name: "add_book"}, func(_ context.Context, _ *sdk.CallToolRequest, in struct {
		Title string `json:"title"`
	}) (*sdk.CallToolResult, book, error) {
		books = append(books, book{uuid.NewString(), in.Title})
		return nil, books[len(books)-1], nil
	})
	sdk.AddTool(server, &sdk.Tool{Name: "list_books", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, map[string][]book, error) {
			return nil, map[string][]book{"books": books}, nil
		})

	read := func(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		uri, text := r.Params.URI, "Lend for "+when("rules", "three", "two")+" weeks."
		if uri == "shelf://crash" {
			os.Exit(1)
		} else if uri == "shelf://huge" {
			text = strings.Repeat("a", 300<<10)
		} else if id, isBook := strings.CutPrefix(uri, "shelf://books/"); isBook {
			at := slices.IndexFunc(books, func(b book) bool { return b.ID == id })
			if at < 0 {
				return nil, sdk.ResourceNotFoundError(uri)
			}
			text = "Title: " + when("title", "none", books[at].Title)
		}
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: uri, Text: text}}}, nil
	}
	for _, name := range []string{"huge", when("crash", "crash", "rules")} {
		server.AddResource(&sdk.Resource{Name: name, URI: "shelf://" + name}, read)
	}
	server.AddResourceTemplate(&sdk.ResourceTemplate{Name: "book", URITemplate: "shelf://books/{book_id}"}, read)

	get := func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		text := "Review " + r.Params.Arguments["title"] + " " + when("tone", "", r.Params.Arguments["tone"])
		message := &sdk.PromptMessage{Role: "user", Content: &sdk.TextContent{Text: text}}
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{message}}, nil
	}
	for _, name := range []string{"review", when("gone", "review", "suggest"), when("new", "praise", "review")} {
		arguments := []*sdk.PromptArgument{{Name: "title", Required: true}, {Name: "tone"}}
		server.AddPrompt(&sdk.Prompt{Name: name, Arguments: arguments}, get)
	}
	if err := server.Run(context.Background(), &sdk.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
