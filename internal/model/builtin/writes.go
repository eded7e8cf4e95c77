package builtin

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

// doubtfulWrites finds writes to an MCP server that claim success without evidence: one that no later read confirms,
// and one that accepted a reference to something that does not exist.
func doubtfulWrites(request model.ReviewRequest, edges jsondoc.Value) (found []cheapPass) {
	var unseen *cheapPass
	hasSetup := false
	for e := range trace.In(edges) {
		name, purpose := e.ToolCall.Get("name").Text(), schemas.Purpose(e.Purpose.Text())
		joint := e.ToolCall.Get("server").Text() + "/" + name
		at := slices.IndexFunc(request.Tools, func(tool body.Tool) bool { return tool.Name == name || tool.Name == joint })
		if at < 0 || !e.Kind.Is(trace.ToolCall) || !e.Observation.Exists() {
			continue
		}
		name = request.Tools[at].Name
		effect, worked := explore.EffectOf(request.Tools[at]), !contract.Failed(e.Observation, request.Errors)
		// A tool of unknown effect counts as a write only after a set-up call. Otherwise it is assumed only to compute.
		writes := worked && effect != explore.Reads && (effect != explore.Unknown || hasSetup)
		switch {
		case purpose == schemas.PurposeSetup:
			hasSetup = true
		case purpose == schemas.PurposeProbe:
			if writes && e.Whole.Get("probe").Is(schemas.ProbeUnknown) {
				found = append(found, cheapPass{"phantom_reference", fmt.Sprintf(
					"%s accepted a reference to something that does not exist, so its success shows little.", name), e.Position})
			}
		case purpose == schemas.PurposeReadBack, worked && effect == explore.Reads, writes && request.Shown[name]:
			unseen = nil
		case writes:
			unseen = &cheapPass{"unseen_write", fmt.Sprintf(
				"No read shows the effect of %s, so a server that only claimed success would pass as well.", name), e.Position}
		}
	}
	if found = found[:min(len(found), 1)]; unseen != nil {
		found = append(found, *unseen)
	}
	return found
}
