package mcp

import (
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/schemas"
)

// This file decides what may be called on a server, for every lead and every replay.

// KnownState says how each session is made to start from the same state. It is nil if nothing ensures that.
// It is the user's word until [Server.ConfirmState] has put it to the test.
func (s *Server) KnownState() *schemas.KnownState {
	switch {
	case s.fixture != nil:
		return &schemas.KnownState{By: "fixture", FixtureHash: s.fixture.hash}
	case s.config.Scratch:
		return &schemas.KnownState{By: "scratch"}
	case s.reset != nil:
		return &schemas.KnownState{By: "reset"}
	}
	return nil
}

// Withholding says why a tool, as the live server lists it, is not called unless the user names it.
// It is "" if the tool may be called.
func (s *Server) Withholding(name string, tool contract.Tool) body.Withholding {
	switch {
	case slices.Contains(s.config.NamedTools, name):
	case tool.ReachesOutside():
		return body.ReachesOutside
	case s.KnownState() == nil && !tool.ReadOnly():
		return body.MayChangeData
	}
	return ""
}

// ConfirmState fails if a new session still shows what the last one made with the request's tools. It only adds
// things under names of its own, so nothing is destroyed in finding out.
func (s *Server) ConfirmState(ctx context.Context, request explore.Request) error {
	if request.KnownState = s.KnownState(); request.KnownState == nil {
		return nil
	}
	if s.members != nil {
		return s.confirmMembers(ctx, request)
	}
	open := func(ctx context.Context) (body.Session, error) { return s.Connect(ctx) }
	left, err := explore.FindLeftover(ctx, open, request)
	if left == nil {
		return err
	}
	remedy := fmt.Sprintf("point its storage at %s, as in %s, or give a --reset COMMAND",
		body.ScratchDir, s.setting("NAME", body.ScratchDir+"/data"))
	if s.reset != nil {
		remedy = "give a --reset COMMAND that empties it"
	}
	return s.errorf("keeps its data in spite of --%s, since in a new session %s still shows the test record tagged %s; "+
		"%s. What this test made is still in the server's real data: delete the records with that tag",
		request.KnownState.By, left.ShownBy, left.Tag, remedy)
}
