package verify

import (
	"fmt"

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
	for _, rule := range t.Charter.Rules {
		results = append(results, RuleResult{ID: rule.ID, Says: scrub.Message(rule.Says), Violations: []Violation{}})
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

// requireRules adds a finding for each rule that is broken or undecided anywhere.
func requireRules(results []RuleResult, findings *finding.List) {
	for n, r := range results {
		if r.Broken+r.Undecided > 0 {
			findings.Addf(finding.PolicyAllPass, fmt.Sprintf("/charter/rules/%d", n),
				"the rule %s is broken in %d and undecided in %d of the %d conversation(s) that it applied to",
				r.ID, r.Broken, r.Undecided, r.Applied)
		}
	}
}
