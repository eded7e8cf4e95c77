package contract

import (
	"bytes"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// InOrder returns the tool with each "required" list of its schemas sorted, and all else as it was written.
// Some servers build these lists from a set, so that their order differs at each start.
func (t Tool) InOrder() Tool {
	lists := slices.Concat(unsortedLists(t.Get("inputSchema")), unsortedLists(t.Get("outputSchema")))
	if len(lists) == 0 {
		return t
	}
	slices.SortFunc(lists, func(a, b jsondoc.Value) int { return b.Offset() - a.Offset() })
	raw := bytes.Clone(t.Raw())
	for _, list := range lists {
		sorted := []byte{'['}
		for _, name := range slices.Sorted(slices.Values(list.Texts())) {
			sorted = append(jsondoc.AppendString(sorted, name), ',')
		}
		sorted[len(sorted)-1] = ']'
		start := list.Offset() - t.Offset()
		raw = slices.Replace(raw, start, start+len(list.Raw()), sorted...)
	}
	ordered, _ := jsondoc.Parse(raw) // one list of strings took the place of another
	return Tool{ordered}
}

// unsortedLists finds the "required" lists of a schema that are out of order. It follows only keywords that hold
// schemas: under others, such as const, "required" is data.
func unsortedLists(schema jsondoc.Value) (lists []jsondoc.Value) {
	for _, alternative := range schema.Items() {
		lists = append(lists, unsortedLists(alternative)...)
	}
	for keyword, value := range schema.Members() {
		switch string(keyword.TextBytes()) {
		case "required":
			if names := value.Texts(); len(names) == value.Len() && !slices.IsSorted(names) {
				lists = append(lists, value)
			}
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
			for _, named := range value.Members() {
				lists = append(lists, unsortedLists(named)...)
			}
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems",
			"contains", "additionalProperties", "unevaluatedItems", "unevaluatedProperties", "contentSchema":
			lists = append(lists, unsortedLists(value)...)
		}
	}
	return lists
}

// Fingerprint identifies a server's tools, whatever the order of their "required" lists.
func Fingerprint(tools map[string]Tool) string {
	ordered := make(map[string]Tool, len(tools))
	for name, tool := range tools {
		ordered[name] = tool.InOrder()
	}
	return Hash(ordered)
}
