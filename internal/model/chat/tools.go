package chat

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
)

// MaxToolName is the longest name that providers accept.
const MaxToolName = 64

// A Toolbox offers a body's tools under names that providers accept.
type Toolbox struct {
	Tools []Tool
	names map[string]string // by alias
}

// NewToolbox prepares tools for a provider.
// A name that is too long, or has characters that providers refuse, gets an alias.
func NewToolbox(tools []body.Tool, longestName int) Toolbox {
	box := Toolbox{names: map[string]string{}}
	for _, tool := range tools {
		box.names[tool.Name] = tool.Name
	}
	for _, tool := range tools {
		name := alias(tool.Name, longestName)
		for box.names[name] != "" && box.names[name] != tool.Name {
			name = alias(name+".", longestName)
		}
		box.names[name] = tool.Name
		schema := tool.InputSchema
		if parsed, _ := jsondoc.Parse(schema); !parsed.Get("type").Is("object") {
			schema = json.RawMessage(`{"type":"object"}`) // a provider would refuse the whole request for this one tool
		}
		box.Tools = append(box.Tools, Tool{name, cut(tool.Description, resultBytes), schema})
	}
	return box
}

func alias(name string, longest int) string {
	plain := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if plain == "" || !unicode.IsLetter(rune(plain[0])) { // Kimi wants a letter first
		plain = "t" + plain
	}
	if plain == name && len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", plain[:min(len(plain), longest-9)], sum[:4])
}

// Call calls the tool that the model knows by name.
// An unknown name is passed on too, so that the recorder refuses it and says why.
func (b Toolbox) Call(
	ctx context.Context, conversation model.Conversation, name string, arguments Arguments,
) (body.Result, error) {
	given := json.RawMessage(cmp.Or(strings.TrimSpace(string(arguments)), "{}"))
	return conversation.Call(ctx, body.Call{Tool: cmp.Or(b.names[name], name), Arguments: given})
}
