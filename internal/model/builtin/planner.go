package builtin

import (
	"context"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
)

// A planner turns a wish into calls.
type planner struct {
	model.LeadRequest
	conversation model.Conversation
	readOnly     bool
}

func newPlanner(request model.LeadRequest, conversation model.Conversation) *planner {
	return &planner{LeadRequest: request, conversation: conversation}
}

// fulfil leaves empty any required argument that the wish does not give.
func (p *planner) fulfil(ctx context.Context, w wish) (body.Result, error) {
	arguments := w.arguments
	if arguments == nil {
		schema, _ := jsondoc.Parse(w.tool.InputSchema)
		blank := map[string]string{}
		for _, name := range schema.Get("required").Texts() {
			blank[name] = ""
		}
		arguments, _ = json.Marshal(blank) // it holds only strings
	}
	return p.conversation.Call(ctx, w.tool.Name, arguments)
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
