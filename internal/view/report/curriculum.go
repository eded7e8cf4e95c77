package report

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A run is what a curriculum records of its own making.
type run struct {
	schemas.BudgetConsumed
	IsEstimate bool `json:"is_estimate,omitempty"`
}

// describe adds what a curriculum or charter has: the charter, its grid, the run and any dissent.
func (s *subject) describe(verified *verify.Subject) error {
	document, err := verified.Document.Load()
	if err != nil {
		return err
	}
	c := verified.Document.Charter
	s.Charter = string(c.Source.Compact())
	if s.Grid, err = newGridView(c.Grid, verified.Coverage, s.Skills); err != nil || s.Kind != schemas.KindCurriculum {
		return err
	}
	for _, search := range document.Get("counterexample_searches").Items() {
		s.Strategies = append(s.Strategies, scrub.Message(search.Get("strategy").Text()))
	}
	slices.Sort(s.Strategies)
	s.Strategies = slices.Compact(s.Strategies)
	s.addDissent(document.Get("invariant_claims"))
	named := schemas.Curriculum{CurriculumID: document.Get("curriculum_id").Text()}
	s.Run = &run{IsEstimate: named.HasEstimatedCost()}
	return jsondoc.Decode(document.Get("budget_consumed"), &s.Run.BudgetConsumed)
}

// addDissent gives each skill the counter-examples of the claims on which the advocate dissents.
func (s *subject) addDissent(claims jsondoc.Value) {
	examples := map[string][]string{}
	for _, claim := range claims.Items() {
		dissents := claim.Get("critic_dissent").IsTrue() ||
			claim.Get("panel_verdict", "advocate").Is(string(schemas.OpinionDissent))
		if example := claim.Get("counter_example"); dissents && example.Exists() {
			redacted, _ := redact.JSON(example) // it may quote a trace that is withheld
			hash := claim.Get("skill_content_hash").Text()
			examples[hash] = append(examples[hash], string(redacted))
		}
	}
	for _, shown := range s.Skills {
		shown.Dissent = slices.Compact(examples[shown.ContentHash])
	}
}

// IsFalsified reports whether the subject's claim has a counterexample. A suite or an import makes no claim.
func (s *subject) IsFalsified() bool {
	return s.Grid != nil && s.Coverage.Disposition == schemas.Falsified && !s.IsSuite &&
		(s.Coverage.Trials == nil || s.Coverage.Trials.Imported == nil)
}
