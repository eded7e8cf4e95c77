package mcp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/check/version"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// A dialect is a way to begin a session.
type dialect struct {
	name, revision string
	legacySSE      bool
}

const (
	// initializeRevision is the last protocol revision in which a session begins with initialize. A server may answer
	// with an older one.
	initializeRevision = "2025-11-25"
	// discoverRevision begins with server/discover, which hangs or kills some older servers. So it is never tried first.
	discoverRevision = "2026-07-28"
)

var (
	byInitialize = dialect{name: "initialize", revision: initializeRevision}
	byDiscover   = dialect{name: "revision " + discoverRevision, revision: discoverRevision}
	byLegacySSE  = dialect{name: "legacy SSE", revision: initializeRevision, legacySSE: true}
)

func (s *Server) dialects() []dialect {
	switch known := s.speaks.Load(); {
	case known != nil:
		return []dialect{*known}
	case s.config.LegacySSE:
		return []dialect{byLegacySSE}
	case s.IsRemote():
		return []dialect{byInitialize, byDiscover, byLegacySSE}
	}
	return []dialect{byInitialize, byDiscover}
}

// Connect starts the server, or reaches it, and lists its tools. Cancelling ctx stops its process.
// With a reset command it waits until the last session is closed, so a caller must not hold two.
func (s *Server) Connect(ctx context.Context) (*Session, error) {
	if s.members != nil {
		return s.connectMembers(ctx)
	}
	return s.connect(ctx, nil)
}

// connect begins a session in the state of a joint one or, if that is nil, in a state of its own.
func (s *Server) connect(ctx context.Context, joint *Session) (*Session, error) {
	if err := s.build(ctx); err != nil {
		return nil, err
	}
	var refusal error
	for _, d := range s.dialects() {
		session := &Session{server: s, joint: joint, tap: tap{answerTimeout: s.config.Timeout}}
		err := session.open(ctx, d)
		switch {
		case err == nil:
			s.speaks.Store(&d)
			return session, nil
		case ctx.Err() != nil, session.client != nil, errors.Is(err, errSignIn),
			refusal == nil && !session.tap.refused.Load():
			return nil, err
		case refusal == nil:
			refusal = err
		default:
			refusal = fmt.Errorf("%w; %s failed too", refusal, d.name)
		}
	}
	return nil, refusal
}

// List connects, returns what the server lists, and disconnects.
func (s *Server) List(ctx context.Context) (*discover.Listing, error) {
	session, err := s.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return session.Listing, session.Close()
}

// open begins the session in one dialect and lists the tools. If it fails, it leaves no process or directory behind.
func (s *Session) open(ctx context.Context, d dialect) error {
	if err := s.prepare(ctx, d); err != nil {
		_ = s.Close()
		return err
	}
	err := s.bounded(ctx, "did not start", func(ctx context.Context) (err error) {
		us := &sdk.Implementation{Name: "supervisor", Version: version.Number}
		client := sdk.NewClient(us, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
		s.client, err = client.Connect(ctx, &s.tap, &sdk.ClientSessionOptions{ProtocolVersion: d.revision})
		if err == nil {
			s.Listing, err = s.list(ctx)
		}
		return err
	})
	if err != nil && s.server.hasScratch() && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", err, s.server.launch.advice())
	}
	return err
}

// makeState makes the scratch directory and runs the reset command, unless a joint session has done so.
func (s *Session) makeState(ctx context.Context) (err error) {
	server := s.server
	if s.joint != nil {
		s.scratch, s.expand = s.joint.scratch, server.expansion(s.joint.scratch)
		return nil
	}
	if s.endTurn, err = server.awaitTurn(ctx); err != nil {
		return err
	}
	if server.hasScratch() {
		if s.scratch, err = newScratch(server.fixture); err != nil {
			return server.errorf("got no scratch directory: %v", err)
		}
	}
	s.expand = server.expansion(s.scratch)
	return server.runReset(ctx, s.expand)
}

// prepare makes the session's state, and sets up the transport.
func (s *Session) prepare(ctx context.Context, d dialect) (err error) {
	server := s.server
	if err := s.makeState(ctx); err != nil {
		return err
	}
	if server.IsRemote() {
		s.tap.transport = server.dial(&s.tap, d)
		return nil
	}
	if s.tap.transport, err = s.spawn(); err != nil {
		return server.errorf("did not start: %v", err)
	}
	s.unwatch = context.AfterFunc(ctx, s.stopChild)
	return nil
}
