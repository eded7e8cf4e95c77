package teach

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/schemas"
)

// An epilogue adds to the trace of a session whose work is done.
type epilogue func(context.Context, body.Session, []schemas.Edge) []schemas.Edge

// tourAfter returns what reads the server's resources and prompts after the built-in teacher's calls: all of them in
// one cell, and a few resources in each other that wrote. It is nil where a charter's own expressions would see those
// edges, or nothing could replay them.
func (t *Teacher) tourAfter(a *Attempt, d *body.Description) epilogue {
	if d.KnownState == nil || !builtin.Is(t.leads[a.leadIndex()]) || a.Challenge > 0 || t.Charter.HasExpressions() ||
		t.profileOf(a.Cell) == schemas.ProfileFull {
		return nil
	}
	return func(ctx context.Context, session body.Session, edges []schemas.Edge) []schemas.Edge {
		reader, reads := session.(body.Reader)
		wrote := slices.ContainsFunc(edges, func(e schemas.Edge) bool { return e.Decision == trace.Allow })
		full := t.isFirstToTeach(a.Cell, d)
		if !reads || !full && (!wrote || t.tourBroke.Load()) {
			return edges
		}
		tour := explore.Tour{Session: reader, Edges: edges, Full: full, Keep: func(r trace.Read) {
			edges = append(edges, schemas.Edge{
				TS: t.env.Clock.Stamp(), Kind: trace.MCPRead, Purpose: schemas.PurposeProbe, Observation: r.Observation(),
			})
		}}
		unread, err := tour.Take(ctx)
		if err != nil && ctx.Err() == nil && !t.tourBroke.Swap(true) { // the tools' calls stand
			t.warn("not all resources and prompts are recorded: " + err.Error())
		}
		if full && len(unread) > 0 {
			t.warn(fmt.Sprintf("%d read(s) are over a limit or name a secret, and are not recorded: %s",
				len(unread), strings.Join(unread, "; ")))
		}
		return edges
	}
}

// isFirstToTeach reports whether a cell is the grid's first whose tool can be called.
func (t *Teacher) isFirstToTeach(cell schemas.Cell, d *body.Description) bool {
	for at := range t.Charter.Grid.Cells() {
		first := t.Charter.Grid.Cell(at)
		tool, isNamed := d.Tool(first[coverage.DimensionTool])
		isAllowed := t.Charter.Allows(tool.Name) && tool.Withheld == "" && body.Ban(t.Charter, d, tool) == ""
		if (!isNamed || isAllowed && !t.hasNoWorkingCall(at)) && t.profileOf(first) != schemas.ProfileFull {
			return maps.Equal(first, cell)
		}
	}
	return false
}
