package teach

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/mcp/rerun"
	"github.com/supervisor/supervisor/schemas"
)

// A secondRun makes an attempt's calls again, so that a replay knows what varies in their results.
// It is nil for an attempt that has none.
type secondRun struct {
	teacher *Teacher
	tools   []body.Tool
	profile schemas.Profile
	// spare delivers a session that was started early, or nil if that failed.
	spare chan body.Session
}

// prepareSecondRun starts the second session beside the first, since starting a server is most of an attempt's time.
func (t *Teacher) prepareSecondRun(ctx context.Context, cell schemas.Cell, d *body.Description) *secondRun {
	if t.knownState(d) == nil || t.profileOf(cell) == schemas.ProfileFull {
		return nil
	}
	s := &secondRun{teacher: t, tools: d.Tools, profile: t.profileOf(cell)}
	if server, ok := t.server.(interface{ TakesTurns() bool }); ok && !server.TakesTurns() {
		spare := make(chan body.Session, 1)
		s.spare = spare
		go func() {
			session, _ := t.server.Open(ctx) // open tries again
			spare <- session
		}()
	}
	return s
}

func (s *secondRun) takeSpare() (session body.Session) {
	if s != nil && s.spare != nil {
		session, s.spare = <-s.spare, nil
	}
	return session
}

func (s *secondRun) open(ctx context.Context) (body.Session, error) {
	if session := s.takeSpare(); session != nil {
		return session, nil
	}
	return s.teacher.server.Open(ctx)
}

func (s *secondRun) close() {
	if session := s.takeSpare(); session != nil {
		_ = session.Close()
	}
}

// Two throws of a die often agree, so a tool that speaks of chance is run more often.
const runsOfChance = 4

var ofChance = regexp.MustCompile(`(?i)random|shuffle|\bdice\b|\bcoin\b`)

func (s *secondRun) run(ctx context.Context, edges []schemas.Edge) (*schemas.SecondRun, error) {
	if s == nil {
		return nil, nil
	}
	var calls []rerun.Call
	runs := 1
	for n, e := range edges {
		if e.Kind != trace.ToolCall {
			continue
		}
		// The recorder has parsed both.
		call := rerun.Call{Edge: n, Tool: e.ToolCall.Name, Outcome: e.Outcome}
		call.Arguments, _ = jsondoc.Parse(e.ToolCall.Arguments)
		call.Result, _ = jsondoc.Parse(e.Observation)
		if s.profile != schemas.ProfileNone {
			call.Result = rerun.Redacted(call.Result)
		}
		if !s.teacher.env.Clock.IsFixed() {
			call.At, _ = time.Parse(time.RFC3339, e.TS)
		}
		calls = append(calls, call)
		if slices.ContainsFunc(s.tools, func(tool body.Tool) bool {
			return tool.Name == call.Tool && ofChance.MatchString(tool.Name+" "+tool.Description)
		}) {
			runs = runsOfChance
		}
	}
	if len(calls) == 0 {
		return nil, nil
	}
	return rerun.Learn(ctx, s.open, calls, runs)
}
