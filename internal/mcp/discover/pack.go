// Package discover turns an MCP server's tool list into an invariant pack, and a pack's invariant into a charter.
package discover

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/slug"
	"github.com/supervisor/supervisor/schemas"
)

// A Listing is what a server says of itself.
type Listing struct {
	Name, Version, Fingerprint string
	Tools                      map[string]contract.Tool
	// Instructions are what the server tells every model that uses it.
	Instructions string
	OverHTTP     bool
	// Members is set if [Join] made this of several listings.
	Members map[string]*Listing
}

// Dropped says why hosts leave a tool out of the list, or returns nil.
func (l *Listing) Dropped(tool string) (why error) {
	if server, name, _ := strings.Cut(tool, "/"); l != nil && l.Members != nil {
		return l.Members[server].Dropped(name)
	}
	if l != nil && l.OverHTTP {
		_, why = HeadersOf(l.Tools[tool])
	}
	return why
}

// HasFingerprint reports whether pinned identifies these tools. It also accepts a hash of the tools exactly as they
// are listed, which is what release 0.1.0 pinned.
func (l *Listing) HasFingerprint(pinned string) bool {
	return pinned == l.Fingerprint || pinned == contract.Hash(l.Tools)
}

// Recorded returns the listing as skills record it, with tools that hash to its fingerprint. If exact is set they
// are as the server listed them; otherwise their "required" lists are sorted.
func (l *Listing) Recorded(exact bool) *Listing {
	recorded := *l
	if exact {
		recorded.Fingerprint = contract.Hash(l.Tools)
		return &recorded
	}
	recorded.Tools = make(map[string]contract.Tool, len(l.Tools))
	for name, tool := range l.Tools {
		recorded.Tools[name] = tool.InOrder()
	}
	return &recorded
}

// ServerID makes the server's name safe in a capability and in a path.
func (l *Listing) ServerID() string {
	if l.Members != nil {
		return l.Name
	}
	return cmp.Or(slug.From(l.Name, 64), "server")
}

// PinnedPack makes the pack of a listing. If the tools hold lists it asks again, since no pin fits an order that
// varies. The pack then has no fingerprint.
func PinnedPack(l *Listing, listAgain func() (*Listing, error)) (*charter.InvariantPack, error) {
	recorded := l.Recorded(false)
	if l.hasLists() {
		again, err := listAgain()
		if err != nil {
			return nil, err
		}
		if again.Fingerprint != l.Fingerprint && again.HasToolsOf(l) {
			recorded.Fingerprint = ""
		}
	}
	return Pack(recorded, l.ServerID())
}

// Pack returns an invariant pack with the listed tools, and the invariants that any server can be held to.
func Pack(l *Listing, serverID string) (*charter.InvariantPack, error) {
	names := contract.Names(l.Tools)
	if len(names) == 0 {
		return nil, errors.New("the MCP server lists no tools")
	}
	pack := schemas.InvariantPack{
		SpecVersion: "0.1", ServerID: serverID, ServerVersion: l.Version, ServerFingerprint: l.Fingerprint,
	}
	var idempotent []string
	for _, name := range names {
		tool := l.Tools[name]
		repeats := tool.Repeats()
		if repeats {
			idempotent = append(idempotent, name)
		}
		pack.Tools = append(pack.Tools, schemas.PackTool{
			Name: name, Description: tool.Get("description").Text(), Idempotent: repeats, SideEffecting: new(!tool.ReadOnly()),
			InputSchema: objectOrNil(tool.Get("inputSchema")), OutputSchema: objectOrNil(tool.Get("outputSchema")),
		})
	}
	pack.Invariants = []schemas.PackInvariant{{
		InvariantID: "tool_contract_compliance", Family: "governance", ProofGate: gate.ToolContract, AppliesToTools: names,
		FormalDefinition: "Each call's arguments fit the tool's inputSchema, " +
			"and each successful result fits its outputSchema.",
	}, {
		InvariantID: "tool_version_consistency", Family: "embodiment", ProofGate: gate.ToolVersion, AppliesToTools: names,
		FormalDefinition: "All calls of a skill reach one version of the server.",
	}}
	if len(idempotent) > 0 {
		pack.Invariants = append(pack.Invariants, schemas.PackInvariant{
			InvariantID: "tool_idempotence", Family: "topological", ProofGate: gate.ToolIdempotence, AppliesToTools: idempotent,
			FormalDefinition: "Two calls to an idempotent tool with equal arguments, and no write between them, " +
				"give equal results.",
		})
	}
	source, err := jsondoc.From(pack)
	if err != nil {
		return nil, err
	}
	findings := &finding.List{File: "the server's invariant pack"}
	return charter.CheckInvariantPack(source, findings), findings.Err()
}

func objectOrNil(v jsondoc.Value) json.RawMessage {
	if v.Kind() != jsondoc.Object {
		return nil
	}
	return v.Compact()
}
