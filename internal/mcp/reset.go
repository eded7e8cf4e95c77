package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/supervisor/supervisor/internal/body/process"
)

// TakesTurns reports whether a session must end before the next can be opened.
func (s *Server) TakesTurns() bool { return s.reset != nil }

// awaitTurn waits until no other session is open, if there is a reset command, so that one session's reset cannot
// undo another's work. Call done when the session ends.
func (s *Server) awaitTurn(ctx context.Context) (done func(), err error) {
	if s.reset == nil {
		return func() {}, nil
	}
	select {
	case s.turn <- struct{}{}:
		return func() { <-s.turn }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// runReset runs the reset command. It is the user's own, so it gets the user's directory and whole environment.
func (s *Server) runReset(ctx context.Context, expand rewriter) error {
	if s.reset == nil {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	var said process.Tail
	cmd := process.Command(limited, expand.each(s.reset)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), expand.each(s.resetEnv)...), &said, &said
	cmd.Dir = s.config.ResetDir
	err := cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // it may have restarted a service, which holds its output
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case limited.Err() != nil:
		err = fmt.Errorf("it did not end within %v (--tool-timeout)", s.config.Timeout)
	}
	return s.errorf("was not reset, since --reset %s failed: %v", s.reset[0], said.Explain(err))
}
