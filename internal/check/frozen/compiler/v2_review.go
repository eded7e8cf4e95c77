package compiler

import (
	"cmp"
	"errors"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A Review is what only a skill's curriculum knows of it, and its SKILL.md shows.
// It travels beside the skill, so that the file still follows from its own directory.
type Review struct {
	Skill string `json:"review_of"`
	// GoalMet is set if the skill is the run of a scenario, and passed its checks.
	GoalMet bool        `json:"goal_met,omitempty"`
	Dissent []Objection `json:"dissent,omitempty"`
}

// An Objection is one serious finding of the advocate's.
type Objection struct {
	Severity string `json:"severity,omitempty"`
	Summary  string `json:"summary"`
}

// IsEmpty reports whether the review says nothing, and so needs no file.
func (r Review) IsEmpty() bool { return !r.GoalMet && len(r.Dissent) == 0 }

// Document returns the review as JSON.
func (r Review) Document() jsondoc.Value {
	v, _ := jsondoc.From(r) // strings and booleans always encode
	return v
}

// ReadReview decodes the review of the skill with the given hash.
func ReadReview(document jsondoc.Value, skillHash string) (r Review, err error) {
	if err := jsondoc.Decode(document, &r); err != nil {
		return Review{}, err
	}
	if r.Skill != skillHash {
		return Review{}, errors.New("it is not a review of this skill")
	}
	return r, nil
}

// SeriousDissent returns, by skill hash, the objections in a curriculum that are rated high or critical.
// A dissent that nobody rated counts as serious.
func SeriousDissent(curriculum jsondoc.Value) map[string][]Objection {
	dissent, seen := map[string][]Objection{}, map[[2]string]bool{}
	for _, claim := range curriculum.Get("invariant_claims").Items() {
		if !claim.Get("critic_dissent").IsTrue() && !claim.Get("panel_verdict", "advocate").Is("dissent") {
			continue
		}
		skill, example := claim.Get("skill_content_hash").Text(), claim.Get("counter_example")
		add := func(finding jsondoc.Value) {
			severity, summary := finding.Get("severity").Text(), finding.Get("summary").Text()
			if summary == "" && finding.Exists() {
				summary = string(finding.Canonical())
			}
			summary = strings.ToValidUTF8(summary, "\ufffd") // a lone surrogate would not survive the review's file
			if key := [2]string{skill, summary}; severity != "low" && severity != "medium" && !seen[key] {
				seen[key] = true
				dissent[skill] = append(dissent[skill],
					Objection{strings.ToValidUTF8(severity, ""), cmp.Or(summary, "No reason is on record.")})
			}
		}
		for _, finding := range example.Get("findings").Items() {
			add(finding)
		}
		if example.Get("findings").Len() == 0 {
			add(example)
		}
	}
	return dissent
}
