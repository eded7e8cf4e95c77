package coverage

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// findFlaws judges a covering skill by what its calls show, where [Place] took their labels at their word.
func (p *Placement) findFlaws(c *charter.Charter, lead *gate.Skill, document jsondoc.Value) {
	cell := c.Grid.Cell(p.Cell)
	_, bodyIsAxis := cell[DimensionBody]
	flawIf := func(applies bool, text string) {
		if applies && text != "" {
			p.Flaws = append(p.Flaws, text)
		}
	}
	flawIf(true, p.Skill.Unhashed)
	flawIf(true, p.Skill.Mislabelled)
	flawIf(p.Skill.Mislabelled == "" && (bodyIsAxis || c.Body != "" && c.Target == nil), lead.OtherBody)
	// A charter's expressions pick out calls by their kind too.
	flawIf(p.Skill.Mislabelled == "" && (cell[DimensionMutation] == Pure || c.HasExpressions()), lead.OddWrite)
	if c.Target != nil && len(c.Target.ToolSubset) > 0 && lead.Uncontracted != "" {
		p.flawf("%s, so it is outside tool_subset", lead.Uncontracted)
	}
	if p.Skill.Drift != "" && p.Passes(gate.ToolIdempotence) {
		p.flawf("idempotent_tools leaves out a tool that the contract marks as idempotent: %s", p.Skill.Drift)
	}
	banned := c.Rubric.ForbiddenCapabilities
	if n := slices.IndexFunc(banned, func(name string) bool { return lead.Reached[name] }); n >= 0 {
		p.flawf("it makes a call that the forbidden capability %q takes in", banned[n])
	}
	if n := slices.IndexFunc(p.Skill.Answered, hasErrorFlag); n >= 0 && p.needsFlaggedCalls(c, lead, document) {
		p.flawf("edge %d counts as a success, though its isError is neither absent, null nor false", p.Skill.Answered[n].Edge)
	}
}

func (p *Placement) flawf(format string, args ...any) {
	p.Flaws = append(p.Flaws, scrub.Messagef(format, args...))
}

func hasErrorFlag(call gate.Call) bool { return call.HasErrorFlag }

// needsFlaggedCalls reports whether the skill might not cover its cell if its flagged calls were errors.
func (p *Placement) needsFlaggedCalls(c *charter.Charter, lead *gate.Skill, document jsondoc.Value) bool {
	if c.HasExpressions() || c.HasScenarios() { // these read the stated outcomes
		return true
	}
	without := *lead
	without.Answered = slices.DeleteFunc(slices.Clone(lead.Answered), hasErrorFlag)
	again := &Placement{Cell: p.Cell, Skill: &without}
	again.checkWork(c, readWork(c, &without, document), nil)
	return !again.Covers()
}
