package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/schemas"
)

// A Drift is a server that is not the one that a charter or an invariant pack pins.
type Drift struct{ Pinner, Field, Pinned, Found string }

func (d *Drift) Error() string {
	return fmt.Sprintf("drift: %s pins the %s %q, but the server has %q", d.Pinner, d.Field, d.Pinned, d.Found)
}

func checkFingerprint(pinner, pinned string, listing *discover.Listing) error {
	if pinned == "" || listing.HasFingerprint(pinned) {
		return nil
	}
	return &Drift{pinner, "server_fingerprint", pinned, listing.Fingerprint}
}

// CheckPack returns a *Drift if a pack was written for other tools than those listed.
func CheckPack(pack *charter.InvariantPack, listing *discover.Listing) error {
	return checkFingerprint("the invariant pack", pack.ServerFingerprint, listing)
}

// A Body is a server that a charter is taught on. It holds the server to what the charter and the pack pin.
type Body struct {
	Server  *Server
	Charter *charter.Charter
	// Pack is nil if the server's own listing is to serve as one.
	Pack *charter.InvariantPack

	mu        sync.Mutex
	described *body.Description
	// first is the first listing, as the server gave it.
	first *discover.Listing

	// spare is the latest session that was started early. alone is set once the server has failed to start beside one.
	spare atomic.Pointer[Spare]
	alone atomic.Bool
}

// Describe lists the server's tools, checks them against what the charter and the pack pin, and confirms a known
// state. The first description is kept, and every later session must match it.
func (b *Body) Describe(ctx context.Context) (*body.Description, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.described != nil {
		return b.described, nil
	}
	if err := b.Server.CheckNames("the charter", slices.Collect(maps.Keys(b.Charter.Servers))); err != nil {
		return nil, err
	}
	listing, err := b.Server.List(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.check(listing); err != nil {
		return nil, err
	}
	b.first = listing
	listing = listing.Recorded(b.recordsExactly(listing))
	pack, err := b.invariantPack(listing)
	if err != nil {
		return nil, err
	}
	described := Describe(b.Charter.Target.ServerID, listing, pack)
	described.KnownState = b.Server.KnownState()
	for n, tool := range described.Tools {
		described.Tools[n].Withheld = b.Server.Withholding(tool.Name, listing.Tools[tool.Name])
	}
	err = b.Server.ConfirmState(ctx, explore.Request{
		Tools: body.Allowed(b.Charter, described), Seeds: b.Charter.FixtureSeeds, Errors: b.Charter.ErrorPattern,
	})
	if err != nil {
		return nil, err
	}
	b.described = described
	return described, nil
}

// recordsExactly reports whether skills record the tools exactly as listed, or with their "required" lists sorted.
// A pinned fingerprint decides, since the recorded tools must hash to it. Without a pin they are sorted only for a
// charter that lists its tools once, so that stored runs still resume and merge.
func (b *Body) recordsExactly(listing *discover.Listing) bool {
	if b.Charter.HasSeveralServers() {
		return false
	}
	pinned := b.Charter.Target.ServerFingerprint
	if pinned == "" && b.Pack != nil {
		pinned = b.Pack.ServerFingerprint
	}
	if pinned == "" {
		return b.Charter.Target.ToolList != schemas.ToolListOnce
	}
	return pinned != listing.Fingerprint
}

// invariantPack returns a pack that states the fingerprint in the form in which the skills will.
func (b *Body) invariantPack(recorded *discover.Listing) (*charter.InvariantPack, error) {
	if b.Pack == nil {
		return discover.Pack(recorded, b.Charter.Target.ServerID)
	}
	if pinned := b.Pack.ServerFingerprint; pinned == "" || pinned == recorded.Fingerprint {
		return b.Pack, nil
	}
	restated := jsondoc.Changes{"server_fingerprint": jsondoc.Quote(recorded.Fingerprint)}
	source, err := jsondoc.Parse(restated.ApplyTo(b.Pack.Source))
	if err != nil {
		return nil, err
	}
	findings := &finding.List{File: "the invariant pack"}
	return charter.CheckInvariantPack(source, findings), findings.Err()
}

func (b *Body) check(listing *discover.Listing) error {
	for _, target := range b.Charter.MCPTargets {
		own, pinner := listing, "the charter"
		if member := listing.Members[target.ServerID]; member != nil {
			own, pinner = member.Recorded(false), "the charter's target "+target.ServerID
		}
		if pinned := target.ServerVersion; pinned != "" && pinned != own.Version {
			return &Drift{pinner, "server_version", pinned, own.Version}
		}
		if err := checkFingerprint(pinner, target.ServerFingerprint, own); err != nil {
			return err
		}
	}
	if b.Pack != nil {
		if err := CheckPack(b.Pack, listing); err != nil {
			return err
		}
	}
	names := contract.Names(listing.Tools)
	for _, name := range b.Charter.Target.ToolSubset {
		if !slices.Contains(names, name) {
			return fmt.Errorf("tool_subset names %q, which the server does not list%s", name, spelling.Hint(name, names))
		}
	}
	return nil
}

// Describe presents a listing as a body's tools, recorded under the given server id.
func Describe(id string, listing *discover.Listing, pack *charter.InvariantPack) *body.Description {
	d := &body.Description{Server: id, InvariantPack: pack.Source.Compact(), Contract: &schemas.Contract{
		ServerID: id, ServerVersion: listing.Version, ServerFingerprint: listing.Fingerprint,
		IdempotentTools: pack.Idempotent(), InvariantPackRef: pack.Ref, Instructions: listing.Instructions,
		Servers: listing.Servers(),
	}}
	for _, name := range contract.Names(listing.Tools) {
		d.Contract.Tools = append(d.Contract.Tools, listing.Tools[name].Raw())
		tool := BodyTool(id, listing.Tools[name])
		if listing.Members != nil {
			tool.Capability = "mcp." + strings.Replace(name, "/", ".", 1)
		}
		d.Tools = append(d.Tools, tool)
	}
	return d
}

// BodyTool presents one listed tool as a body's.
func BodyTool(serverID string, tool contract.Tool) body.Tool {
	schema := []byte(`{"type":"object"}`)
	if stated := tool.Get("inputSchema"); stated.Exists() {
		schema = stated.Raw()
	}
	return body.Tool{
		Name: tool.Name(), Description: tool.Get("description").Text(), InputSchema: schema,
		Capability: "mcp." + serverID + "." + tool.Name(), ReadOnly: tool.ReadOnly(), Destructive: tool.Destructive(),
	}
}

// Open starts a fresh process, or a fresh session at a URL.
func (b *Body) Open(ctx context.Context) (body.Session, error) {
	session, err := b.open(ctx)
	if err != nil {
		// The spare may hold a port or a lock that only one process can have.
		if spare := b.spare.Load().take(); spare != nil {
			b.alone.Store(true)
			return spare, nil
		}
	}
	return session, err
}

func (b *Body) open(ctx context.Context) (body.Session, error) {
	described, err := b.Describe(ctx)
	if err != nil {
		return nil, err
	}
	session, err := b.Server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	was, now := described.Contract, session.Listing
	if now.Version != was.ServerVersion || !now.HasToolsOf(b.first) {
		_ = session.Close()
		return nil, b.Server.errorf("changed during the run, from version %q with the tools %s to %q with %s",
			was.ServerVersion, was.ServerFingerprint, now.Version, now.Fingerprint)
	}
	return session, nil
}
