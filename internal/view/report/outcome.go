package report

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// tones are classes of the style sheet, the worst first.
var tones = []string{"bad", "warn", "good"}

// An outcome is a line of the banner, about a suite or an import.
type outcome struct{ Text, Tone, Subject, File string }

// addOutcome rates a suite's tools, and sums up a suite or an import.
func (s *subject) addOutcome(verified *verify.Subject) error {
	ratings := map[string]depth.Status{}
	if s.IsSuite && s.Coverage.Scenarios == nil {
		deep, err := depth.Of(verified)
		if err != nil {
			return err
		}
		for _, tool := range cmp.Or(deep, &depth.Report{}).Tools {
			ratings[tool.Name] = tool.Status
		}
	}
	if o := render.OutcomeOf(verified, ratings); o != nil {
		s.outcome = &outcome{o.Text, tones[slices.Index([]bool{o.IsBad, o.IsDoubtful, true}, true)], s.ID, s.File}
		for _, listed := range s.Skills {
			listed.Rating = ratings[listed.Cell["tool"]]
			listed.PlainReasons = render.PlainReasons(listed.Reasons)
		}
	}
	return nil
}

// banner returns the outcome that takes the place of the status "verified", if any, and those to list, worst first.
// Good news is no headline for other curricula, and has no place beside another status.
func (v *view) banner() (headline *outcome, outcomes []*outcome) {
	isVerified, hasOthers := v.Status == verify.Verified, false
	for _, s := range v.Subjects {
		if s.outcome == nil {
			hasOthers = hasOthers || s.Kind == schemas.KindCurriculum
		} else if isVerified || s.outcome.Tone != "good" {
			outcomes = append(outcomes, s.outcome)
		}
	}
	slices.SortStableFunc(outcomes, func(a, b *outcome) int {
		return slices.Index(tones, a.Tone) - slices.Index(tones, b.Tone)
	})
	switch {
	case !isVerified || outcomes == nil || hasOthers && outcomes[0].Tone != "bad":
		return nil, outcomes
	case len(v.Subjects) == 1:
		return outcomes[0], nil
	}
	return outcomes[0], outcomes
}
