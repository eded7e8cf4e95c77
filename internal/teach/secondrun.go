package teach

import (
	"context"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/schemas"
)

// A secondRun makes an attempt's calls again, so that a replay knows what varies in their results.
// It is nil for an attempt that has none.
type secondRun struct {
	spare      *mcp.Spare
	body       *body.Description
	fixedClock bool
}

// prepareSecondRun starts the second session beside the first, since starting a server is most of an attempt's time.
func (t *Teacher) prepareSecondRun(ctx context.Context, cell schemas.Cell, d *body.Description) *secondRun {
	server, isMCP := t.server.(*mcp.Body)
	if !isMCP || d.KnownState == nil || t.profileOf(cell) == schemas.ProfileFull {
		return nil
	}
	return &secondRun{server.Spare(ctx), d, t.env.Clock.IsFixed()}
}

func (s *secondRun) close() {
	if s != nil {
		s.spare.Close()
	}
}

// Two throws of a die often agree, so a tool that speaks of chance is run more often.
const runsOfChance = 4

var namesRandomness = lazy.Regexp(`(?i)random|shuffle|\bdice\b|\bcoin\b`)

func (s *secondRun) run(ctx context.Context, edges []schemas.Edge, rules *redact.Rules) (*schemas.SecondRun, error) {
	if s == nil {
		return nil, nil
	}
	var calls []compare.Call
	runs := 1
	for n, e := range edges {
		var call compare.Call
		switch observation, _ := jsondoc.Parse(e.Observation); e.Kind { // it has been parsed, as have the arguments
		case trace.ToolCall:
			call = compare.Call{Edge: n, Tool: e.ToolCall.Name, Outcome: e.Outcome, Result: observation}
			if s.body.Contract.Servers != nil {
				call.Tool = e.ToolCall.Server + "/" + call.Tool
			}
			call.Arguments, _ = jsondoc.Parse(e.ToolCall.Arguments)
		case trace.MCPRead:
			read, _ := trace.ReadIn(observation)
			call = compare.OfRead(n, read)
		default:
			continue
		}
		if rules != nil { // a replay compares with what the skill holds
			redacted, _ := rules.JSON(call.Result)
			call.Result, _ = jsondoc.Parse(redacted)
		}
		if call.At, _ = time.Parse(time.RFC3339, e.TS); s.fixedClock {
			call.At = time.Now()
		}
		calls = append(calls, call)
		if slices.ContainsFunc(s.body.Tools, func(tool body.Tool) bool {
			return tool.Name == call.Tool && namesRandomness().MatchString(tool.Name+" "+tool.Description)
		}) {
			runs = runsOfChance
		}
	}
	if len(calls) == 0 {
		return nil, nil
	}
	return compare.Learn(ctx, s.spare.Open, calls, runs)
}
