package seal

import (
	"encoding/json"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// maxRepeatedInstructions is the length up to which a server's instructions stay in each skill.
const maxRepeatedInstructions = 1024

// ContractFor returns as much of a server's contract as a skill with these edges holds under the charter.
func ContractFor(c *charter.Charter, whole *schemas.Contract, edges []schemas.Edge) *schemas.Contract {
	if whole == nil || !c.ListsToolsOnce() {
		return whole
	}
	called := gate.Set{}
	for _, e := range edges {
		if e.ToolCall != nil {
			called[e.ToolCall.Name] = true
		}
	}
	excerpt, held := *whole, map[string]contract.Tool{}
	excerpt.Tools = []json.RawMessage{}
	for _, raw := range whole.Tools {
		parsed, _ := jsondoc.Parse(raw) // it was read from the server's list
		if tool := (contract.Tool{Value: parsed}); called[tool.Name()] {
			excerpt.Tools, held[tool.Name()] = append(excerpt.Tools, raw), tool
		}
	}
	excerpt.ExcerptFingerprint = contract.Hash(held)
	excerpt.IdempotentTools = slices.DeleteFunc(slices.Clone(whole.IdempotentTools), func(name string) bool {
		return !called[name]
	})
	if len(excerpt.Instructions) > maxRepeatedInstructions {
		excerpt.Instructions = ""
	}
	return &excerpt
}

// ToolListFor returns what [ContractFor] leaves to the curriculum, or nil if it leaves nothing.
func ToolListFor(c *charter.Charter, whole *schemas.Contract) *schemas.ToolList {
	if whole == nil || !c.ListsToolsOnce() {
		return nil
	}
	return &schemas.ToolList{Tools: whole.Tools, IdempotentTools: whole.IdempotentTools, Instructions: whole.Instructions}
}

func toolNames(list *schemas.ToolList) (names []string) {
	for _, raw := range list.Tools {
		tool, _ := jsondoc.Parse(raw) // it was read as part of a document
		names = append(names, tool.Get("name").Text())
	}
	slices.Sort(names)
	return names
}
