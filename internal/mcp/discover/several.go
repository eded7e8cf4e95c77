package discover

import (
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/schemas"
)

// Join lists the tools of several servers as SERVER/TOOL. A change in any of them is a change in the result.
func Join(members map[string]*Listing) *Listing {
	joint := &Listing{Name: contract.JointID(members), Tools: map[string]contract.Tool{}, Members: members}
	var versions, instructions []string
	for _, server := range slices.Sorted(maps.Keys(members)) {
		member := members[server]
		for name, tool := range member.Tools {
			joint.Tools[server+"/"+name] = tool.Named(server + "/" + name)
		}
		if versions = append(versions, server+" "+member.Version); member.Instructions != "" {
			instructions = append(instructions, server+": "+member.Instructions)
		}
	}
	joint.Version, joint.Instructions = strings.Join(versions, ", "), strings.Join(instructions, "\n\n")
	joint.Fingerprint = contract.Fingerprint(joint.Tools)
	return joint
}

// Servers identifies each of several servers. It is nil for one.
func (l *Listing) Servers() (servers []schemas.ServerIdentity) {
	for _, id := range slices.Sorted(maps.Keys(l.Members)) {
		servers = append(servers, schemas.ServerIdentity{
			ServerID: id, ServerVersion: l.Members[id].Version, ServerFingerprint: l.Members[id].Fingerprint,
		})
	}
	return servers
}

// targets turns the target of a joint listing into one for each server.
func (l *Listing) targets(joint schemas.MCPTarget) (targets []schemas.MCPTarget) {
	if l == nil || l.Members == nil {
		return []schemas.MCPTarget{joint}
	}
	for _, server := range l.Servers() {
		own := joint
		own.ServerID, own.ServerVersion, own.ToolList = server.ServerID, server.ServerVersion, ""
		if own.ToolSubset = contract.OwnNames(own.ServerID, joint.ToolSubset); joint.ServerFingerprint != "" {
			own.ServerFingerprint = server.ServerFingerprint
		}
		targets = append(targets, own)
	}
	return targets
}
