package verify

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
)

const excerptNote = "it holds only the tools that it calls; " +
	"its curriculum shows that they are those of its server_fingerprint"

// readToolList returns the server that a curriculum's tool_list describes, or nil if it has none that is sound.
func (a *auditor) readToolList() *gate.Server {
	const at = "/mcp_targets_resolved/0/tool_list"
	if len(a.stated.MCPTargetsResolved) == 0 || a.stated.MCPTargetsResolved[0].ToolList == nil {
		return nil
	}
	resolved := a.stated.MCPTargetsResolved[0]
	listed := a.document.Get("mcp_targets_resolved").Item(0).Get("tool_list", "tools")
	tools, err := contract.Tools(listed)
	if err != nil {
		a.Addf(finding.Contract, at+"/tools", "%v", err)
		return nil
	}
	if hash := contract.Hash(tools); hash != resolved.ServerFingerprint {
		a.Addf(finding.Contract, at+"/tools", "the tools hash to %s, but the server_fingerprint is %s",
			hash, resolved.ServerFingerprint)
		return nil
	}
	mayChange := func(name string) bool { return !tools[name].Repeats() }
	return &gate.Server{
		Tools: slices.Sorted(maps.Keys(tools)), Excerpt: contract.Digests(tools),
		Hinted:     slices.DeleteFunc(slices.Sorted(maps.Keys(tools)), mayChange),
		Idempotent: slices.Sorted(maps.Keys(gate.NewSet(resolved.ToolList.IdempotentTools))),
	}
}

// wholeContract checks the tools that a skill holds against the curriculum's tool_list.
// It returns the skill's contract with the whole list filled in, or nil if there is no valid list.
func (a *auditor) wholeContract(at, name string, skill *gate.Skill, list *gate.Server) *gate.Server {
	if !a.charter.ListsToolsOnce() {
		a.Addf(finding.Contract, at, "%s holds only some of the server's tools, and the charter has no tool_list: once", name)
		return nil
	}
	if list == nil {
		a.Addf(finding.Contract, at, "%s holds only some tools, and mcp_targets_resolved has no sound tool_list", name)
		return nil
	}
	held := skill.Server
	for _, tool := range held.Tools {
		if held.Excerpt[tool] != list.Excerpt[tool] {
			a.Addf(finding.Contract, at, "%s has a tool %q that is not the one in tool_list", name, tool)
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(skill.Called)) {
		if has(list.Tools, tool) && !has(held.Tools, tool) {
			a.Addf(finding.Contract, at, "%s lacks the tool %q, which the skill calls", name, tool)
		}
	}
	marked := slices.DeleteFunc(slices.Clone(held.Tools), func(tool string) bool { return !has(list.Idempotent, tool) })
	if !slices.Equal(held.Idempotent, marked) {
		a.Addf(finding.Contract, at, "%s has the idempotent_tools %q, but of its tools tool_list marks %q",
			name, held.Idempotent, marked)
	}
	whole := *held
	whole.Tools, whole.Idempotent, whole.Hinted = list.Tools, list.Idempotent, list.Hinted
	whole.ToolsHash = a.stated.MCPTargetsResolved[0].ServerFingerprint
	return &whole
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
