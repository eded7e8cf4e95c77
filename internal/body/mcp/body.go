package mcp

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/charter"
	"github.com/supervisor/supervisor/internal/contract"
	"github.com/supervisor/supervisor/internal/discover"
	"github.com/supervisor/supervisor/internal/spelling"
	"github.com/supervisor/supervisor/schemas"
)

// A Drift is a server that is not the one that a charter or an invariant pack pins.
type Drift struct{ Pinner, Field, Pinned, Found string }

func (d *Drift) Error() string {
	return fmt.Sprintf("drift: %s pins the %s %q, but the server has %q", d.Pinner, d.Field, d.Pinned, d.Found)
}

func checkPins(pins ...Drift) error {
	for _, pin := range pins {
		if pin.Pinned != "" && pin.Pinned != pin.Found {
			return &pin
		}
	}
	return nil
}

// CheckPack returns a *Drift if a pack was written for other tools than those listed.
func CheckPack(pack *charter.InvariantPack, listing *discover.Listing) error {
	return checkPins(Drift{"the invariant pack", "server_fingerprint", pack.ServerFingerprint, listing.Fingerprint})
}

// A Body is a server as one charter sees it.
type Body struct {
	Server *Server
	Target *schemas.MCPTarget
	// Pack is nil if the server's own listing is to serve as one.
	Pack *charter.InvariantPack

	mu        sync.Mutex
	described *body.Description
}

// Describe checks every pin. The first description is the one that all sessions are held to.
func (b *Body) Describe(ctx context.Context) (*body.Description, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.described != nil {
		return b.described, nil
	}
	listing, err := b.Server.List(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.check(listing); err != nil {
		return nil, err
	}
	pack := b.Pack
	if pack == nil {
		if pack, err = discover.Pack(listing, b.Target.ServerID); err != nil {
			return nil, err
		}
	}
	b.described = describe(b.Target.ServerID, listing, pack)
	b.described.KnownState = b.Server.KnownState()
	return b.described, nil
}

func (b *Body) check(listing *discover.Listing) error {
	err := checkPins(
		Drift{"the charter", "server_version", b.Target.ServerVersion, listing.Version},
		Drift{"the charter", "server_fingerprint", b.Target.ServerFingerprint, listing.Fingerprint},
	)
	if err == nil && b.Pack != nil {
		err = CheckPack(b.Pack, listing)
	}
	if err != nil {
		return err
	}
	names := contract.Names(listing.Tools)
	for _, name := range b.Target.ToolSubset {
		if !slices.Contains(names, name) {
			return fmt.Errorf("tool_subset names %q, which the server does not list%s", name, spelling.Hint(name, names))
		}
	}
	return nil
}

func describe(id string, listing *discover.Listing, pack *charter.InvariantPack) *body.Description {
	d := &body.Description{Server: id, InvariantPack: pack.Source.Compact(), Contract: &schemas.Contract{
		ServerID: id, ServerVersion: listing.Version, ServerFingerprint: listing.Fingerprint,
		IdempotentTools: pack.Idempotent(), InvariantPackRef: pack.Ref, Instructions: listing.Instructions,
	}}
	for _, name := range contract.Names(listing.Tools) {
		tool := listing.Tools[name]
		schema := []byte(`{"type":"object"}`)
		if stated := tool.Get("inputSchema"); stated.Exists() {
			schema = stated.Raw()
		}
		d.Contract.Tools = append(d.Contract.Tools, tool.Raw())
		d.Tools = append(d.Tools, body.Tool{
			Name: name, Description: tool.Get("description").Text(), InputSchema: schema, Capability: "mcp." + id + "." + name,
			ReadOnly: tool.ReadOnly(), Destructive: tool.Destructive(),
		})
	}
	return d
}

// Open starts a fresh process, or a fresh session at a URL.
func (b *Body) Open(ctx context.Context) (body.Session, error) {
	described, err := b.Describe(ctx)
	if err != nil {
		return nil, err
	}
	session, err := b.Server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if was, now := described.Contract, session.Listing; now.Version != was.ServerVersion || now.Fingerprint != was.ServerFingerprint {
		_ = session.Close()
		return nil, b.Server.errorf("changed during the run, from version %q with the tools %s to %q with %s", was.ServerVersion, was.ServerFingerprint, now.Version, now.Fingerprint)
	}
	return session, nil
}
