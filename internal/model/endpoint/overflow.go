package endpoint

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model/chat"
)

const (
	// maxTools is the most that OpenAI takes in a request.
	maxTools = 128
	// overflowTool is no tool's alias, since those begin with a letter.
	overflowTool = "_more_tools"
)

// withinLimit offers the tools that do not fit in a request through one more, so that the model can still call all.
func withinLimit(tools []chat.Tool) []chat.Tool {
	if len(tools) <= maxTools {
		return tools
	}
	description := []byte("Calls one of these further tools, each given with the JSON Schema of its arguments.")
	for _, tool := range tools[maxTools-1:] {
		description = fmt.Appendf(description, "\n\n%s: %s\n%s", tool.Name, tool.Description, tool.Parameters)
	}
	return append(slices.Clone(tools[:maxTools-1]), chat.Tool{
		Name: overflowTool, Description: string(description), Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"tool":{"type":"string"},"arguments":{"type":"string","description":"A JSON object."}},` +
			`"required":["tool","arguments"]}`),
	})
}

// meant returns the call that a call of the overflow tool stands for, and any other as it is.
func (f wireFunction) meant() wireFunction {
	if f.Name != overflowTool {
		return f
	}
	given, _ := jsondoc.Parse([]byte(f.Arguments)) // the recorder tells the model of a tool that does not exist
	arguments := given.Get("arguments")
	if arguments.Kind() == jsondoc.String {
		return wireFunction{given.Get("tool").Text(), chat.Arguments(arguments.Text())}
	}
	return wireFunction{given.Get("tool").Text(), chat.Arguments(arguments.Raw())}
}
