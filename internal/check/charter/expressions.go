package charter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/schemas"
)

func (c *Charter) compileExpressions(at string, findings *finding.List) bool {
	sound, dimensions := true, gate.Set{}
	for _, dimension := range c.ManifestationSpace {
		dimensions[dimension.Dimension] = true
	}
	compile := func(source, pointer string) *expr.Expression {
		compiled, err := expr.Compile(source, func(name string) bool { return dimensions[name] })
		if err != nil {
			findings.Addf(finding.Expression, pointer, "the expression does not compile: %v", err)
			sound = false
		}
		return compiled
	}
	// A name that differs only by case or by its prefix would still be read as the built-in gate.
	names := gate.NewSet(gate.All)
	names[scenario.Gate], names[rules.Gate] = c.HasScenarios(), c.HasRules()
	for n, own := range c.Gates {
		pointer, name := fmt.Sprintf("%s/gates/%d", at, n), "gate."+strings.TrimPrefix(strings.ToLower(own.ID), "gate.")
		if names[name] {
			findings.Addf(finding.Repeat, pointer+"/id",
				"the gate %q would shadow %s, which is built in or already defined", own.ID, name)
			sound = false
		}
		names[name] = true
		c.OwnGates = append(c.OwnGates, compile(own.Expr, pointer+"/expr"))
	}
	c.Witnesses = map[string]*expr.Expression{}
	for n, dimension := range c.ManifestationSpace {
		if dimension.Witness == "" {
			continue
		}
		pointer := fmt.Sprintf("%s/manifestation_space/%d/witness", at, n)
		if len(c.Witnesses) == limits.Witnesses {
			findings.Addf(finding.Limit, pointer, "the charter is over the limit of %d witnesses", limits.Witnesses)
			return false
		}
		c.Witnesses[dimension.Dimension] = compile(dimension.Witness, pointer)
	}
	return sound
}

// HasExpressions reports whether the charter has gates or witnesses of its own.
func (c *Charter) HasExpressions() bool { return len(c.OwnGates)+len(c.Witnesses) > 0 }

// HasRules reports whether the charter has rules, and so [rules.Gate].
func (c *Charter) HasRules() bool { return len(c.Rules) > 0 }

// ReadsSkills reports whether placing a skill in a cell needs its whole document, and not only its verdicts and facts.
func (c *Charter) ReadsSkills() bool {
	return c.Trials > 0 || c.HasExpressions() || c.HasRules() || c.HasScenarios() || c.Repair != nil ||
		c.Target != nil || c.Rubric.MinSkillNovelty > 0
}

// OwnGate returns the position of one of the charter's own gates, or -1.
func (c *Charter) OwnGate(id string) int {
	return slices.IndexFunc(c.Gates, func(own schemas.OwnGate) bool { return own.ID == id })
}

// GatePointer returns where a curriculum holds one of the charter's own gates, or "" for any other gate.
func (c *Charter) GatePointer(id string) string {
	if n := c.OwnGate(id); n >= 0 {
		return fmt.Sprintf("/charter/gates/%d", n)
	}
	if id == scenario.Gate && c.HasScenarios() {
		return "/charter/scenarios"
	}
	if id == rules.Gate && c.HasRules() {
		return "/charter/rules"
	}
	return ""
}

// GateIDs lists the built-in gates, and then the charter's own.
func (c *Charter) GateIDs() []string {
	ids := slices.Clone(gate.All)
	for _, own := range c.Gates {
		ids = append(ids, own.ID)
	}
	if c.HasScenarios() {
		ids = append(ids, scenario.Gate)
	}
	if c.HasRules() {
		ids = append(ids, rules.Gate)
	}
	return ids
}
