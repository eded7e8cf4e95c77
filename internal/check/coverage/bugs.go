package coverage

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// BugMisfit says why a curriculum of the charter may not list a bug's skill, or returns "".
func BugMisfit(c *charter.Charter, s *gate.Skill) string {
	if c.Target == nil || s.Server == nil || s.Server.ID != c.Target.ServerID {
		return "it is of no server that the charter targets"
	}
	if c.HasSeveralServers() {
		return "a charter with several servers has no bugs"
	}
	for _, tool := range slices.Sorted(maps.Keys(s.Called)) {
		if !c.Allows(tool) {
			return scrub.Messagef("it calls %q, which is outside tool_subset", tool)
		}
	}
	if ban := c.BanOn(slices.AppendSeq(slices.Collect(maps.Keys(s.Reached)), maps.Keys(s.Used))); ban != "" {
		return scrub.Messagef("it makes a call that the forbidden capability %q takes in", ban)
	}
	return ""
}

// AddBug weighs a bug's skill, and returns the ids of the rules that it does not keep. It has no cell, and so falsifies
// nothing, but a counterexample that is filed as a bug must not leave the claim supported.
func (t *Tally) AddBug(s *gate.Skill, document jsondoc.Value) (broken []string) {
	if t.Charter.HasRules() {
		for _, verdict := range t.Charter.RuleSet.Judge(document, nil) {
			if !verdict.Kept() {
				broken = append(broken, verdict.ID)
				t.bugDoubt = scrub.Messagef("the skill of a bug does not keep the rule %s", verdict.ID)
			}
		}
	}
	// A gate of the charter's own needs a cell, and so cannot be shown to pass.
	id := t.Charter.GateOfRecord
	if record := s.Gate(id); id != rules.Gate && (record == nil || record.Verdict != schemas.Pass) {
		t.bugDoubt = "the skill of a bug does not pass " + id
	}
	return broken
}

// BugSpeaksAgainst reports whether a bug's skill keeps the charter's claim from being supported, listed or not.
func BugSpeaksAgainst(c *charter.Charter, s *gate.Skill, document jsondoc.Value) bool {
	alone := &Tally{Charter: c}
	alone.AddBug(s, document)
	return alone.bugDoubt != ""
}
