package coverage

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// UsualErrors tells errors under a charter that has no error_pattern. Stored counts rest on it, so it is the frozen
// pattern, and does not follow that of a starter charter.
var UsualErrors = lazy.Regexp(result.UsualPattern)

// checkConduct applies the rules that edition 2 added. They judge a skill by what its calls show, where edition 1 took
// their labels at their word.
func (p *Placement) checkConduct(c *charter.Charter, lead *gate.Skill) {
	cell := c.Grid.Cell(p.Cell)
	_, bodyIsAxis := cell[DimensionBody]
	objectIf := func(applies bool, text string) {
		if applies && text != "" {
			p.Reasons = append(p.Reasons, text)
		}
	}
	objectIf(true, p.Skill.Unhashed)
	objectIf(true, p.Skill.Mislabelled)
	objectIf(p.Skill.Mislabelled == "" && (bodyIsAxis || c.Body != "" && c.Target == nil), lead.OtherBody)
	// A charter's expressions pick out calls by their kind too.
	objectIf(p.Skill.Mislabelled == "" && (cell[DimensionMutation] == Pure || c.HasExpressions()), lead.OddWrite)
	if c.Target != nil && len(c.Target.ToolSubset) > 0 && lead.Uncontracted != "" {
		p.objectf("%s, so it is outside tool_subset", lead.Uncontracted)
	}
	// Results that vary are no fault of the server's, but cannot show that they do not.
	if p.Skill.Drift != "" && c.GateOfRecord == gate.ToolIdempotence {
		p.objectf("the charter is about equal results, and %s", p.Skill.Drift)
	}
	if ban := c.BanOn(slices.AppendSeq(slices.Collect(maps.Keys(lead.Reached)), maps.Keys(lead.Used))); ban != "" {
		p.objectf("it makes a call that the forbidden capability %q takes in", ban)
	}
}

// checkAnswers objects to a skill that covers its cell only by calls whose outcome is ok, and whose result is an error.
func (p *Placement) checkAnswers(c *charter.Charter, w *work, document jsondoc.Value, subject *expr.Subject) {
	// leansOn reports whether some of the calls are failures, and the cell is not covered without them.
	rest := *w.Skill
	leansOn := func(isFailure func(gate.Call) bool) bool {
		before := len(rest.Answered)
		if rest.Answered = slices.DeleteFunc(slices.Clone(rest.Answered), isFailure); len(rest.Answered) == before {
			return false
		}
		again := &Placement{Cell: p.Cell, Skill: &rest}
		again.checkWork(c, readWork(c, &rest, document), subject)
		return !again.Covers()
	}
	hasErrorFlag := func(call gate.Call) bool { return call.HasErrorFlag }
	// Expressions and scenarios read the stated outcomes.
	n := slices.IndexFunc(p.Skill.Answered, hasErrorFlag)
	if n >= 0 && (c.HasExpressions() || c.HasScenarios() || leansOn(hasErrorFlag)) {
		p.objectf("edge %d counts as a success, though its isError is neither absent, null nor false",
			p.Skill.Answered[n].Edge)
		return
	}
	if c.Target == nil || c.ErrorPattern != nil {
		return
	}
	if leansOn(func(call gate.Call) bool {
		return c.Servers.ErrorsOf(call.Tool) == nil && contract.Failed(w.answers[call.Edge], UsualErrors())
	}) {
		p.objectf("it rests on a result that reads as an error; if that is none, give the charter an error_pattern")
	}
}
