package teach

import (
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// isRecordedUse reports whether a skill holds a host's own calls, which were made with no charter or cell in mind.
func (c *Collector) isRecordedUse(skill jsondoc.Value) bool {
	return c.Charter.Target != nil && skill.Get("evidence", "proxy").Exists()
}

// misfit says why a recorded skill is not about what the charter is about, or returns "". A recording spans versions
// of a server and all its tools, so such a skill is no reason to refuse the rest. An unverifiable one is.
func (c *Collector) misfit(skill jsondoc.Value) (why string) {
	if !c.isRecordedUse(skill) {
		return ""
	}
	if c.picksTool() && len(c.toolCells(skill)) == 0 {
		why = "it calls no tool that has a cell"
	}
	target := c.Charter.Target
	for _, pin := range [][2]string{
		{"server_fingerprint", target.ServerFingerprint}, {"server_version", target.ServerVersion},
		{"server_id", target.ServerID},
	} {
		if found := skill.Get("evidence", "mcp", pin[0]).Text(); pin[1] != "" && found != pin[1] {
			why = fmt.Sprintf("it has the %s %q, and the charter pins %q", pin[0], found, pin[1])
		}
	}
	if why != "" && verify.Bytes("", skill.Raw()).Status == verify.Unverifiable {
		return ""
	}
	return why
}

// picksTool reports whether the grid has a tool dimension that the user's labels leave open.
func (c *Collector) picksTool() bool {
	return c.Labels[coverage.DimensionTool] == "" && slices.ContainsFunc(c.Charter.ManifestationSpace,
		func(d schemas.Dimension) bool { return d.Dimension == coverage.DimensionTool })
}

// toolCells returns the labels with each tool of the grid that a skill calls, starting with its last call.
func (c *Collector) toolCells(skill jsondoc.Value) (cells []schemas.Cell) {
	for e := range trace.Of(skill) {
		cell := schemas.Cell{coverage.DimensionTool: e.ToolCall.Get("name").Text()}
		inGrid := slices.ContainsFunc(c.Charter.ManifestationSpace, func(d schemas.Dimension) bool {
			return d.Dimension == coverage.DimensionTool && slices.Contains(d.Values, cell[d.Dimension])
		})
		same := func(other schemas.Cell) bool { return maps.Equal(cell, other) }
		if inGrid && !slices.ContainsFunc(c.Charter.ManifestationExcludes, same) {
			maps.Copy(cell, c.Labels)
			cells = slices.Insert(slices.DeleteFunc(cells, same), 0, cell)
		}
	}
	return cells
}

// inferCell finds a bare skill's cell. A recorded one may fit that of each tool it calls. It then goes to one that it
// is the first to cover, or else to one that it covers, or else to that of its last call.
func (c *Collector) inferCell(skill jsondoc.Value) (best schemas.Cell, err error) {
	candidates := c.toolCells(skill)
	if !c.isRecordedUse(skill) || !c.picksTool() || len(candidates) == 0 {
		return coverage.InferCell(c.Charter, skill, c.Labels)
	}
	gates, covers := gate.Examine(skill), false
	for _, labels := range candidates {
		var cell schemas.Cell
		var at int
		if cell, err = coverage.InferCell(c.Charter, skill, labels); err == nil {
			at, err = c.Charter.Grid.Find(cell)
		}
		if err != nil {
			continue
		}
		switch fits := coverage.Place(c.Charter, at, gates, skill).Covers(); {
		case fits && !c.curriculum.IsCovered(at):
			return cell, nil
		case best == nil, fits && !covers:
			best, covers = cell, fits
		}
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}
