package charter

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/schemas"
)

// HasSeveralServers reports whether the charter's tools are named SERVER/TOOL.
func (c *Charter) HasSeveralServers() bool { return len(c.MCPTargets) > 1 }

// readTargets sets Target, Servers and ErrorPattern.
func (c *Charter) readTargets(at string, findings *finding.List) bool {
	sound, ids, joint := true, gate.Set{}, &schemas.MCPTarget{}
	c.Servers = contract.Servers{}
	for n, target := range c.MCPTargets {
		refuse := func(code, member, format string, args ...any) {
			findings.Addf(code, fmt.Sprintf("%s/mcp_targets/%d/%s", at, n, member), format, args...)
			sound = false
		}
		var err error
		if c.Servers[target.ServerID] = nil; target.ErrorPattern != "" {
			if c.Servers[target.ServerID], err = contract.CompileErrorPattern(target.ErrorPattern); err != nil {
				refuse(finding.ErrorPattern, "error_pattern", "error_pattern cannot be used: %v", err)
			}
		}
		switch {
		case !c.HasSeveralServers():
		case ids[bare(target.ServerID)]: // a ban takes no notice of capitals
			refuse(finding.Repeat, "server_id", "the server %q is repeated", target.ServerID)
		case !contract.IsJoinable(target.ServerID):
			refuse(finding.Schema, "server_id", "one of several servers needs an id of letters, digits, - and _")
		case target.ToolList != "":
			refuse(finding.Schema, "tool_list", "tool_list is for a charter with one server")
		}
		ids[bare(target.ServerID)] = true
		for _, tool := range target.ToolSubset {
			joint.ToolSubset = append(joint.ToolSubset, target.ServerID+"/"+tool)
		}
	}
	if c.Target, joint.ServerID = joint, contract.JointID(c.Servers); !c.HasSeveralServers() {
		c.Target, c.ErrorPattern = &c.MCPTargets[0], c.Servers[joint.ServerID]
	}
	c.toolSubset = gate.NewSet(c.Target.ToolSubset)
	return sound
}
