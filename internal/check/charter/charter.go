// Package charter checks what a charter's schema cannot, and builds its grid.
package charter

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/schemas"
)

// A Charter is a charter that has been found sound.
type Charter struct {
	schemas.Charter
	Source jsondoc.Value
	Ref    string // the hash of Source
	Grid   *grid.Grid
	// Origin is unset for the charter of a curriculum.
	Origin Origin
	// GateOfRecord is the gate that decides the invariant.
	GateOfRecord string
	// Target is nil unless the charter teaches an MCP server. For several it is their joint contract's, and has no pins.
	Target  *schemas.MCPTarget
	Servers contract.Servers
	// ErrorPattern is nil unless there is one server, and it has one.
	ErrorPattern *regexp.Regexp

	toolSubset gate.Set
	// Scripts has an entry for each of Scenarios.
	Scripts    []*scenario.Scenario
	scriptByID map[string]*scenario.Scenario
	// OwnGates has an entry for each of Gates, and Witnesses one for each dimension that has its own.
	OwnGates  []*expr.Expression
	Witnesses map[string]*expr.Expression
	// RuleSet is nil unless the charter has Rules.
	RuleSet *rules.Set
}

// An Origin is where a charter was read, for mistakes that show only once its tools are known.
type Origin struct {
	file     string
	document docfile.Document
}

// Findings returns an empty list, whose findings will have the charter's file and lines.
func (o Origin) Findings() *finding.List { return &finding.List{File: o.file, Document: o.document} }

// Load checks a charter that stands on its own. The error is a *finding.Error.
func Load(file string, doc docfile.Document) (*Charter, error) {
	findings := &finding.List{File: file, Document: doc}
	return Check(doc.Value, findings), findings.Err()
}

// Check is [Load] for a caller that keeps its own findings. It returns nil if there were any.
func Check(source jsondoc.Value, findings *finding.List) *Charter {
	c := &Charter{Source: source, Origin: Origin{findings.File, findings.Document}}
	if !finding.Conform(findings, shape.Charter, source, &c.Charter) || !c.check("", findings, true) {
		return nil
	}
	return c
}

// InCurriculum checks the charter of a curriculum that fits its schema. It returns nil if there are findings.
// Unlike [Check], it accepts an exclusion that matches no cell: that is a typing error, but overstates nothing.
func InCurriculum(curriculum jsondoc.Value, findings *finding.List) *Charter {
	c := &Charter{Source: curriculum.Get("charter")}
	if err := jsondoc.Decode(c.Source, &c.Charter); err != nil {
		findings.Addf(finding.Schema, "/charter", "%v", err)
		return nil
	}
	if !c.check("/charter", findings, false) {
		return nil
	}
	return c
}

func (c *Charter) check(at string, findings *finding.List, strictExclusions bool) bool {
	if limits.Reached() {
		findings.Addf(finding.Limit, at, "%v", limits.ErrReached)
		return false
	}
	c.Ref = c.Source.ContentHash().String()
	c.GateOfRecord = "gate." + c.InvariantRef.InvariantID
	gateAt := at + "/invariant_ref/invariant_id"
	if c.Source.Get("invariant_ref", "proof_gate").Exists() {
		c.GateOfRecord, gateAt = c.InvariantRef.ProofGate, at+"/invariant_ref/proof_gate"
	}
	sound := c.compileExpressions(at, findings)
	sound = CheckGate(c.GateOfRecord, c.GateIDs(), gateAt, findings) && sound
	sound = c.checkRepair(at, findings) && sound

	if len(c.Ladder) > 0 && c.Faculty.Lead != "" {
		findings.Addf(finding.Schema, at+"/ladder", "the ladder and faculty.lead both name the lead; keep one")
		sound = false
	}
	gates := gate.General
	if len(c.MCPTargets) > 0 {
		sound, gates = c.readTargets(at, findings) && sound, gate.All
	}
	if c.Rubric.MinPassingGates > len(gates) {
		findings.Addf(finding.Rubric, at+"/rubric/min_passing_gates",
			"min_passing_gates is %d, but only %d gates apply to this charter", c.Rubric.MinPassingGates, len(gates))
		sound = false
	}
	if c.HasRules() {
		c.RuleSet = rules.Compile(c.Rules, c.Servers, at+"/rules", findings)
		sound = sound && c.RuleSet != nil
	}
	sound = c.compileScenarios(at, findings) && sound
	return CheckDimensions(c.ManifestationSpace, at+"/manifestation_space", findings) &&
		c.buildGrid(at, findings, strictExclusions) && c.checkScenarioCells(at, findings) &&
		c.checkImported(at, findings) && c.checkTrials(at, findings) && sound
}

func (c *Charter) checkRepair(at string, findings *finding.List) bool {
	if c.Repair == nil {
		return true
	}
	named := gate.Set{}
	for n, hash := range c.Repair.Counterexamples {
		if named[hash] {
			findings.Addf(finding.Repeat, fmt.Sprintf("%s/repair/counterexamples/%d", at, n),
				"the counterexample %s is repeated", hash)
		}
		named[hash] = true
	}
	return len(named) == len(c.Repair.Counterexamples)
}

// CheckGate reports whether a gate is among the known ones.
func CheckGate(id string, known []string, pointer string, findings *finding.List) bool {
	if slices.Contains(known, id) {
		return true
	}
	hint := cmp.Or(spelling.Hint(id, known), "; proof_gate must be one of "+strings.Join(known, ", "))
	findings.Addf(finding.UnknownGate, pointer, "unknown gate %q%s", id, hint)
	return false
}

// CheckDimensions reports whether all dimensions, and the values of each, are distinct. A repeat would count one
// skill for several cells.
func CheckDimensions(dimensions []schemas.Dimension, pointer string, findings *finding.List) bool {
	sound, names := true, gate.Set{}
	for d, dimension := range dimensions {
		if names[dimension.Dimension] {
			findings.Addf(finding.Repeat, fmt.Sprintf("%s/%d/dimension", pointer, d),
				"the dimension %q is repeated", dimension.Dimension)
			sound = false
		}
		names[dimension.Dimension] = true
		values := make(gate.Set, len(dimension.Values))
		for v, value := range dimension.Values {
			if values[value] {
				findings.Addf(finding.Repeat, fmt.Sprintf("%s/%d/values/%d", pointer, d, v),
					"the value %q is repeated in the dimension %q", value, dimension.Dimension)
				sound = false
			}
			values[value] = true
		}
	}
	return sound
}

func (c *Charter) buildGrid(at string, findings *finding.List, strictExclusions bool) bool {
	axes := make([]grid.Axis, len(c.ManifestationSpace))
	for n, dimension := range c.ManifestationSpace {
		axes[n] = grid.Axis{Name: dimension.Dimension, Values: dimension.Values}
	}
	var err error
	if c.Grid, err = grid.New(axes); err != nil {
		findings.Addf(finding.Limit, at+"/manifestation_space", "%v", err)
		return false
	}
	if size, _ := c.Grid.JSONSize(); size > limits.DocumentBytes { // a curriculum and a report name every cell
		findings.Addf(finding.Limit, at+"/manifestation_space",
			"the grid's cells, written out, are over the limit of 512 MiB; use fewer cells or shorter names")
		return false
	}
	sound := true
	for n, partial := range c.ManifestationExcludes {
		pointer := fmt.Sprintf("%s/manifestation_excludes/%d", at, n)
		if err := c.Grid.Exclude(partial); errors.Is(err, grid.ErrTooManyExclusions) {
			findings.Addf(finding.Limit, pointer, "%v", err)
			return false
		} else if err != nil && strictExclusions {
			findings.Addf(finding.Exclusion, pointer, "this exclusion matches no cell: %v", err)
			sound = false
		}
	}
	if c.Grid.Total() == 0 {
		findings.Addf(finding.Exclusion, at+"/manifestation_excludes", "the exclusions leave no cell in the grid")
		return false
	}
	return sound
}

// Allows reports whether the charter lets a skill call a tool of its MCP target.
func (c *Charter) Allows(tool string) bool {
	return len(c.toolSubset) == 0 || c.toolSubset[tool]
}

// ListsToolsOnce reports whether the curriculum holds the server's tools, and a skill only those that it calls.
func (c *Charter) ListsToolsOnce() bool {
	return c.Target != nil && c.Target.ToolList == schemas.ToolListOnce
}

// HasGate reports whether a claim or score may be about a gate.
func (c *Charter) HasGate(id string) bool { return slices.Contains(c.GateIDs(), id) }
