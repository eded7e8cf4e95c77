package golden

import (
	"cmp"
	"context"
	"encoding/json"
	"log"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type storedTask struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
}

type taskArguments struct {
	ID          int
	Title, Code string
}

// mcpTasks is an MCP server that keeps tasks in the file $TASKS, or else in tasks.json.
func mcpTasks() {
	server := mcp.NewServer(&mcp.Implementation{Name: "tasks", Version: "1"}, nil)
	for name, parameter := range map[string][2]string{
		"add_task": {"title", "string"}, "delete_task": {"id", "integer"}, "star_task": {"id", "integer"},
		"list_tasks": {}, "a_voucher": {"code", "string"},
	} {
		schema := `{"type":"object"}`
		if parameter[0] != "" {
			schema = `{"type":"object","required":["` + parameter[0] + `"],"properties":{"` + parameter[0] +
				`":{"type":"` + parameter[1] + `"}}}`
		}
		hints := &mcp.ToolAnnotations{ReadOnlyHint: name == "list_tasks" || name == "a_voucher"}
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(schema), Annotations: hints},
			func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				var given taskArguments
				err := json.Unmarshal(request.Params.Arguments, &given)
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: callTasks(name, given)}}}, err
			})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func callTasks(tool string, given taskArguments) string {
	file, tasks := cmp.Or(os.Getenv("TASKS"), "tasks.json"), []storedTask{}
	stored, _ := os.ReadFile(file)
	_ = json.Unmarshal(stored, &tasks)
	at := slices.IndexFunc(tasks, func(task storedTask) bool { return task.ID == given.ID })
	switch {
	case tool == "a_voucher" && given.Code != "X9":
		return "Error: no such voucher"
	case tool == "a_voucher" || tool == "star_task":
		return "Done."
	case tool == "add_task" && given.Title == "":
		log.Fatal("index out of range")
	case tool == "add_task":
		last := storedTask{}
		if len(tasks) > 0 {
			last = tasks[len(tasks)-1]
		}
		tasks = append(tasks, storedTask{last.ID + 1, given.Title})
	case tool == "delete_task" && at < 0:
		return "Error: no such task"
	case tool == "delete_task":
		tasks = slices.Delete(tasks, at, at+1)
	}
	stored, _ = json.Marshal(tasks)
	if err := os.WriteFile(file, stored, 0o666); err != nil {
		log.Fatal(err)
	}
	return string(stored)
}
