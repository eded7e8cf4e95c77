package mcp

import (
	"context"

	"github.com/supervisor/supervisor/internal/body"
)

// A Spare is a session that is started before it is needed, if the server can run beside another of itself.
type Spare struct {
	body *Body
	// started delivers the session, if there is one, and is then closed.
	started chan body.Session
}

// Spare starts a session in the background. The caller must close it.
func (b *Body) Spare(ctx context.Context) *Spare {
	s := &Spare{b, make(chan body.Session, 1)}
	if b.Server.TakesTurns() || b.alone.Load() {
		close(s.started)
		return s
	}
	b.spare.Store(s)
	go func() {
		defer close(s.started)
		if session, err := b.open(ctx); err == nil { // otherwise Open tries again, and says why
			s.started <- session
		}
	}()
	return s
}

func (s *Spare) take() body.Session {
	if s == nil {
		return nil
	}
	return <-s.started
}

// Open returns the session that was started early or, once that is taken, a new one.
func (s *Spare) Open(ctx context.Context) (body.Session, error) {
	if session := s.take(); session != nil {
		return session, nil
	}
	return s.body.open(ctx)
}

// Close ends the session if nobody took it.
func (s *Spare) Close() {
	if session := s.take(); session != nil {
		_ = session.Close()
	}
}
