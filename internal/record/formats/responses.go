package formats

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/record"
)

// An item is a step of OpenAI's Responses API other than a message.
type item struct {
	Type      string        `json:"type"`
	ID        string        `json:"id"`
	CallID    string        `json:"call_id"`
	Name      string        `json:"name"`
	Namespace string        `json:"namespace"`
	Status    string        `json:"status"`
	Arguments jsondoc.Value `json:"arguments"`
	Input     jsondoc.Value `json:"input"`
	Action    jsondoc.Value `json:"action"`
	Operation jsondoc.Value `json:"operation"`
	Output    jsondoc.Value `json:"output"`
	Outputs   jsondoc.Value `json:"outputs"`
	Results   jsondoc.Value `json:"results"`
	Error     jsondoc.Value `json:"error"`
}

var (
	// idleItems are known to hold no call.
	idleItems = strings.Fields(`reasoning compaction compaction_summary context_compaction compaction_trigger
		ghost_snapshot agent_message additional_tools configuration_update mcp_list_tools
		mcp_approval_request mcp_approval_response`)
	// hostedCalls are made by the provider, and hold their own results.
	hostedCalls = strings.Fields(`web_search_call file_search_call code_interpreter_call image_generation_call mcp_call`)

	failedExit = lazy.Regexp(`^(?:(?:Chunk ID|Wall time): .*\n)*(?:Exit code: |Process exited with code )-?[1-9]|` +
		`^(?:apply_patch verification failed|exec command rejected|patch rejected|failed in sandbox|aborted|err: )`)
)

func isItem(v jsondoc.Value) bool {
	kind := v.Get("type").Text()
	return strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_call_output") || kind == "reasoning"
}

func (t *talk) readItem(v jsondoc.Value) {
	if v.Get("object").Is("response") {
		t.nextMessage()
		for _, output := range v.Get("output").Items() {
			t.read(output)
		}
		return
	}
	i := decoded[item](t, v)
	id, failed := cmp.Or(i.CallID, i.ID), i.Status == "failed" || isSet(i.Error)
	switch tool, isCall := strings.CutSuffix(i.Type, "_call"); {
	case isCall:
		name := cmp.Or(i.Name, tool)
		if strings.HasPrefix(i.Namespace, "mcp__") {
			name = strings.TrimSuffix(i.Namespace, "__") + "__" + name
		}
		arguments := cmp.Or(i.Arguments, i.Input, i.Action, i.Operation)
		if !arguments.Exists() { // such as a search's queries, or an interpreter's code
			rest := jsondoc.Changes{"type": nil, "id": nil, "call_id": nil, "name": nil, "status": nil, "result": nil,
				"results": nil, "output": nil, "outputs": nil, "role": nil}
			arguments = jsondoc.Text(string(rest.ApplyTo(v)))
		}
		t.call(id, name, arguments)
		if slices.Contains(hostedCalls, i.Type) {
			t.result(id, cmp.Or(i.Output, i.Outputs, i.Results, i.Error), failed)
		}
	case strings.HasSuffix(i.Type, "_call_output") || i.Type == "tool_search_output":
		output, exitedBadly := shellOutput(i.Output)
		t.result(id, output, failed || exitedBadly || t.isErrorObject(i.Output))
	case !slices.Contains(idleItems, i.Type):
		t.unseen("it has no role, and its type %q is unknown", i.Type)
	}
}

// shellOutput takes a command's output from the JSON in which Codex wraps it, and reads how the command ended.
func shellOutput(output jsondoc.Value) (_ jsondoc.Value, failed bool) {
	text := record.Flattened(output).TextBytes()
	if bytes.HasPrefix(text, []byte("{")) {
		wrapped, _ := jsondoc.Parse(text)
		if code, stated := wrapped.Get("metadata", "exit_code").Float(); stated && wrapped.Get("output").Exists() {
			return wrapped.Get("output"), code != 0
		}
	}
	return output, failedExit().Match(text) || string(output.Get("success").Raw()) == "false"
}
