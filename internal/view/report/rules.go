package report

import (
	"slices"

	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// addRules gives a subject its table of rules, and shows each violation and doubt on its skill and edge.
func (s *subject) addRules(results []verify.RuleResult) {
	s.Rules = results
	byHash := map[string]*skill{}
	for _, listed := range s.Skills {
		byHash[listed.ContentHash] = listed
	}
	for _, rule := range results {
		for _, v := range rule.Violations {
			about := byHash[v.Skill]
			about.Faults = append(about.Faults, objection{rule.ID, schemas.Fail, rule.Says, v.Edge})
		}
		for _, v := range rule.Doubts {
			about := byHash[v.Skill]
			about.Faults = append(about.Faults, objection{rule.ID, schemas.Inconclusive, v.Reason, v.Edge})
		}
	}
}

// BreaksRules reports whether one of the subject's rules is broken, which neither its status nor an outcome shows.
func (s *subject) BreaksRules() bool {
	return s.outcome == nil && slices.ContainsFunc(s.Rules, func(r verify.RuleResult) bool { return r.Broken > 0 })
}
