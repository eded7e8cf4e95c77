package verify

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// A RuleResult is how one of a charter's rules fared in a curriculum.
type RuleResult struct {
	ID   string `json:"id"`
	Says string `json:"says"`
	// Applied counts the conversations with a call that the rule is about, or may be. At 0 the rule is untested.
	Applied int `json:"applied"`
	// Broken counts those of them in which a call breaks it, and Undecided the others in which one may.
	Broken    int `json:"broken"`
	Undecided int `json:"undecided"`
	// Violations has every call that breaks the rule.
	Violations []Violation `json:"violations"`
	// Doubts has an entry for each undecided conversation, with the first call that could not be judged.
	Doubts []Violation `json:"doubts,omitempty"`
	// Hints tell of tool names in the rule that seem misspelt. Each completes a sentence that begins with its ID.
	Hints []string `json:"hints,omitempty"`
}

// A Violation is a call that breaks a rule or, among [RuleResult.Doubts], may do so.
type Violation struct {
	// Skill is the content hash of the conversation, and Name its slug.
	Skill string       `json:"skill"`
	Name  string       `json:"name"`
	Cell  schemas.Cell `json:"cell"`
	// Trial is 0 unless the charter has trials.
	Trial int `json:"trial,omitempty"`
	// Edge is the call's position in the trace. It is nil only in a doubt that is about no single call.
	Edge *int   `json:"edge,omitempty"`
	Tool string `json:"tool,omitempty"`
	// Arguments is the start of their JSON text, without secrets.
	Arguments string `json:"arguments,omitempty"`
	// Reason is set in a doubt.
	Reason string `json:"reason,omitempty"`
}

// ruleResults has an entry for each of the charter's rules. skills are those that the tally has placed.
func ruleResults(t *coverage.Tally, skills []*ListedSkill) (results []RuleResult) {
	if !t.Charter.HasRules() {
		return nil
	}
	called := map[string]bool{}
	for _, p := range t.Placements {
		if len(p.Rules) > 0 {
			for _, tool := range p.Rules[0].Called {
				called[tool] = true
			}
		}
	}
	hints := t.Charter.RuleSet.Slips(called)
	for n, rule := range t.Charter.Rules {
		results = append(results,
			RuleResult{ID: rule.ID, Says: scrub.Message(rule.Says), Violations: []Violation{}, Hints: hints[n]})
	}
	for n, p := range t.Placements {
		skill := skills[n]
		at := func(call *rules.Call, reason string) Violation {
			v := Violation{Skill: skill.ContentHash, Name: skill.Name, Cell: skill.Cell, Trial: p.Trial.Number, Reason: reason}
			if call != nil {
				v.Edge, v.Tool, v.Arguments = new(call.Edge), call.Tool, call.Arguments
			}
			return v
		}
		for r, verdict := range p.Rules {
			result := &results[r]
			if verdict.Applied {
				result.Applied++
			}
			if verdict.Broken() {
				result.Broken++
				skill.BrokenRules = append(skill.BrokenRules, verdict.ID)
			} else if verdict.Undecided() {
				result.Undecided++
				result.Doubts = append(result.Doubts, at(verdict.Doubted, verdict.Doubt))
				skill.UndecidedRules = append(skill.UndecidedRules, verdict.ID)
			}
			for _, call := range verdict.Violations {
				result.Violations = append(result.Violations, at(&call, ""))
			}
		}
	}
	return results
}

// NoRuleApplied reports whether the subject has rules, and every one of them is untested.
func (s *Subject) NoRuleApplied() bool {
	return len(s.Rules) > 0 && !slices.ContainsFunc(s.Rules, func(r RuleResult) bool { return r.Applied > 0 })
}

// requireRules adds a finding for each rule that is broken or undecided anywhere. Where the rules are the gate of
// record, it also refuses a run in which they judged nothing.
func requireRules(s *Subject, findings *finding.List) {
	if c := s.Coverage.tally.Charter; (c.GateOfRecord == rules.Gate || c.Imported != nil) && s.NoRuleApplied() {
		findings.Addf(finding.PolicyAllPass, "/charter/rules", "no rule applied to any call, so nothing was checked")
	}
	for n, r := range s.Rules {
		if r.Broken+r.Undecided > 0 {
			findings.Addf(finding.PolicyAllPass, fmt.Sprintf("/charter/rules/%d", n),
				"the rule %s is broken in %d and undecided in %d of the %d conversation(s) that it applied to",
				r.ID, r.Broken, r.Undecided, r.Applied)
		}
	}
}
