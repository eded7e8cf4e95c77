// Package contract reads the MCP tool list that a skill recorded, and checks values against its schemas.
// The schemas come from strangers, so they load nothing and their cost is bounded.
package contract

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"unicode/utf16"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// A Tool is one tool object, as its server listed it.
type Tool struct{ jsondoc.Value }

// Name returns the tool's name.
func (t Tool) Name() string { return t.Get("name").Text() }

// ReadOnly reports whether the server hints that the tool writes nothing.
func (t Tool) ReadOnly() bool { return t.Get("annotations", "readOnlyHint").IsTrue() }

// Repeats reports whether the tool is hinted to be both read-only and idempotent. That suggests equal results for
// equal calls, but does not promise them: the hint is about effects, and a clock has it too.
func (t Tool) Repeats() bool { return t.ReadOnly() && t.Get("annotations", "idempotentHint").IsTrue() }

// Destructive reports whether the tool may destroy data. The protocol assumes so of any tool that writes, unless it
// says otherwise.
func (t Tool) Destructive() bool {
	return !t.ReadOnly() && string(t.Get("annotations", "destructiveHint").Raw()) != "false"
}

// ReachesOutside reports whether the server says outright that the tool reaches the outside world.
func (t Tool) ReachesOutside() bool { return t.Get("annotations", "openWorldHint").IsTrue() }

// NeedsTask reports whether the tool can only be run as an MCP task, and not called plainly.
func (t Tool) NeedsTask() bool { return t.Get("execution", "taskSupport").Is("required") }

// Tools indexes an array of tool objects by name.
func Tools(list jsondoc.Value) (map[string]Tool, error) {
	if list.Kind() != jsondoc.Array {
		return nil, fmt.Errorf("the tool list is not an array")
	}
	tools := map[string]Tool{}
	for n, item := range list.Items() {
		tool := Tool{item}
		name := tool.Name()
		if name == "" {
			return nil, fmt.Errorf("tool %d has no name", n)
		}
		if tools[name].Exists() {
			return nil, fmt.Errorf("the tool %q is listed twice", name)
		}
		tools[name] = tool
	}
	return tools, nil
}

// Names returns the tools' names in the order in which they are fingerprinted.
func Names(tools map[string]Tool) []string {
	names, units := make([]string, 0, len(tools)), make(map[string][]uint16, len(tools))
	for name := range tools {
		names, units[name] = append(names, name), utf16.Encode([]rune(name))
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(slices.Compare(units[a], units[b]), cmp.Compare(a, b)) })
	return names
}

// Digests hashes each tool on its own.
func Digests(tools map[string]Tool) map[string]jsondoc.Digest {
	digests := make(map[string]jsondoc.Digest, len(tools))
	for name, tool := range tools {
		digests[name] = tool.Hash()
	}
	return digests
}

// Hash hashes {"tools":[…]}, with the tools sorted by name and otherwise unchanged. For the tools that a skill
// recorded, the result must equal the fingerprint that it states.
func Hash(tools map[string]Tool) string {
	var canonical [][]byte
	for _, name := range Names(tools) {
		canonical = append(canonical, tools[name].Canonical())
	}
	list := slices.Concat([]byte(`{"tools":[`), bytes.Join(canonical, []byte(",")), []byte("]}"))
	return jsondoc.Digest(sha256.Sum256(list)).String()
}

// HasErrorFlag reports whether a result has an isError that is neither null nor false. [Outcome] goes only by true.
func HasErrorFlag(result jsondoc.Value) bool {
	flag := result.Get("isError")
	return flag.IsGiven() && string(flag.Raw()) != "false"
}

// Outcome classes what a server answered: a tool's result, or a JSON-RPC error object.
func Outcome(answer jsondoc.Value) string {
	isResult := answer.Get("content").Exists() || answer.Get("structuredContent").Exists()
	switch {
	case answer.Get("isError").IsTrue(), answer.Get("resultType").Text() == "input_required":
		return trace.ToolError
	case !isResult && answer.Get("code").Kind() == jsondoc.Number && answer.Get("message").Exists():
		return trace.ProtocolError
	}
	return trace.OK
}
