package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A contracted is a skill that may hold a contract, and where the curriculum lists it.
type contracted struct {
	at      string
	summary *skillSummary
}

// checkContracts checks that the charter, mcp_targets_resolved and every skill describe the same server.
func (a *auditor) checkContracts(bugSkills []contracted) {
	target, resolved := a.charter.Target, a.stated.MCPTargetsResolved
	if len(resolved) > len(a.charter.MCPTargets) {
		a.Addf(finding.Contract, "/mcp_targets_resolved", "mcp_targets_resolved has %d server(s), but the charter targets %d",
			len(resolved), len(a.charter.MCPTargets))
	}
	if target == nil {
		return
	}
	witnesses := a.readWitnesses()
	var first *namedServer
	list := a.readToolList()
	var skills []contracted
	for n, listing := range a.stated.SkillBundles {
		skills = append(skills, contracted{fmt.Sprintf("/skill_bundles/%d", n), a.listed[listing.ContentHash].summary})
	}
	for _, skill := range append(skills, bugSkills...) {
		at, summary := skill.at, skill.summary
		if summary == nil || summary.Server == nil {
			continue
		}
		recorded := namedServer{scrub.Messagef("the contract of %q", summary.Slug), summary.Server}
		a.checkWitnesses(at, recorded, witnesses)
		if recorded.Excerpt != nil {
			if recorded.Server = a.wholeContract(at, recorded.name, summary.Skill, list); recorded.Server == nil {
				continue
			}
		}
		// A gate checks this too, but min_passing_gates may let that gate fail, and pins rely on the fingerprint.
		if recorded.ToolsHash == "" || recorded.ToolsHash != recorded.Fingerprint {
			a.Addf(finding.Contract, at, "%s states the server_fingerprint %q, which is not the hash of its tools",
				recorded.name, recorded.Fingerprint)
		}
		if first == nil {
			first = &recorded
			a.checkFirstContract(at, recorded)
			continue
		}
		a.compareServers(at, recorded, *first)
		for _, id := range slices.Sorted(maps.Keys(first.Members)) {
			if member := recorded.Members[id]; member != nil {
				a.compareServers(at, namedServer{recorded.name, member}, namedServer{first.name, first.Members[id]})
			}
		}
		if recorded.InvariantPackRef != first.InvariantPackRef || !slices.Equal(recorded.Idempotent, first.Idempotent) {
			a.Addf(finding.Contract, at, "%s differs from %s in invariant_pack_ref or idempotent_tools",
				recorded.name, first.name)
		}
	}
}

// readWitnesses returns what the charter and mcp_targets_resolved say of each server, and compares the two.
func (a *auditor) readWitnesses() (witnesses []namedServer) {
	for _, target := range a.charter.MCPTargets {
		witnesses = append(witnesses, namedServer{"the charter", &gate.Server{
			ID: target.ServerID, Version: target.ServerVersion, Fingerprint: target.ServerFingerprint,
		}})
	}
	targets := witnesses
	for n, resolved := range a.stated.MCPTargetsResolved[:min(len(targets), len(a.stated.MCPTargetsResolved))] {
		met := namedServer{"mcp_targets_resolved", &gate.Server{
			ID: resolved.ServerID, Version: resolved.ServerVersion, Fingerprint: resolved.ServerFingerprint,
		}}
		a.checkSameServer(fmt.Sprintf("/mcp_targets_resolved/%d", n), met, targets[n])
		witnesses = append(witnesses, met)
	}
	return witnesses
}

// checkWitnesses holds a contract, or each server of a joint one, to what is said of that server.
func (a *auditor) checkWitnesses(at string, recorded namedServer, witnesses []namedServer) {
	isJoint, want := a.charter.HasSeveralServers(), a.charter.Target.ServerID
	if isJoint != (recorded.Members != nil) ||
		isJoint && (recorded.ID != want || contract.JointID(recorded.Members) != want) {
		a.Addf(finding.Contract, at, "%s does not list just the charter's servers, %s", recorded.name, want)
		return
	}
	for _, witness := range witnesses {
		a.checkSameServer(at, namedServer{recorded.name, cmp.Or(recorded.Members[witness.ID], recorded.Server)}, witness)
	}
}

type namedServer struct {
	name string
	*gate.Server
}

// checkSameServer is like compareServers, but an empty field in want matches anything.
func (a *auditor) checkSameServer(at string, got, want namedServer) {
	a.compareServers(at, got, namedServer{want.name, &gate.Server{
		ID: cmp.Or(want.ID, got.ID), Version: cmp.Or(want.Version, got.Version),
		Fingerprint: cmp.Or(want.Fingerprint, got.Fingerprint),
	}})
}

func (a *auditor) compareServers(at string, got, want namedServer) {
	for _, field := range [][3]string{
		{"server_id", got.ID, want.ID},
		{"server_version", got.Version, want.Version},
		{"server_fingerprint", got.Fingerprint, want.Fingerprint},
	} {
		if field[1] != field[2] {
			a.Addf(finding.Contract, at, "%s has the %s %q, but %s has %q", got.name, field[0], field[1], want.name, field[2])
		}
	}
}

// checkFirstContract compares one skill's contract with tools_observed and with the invariant pack.
// The other skills need no such check, because their contracts must equal this one.
func (a *auditor) checkFirstContract(at string, recorded namedServer) {
	for position, resolved := range a.stated.MCPTargetsResolved {
		for n, tool := range resolved.ToolsObserved {
			if recorded.Members != nil {
				tool = resolved.ServerID + "/" + tool
			}
			if !has(recorded.Tools, tool) {
				a.Addf(finding.Contract, fmt.Sprintf("/mcp_targets_resolved/%d/tools_observed/%d", position, n),
					"tools_observed names %q, which %s does not list", tool, recorded.name)
			}
		}
	}
	a.noteIdempotentTools(recorded.Server)
	if recorded.InvariantPackRef == "" {
		return
	}
	e := a.pool.packs[recorded.InvariantPackRef]
	if e == nil {
		a.notef("the skills name an invariant pack that is not in the input, " +
			"so their idempotent_tools were not compared with it")
		return
	}
	a.checkSameServer(at, recorded, namedServer{"its invariant pack",
		&gate.Server{ID: e.pack.ServerID, Fingerprint: e.pack.ServerFingerprint}})
	a.notePackTools(recorded.Server, e.pack)
	if marked := e.pack.Idempotent(); !slices.Equal(recorded.Idempotent, marked) {
		a.Addf(finding.Contract, at, "%s has the idempotent_tools %q, but its invariant pack marks %q",
			recorded.name, recorded.Idempotent, marked)
	}
}

// noteIdempotentTools notes where idempotent_tools, which an invariant pack dictates, departs from the server's hints.
func (a *auditor) noteIdempotentTools(server *gate.Server) {
	a.noteTools("the contract marks as read-only and idempotent what the invariant pack or idempotent_tools does not",
		server.Hinted, server.Idempotent)
	a.noteTools("the invariant pack or idempotent_tools marks as idempotent what the contract does not",
		server.Idempotent, server.Hinted)
}

func (a *auditor) notePackTools(server *gate.Server, pack *charter.InvariantPack) {
	var names []string
	for _, tool := range pack.Tools {
		names = append(names, tool.Name)
	}
	a.noteTools("the invariant pack lists what the contract does not", names, server.Tools)
}

// noteTools adds a note that names the tools which a sorted list lacks, if there are any.
func (a *auditor) noteTools(what string, tools, sorted []string) {
	const maxNamed = 5
	lacking := slices.DeleteFunc(slices.Clone(tools), func(tool string) bool { return has(sorted, tool) })
	if len(lacking) > maxNamed {
		lacking = append(lacking[:maxNamed], "and more")
	}
	if len(lacking) > 0 {
		a.subject.Notes = append(a.subject.Notes, scrub.Messagef("%s: %s", what, strings.Join(lacking, ", ")))
	}
}
