package teach

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// Advocate has the advocate look for a cheap pass. A review that fails is inconclusive, and costs the skill nothing.
// The attempt has a review even if there is an error.
func (t *Teacher) Advocate(ctx context.Context, a *Attempt) error {
	skill, advocate := a.parsed.Document, t.staff[RoleAdvocate]
	if t.showsSolution(a) && !builtin.Is(advocate) {
		a.Review = &model.Review{
			Opinion: schemas.OpinionSkipped, Rationale: "the trace is the scenario's solution, which no model is shown",
		}
		return nil
	}
	tools, _ := t.allowedTools(ctx, a.Cell) // a review does not need the body to be here
	difficulty, _ := t.past.Difficulty(a.Cell)
	request := model.ReviewRequest{
		Invariant: t.invariant(), Cell: a.Cell, Tools: tools, Seed: a.Seed,
		Brief:        t.registry().ForReview(t.domainOf(a.Cell), difficulty),
		Profile:      schemas.Profile(skill.Get("proof", "redaction_result", "profile").Text()),
		Capabilities: capabilitiesBeforeChecks(skill),
		// Checks and reads come last, so the other edges keep their numbers.
		Edges:   edgesWhere(skill, func(e *trace.Edge) bool { return !isCheck(e) && !e.IsRead() }),
		Checked: t.Charter.HasScenarios(),
		Errors:  t.errorPattern(),
		Shown:   depth.Shown(skill, t.errorPattern()),
	}
	review, err := advocate.Review(ctx, request, account{t, a})

	switch _, isExhausted := errors.AsType[*budget.Exhausted](err); {
	case review.Opinion == schemas.OpinionConsent || review.Opinion == schemas.OpinionDissent:
		// The review stands, even if the error says that a second opinion failed.
	case isExhausted:
		review = model.Review{Opinion: schemas.OpinionSkipped, Rationale: err.Error()}
	case err != nil:
		review = model.Review{Opinion: schemas.OpinionInconclusive, Rationale: err.Error()}
	default:
		review.Opinion = schemas.OpinionInconclusive
	}
	a.Review = &review
	return err
}

func isCheck(e *trace.Edge) bool { return e.Purpose.Is(string(schemas.PurposeExaminerCheck)) }

// capabilitiesBeforeChecks returns what a skill declares, without what only a scenario's checks use.
func capabilitiesBeforeChecks(skill jsondoc.Value) []string {
	ofChecks, ofOthers := gate.Set{}, gate.Set{}
	for e := range trace.Of(skill) {
		if isCheck(e) {
			ofChecks[e.Capability.Text()] = true
		} else {
			ofOthers[e.Capability.Text()] = true
		}
	}
	return slices.DeleteFunc(skill.Get("manifest", "capabilities_required").Texts(), func(capability string) bool {
		return ofChecks[capability] && !ofOthers[capability]
	})
}

// edgesWhere returns the edges of a skill that a model is to see, as JSON.
func edgesWhere(skill jsondoc.Value, isShown func(*trace.Edge) bool) []byte {
	var shown [][]byte
	for e := range trace.Of(skill) {
		if isShown(e) {
			shown = append(shown, e.Whole.Raw())
		}
	}
	return seal.Array(shown)
}

// withReview adds a review to an entry. The rationale and findings go into the counter-example, which is the only
// member of a claim that may hold them. If the review has no counter-example, its rationale becomes the summary of one.
func withReview(entry seal.Entry, review *model.Review) seal.Entry {
	if review == nil {
		return entry
	}
	example, _ := jsondoc.Parse(review.CounterExample) // one that is no object counts as none
	added := jsondoc.Changes{}
	switch own := example.Get("rationale"); {
	case review.Rationale == "", example.Get("summary").Is(review.Rationale), own.Is(review.Rationale):
	case example.Kind() != jsondoc.Object:
		added["summary"] = jsondoc.Quote(review.Rationale)
	case own.Exists():
		added["rationale"] = jsondoc.Quote(review.Rationale + "\n\n" + cmp.Or(own.Text(), string(own.Compact())))
	default:
		added["rationale"] = jsondoc.Quote(review.Rationale)
	}
	if len(review.Findings) > 0 {
		added["findings"], _ = json.Marshal(review.Findings) // they hold only strings
	}
	if entry.Opinion = review.Opinion; len(added) > 0 || example.Kind() == jsondoc.Object {
		entry.CounterExample = added.ApplyTo(example)
	}
	return entry
}
