package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

// A cheapPass is a way in which the gates were passed without being put to the test.
type cheapPass struct {
	Check   string `json:"check"`
	Summary string `json:"summary"`
	// edge is 0 for what concerns the trace as a whole.
	edge int
}

// ratings give each check its lens and severity.
var ratings = map[string]model.Finding{
	"nothing_hashed":    {Lens: "correctness", Severity: model.High},
	"no_call":           {Lens: "completeness", Severity: model.Critical},
	"no_success":        {Lens: "correctness", Severity: model.Critical},
	"nothing_redacted":  {Lens: "completeness", Severity: model.Medium},
	"unseen_write":      {Lens: "correctness", Severity: model.Medium},
	"phantom_reference": {Lens: "correctness", Severity: model.High},
	"unused_capability": {Lens: "completeness", Severity: model.Low},
}

// Review looks for ways in which a trace passed its gates without testing them.
// The checks are fixed and ignore the brief's lenses, so there is no second opinion.
func (Model) Review(_ context.Context, request model.ReviewRequest, _ model.Account) (model.Review, error) {
	edges, err := jsondoc.Parse(request.Edges)
	if err != nil {
		return model.Review{}, err
	}
	found := cheapPasses(request, edges)
	if !request.Checked {
		found = append(found, doubtfulWrites(request, edges)...)
	}
	if len(found) == 0 {
		return model.Review{
			Opinion:   schemas.OpinionConsent,
			Rationale: "The trace has hashed observations and a call that worked, and uses what it declares.",
		}, nil
	}
	review := model.Review{Opinion: schemas.OpinionDissent, Rationale: found[0].Summary}
	for _, pass := range found {
		finding := ratings[pass.Check]
		finding.Citation, finding.Summary = fmt.Sprint("edge ", pass.edge), pass.Summary
		review.Findings = append(review.Findings, finding)
	}
	review.CounterExample, err = json.Marshal(found[0])
	return review, err
}

func cheapPasses(request model.ReviewRequest, edges jsondoc.Value) (found []cheapPass) {
	hashed, calls, failures := 0, 0, 0
	// &model.text always counts as used: every teacher writes text, but no edge records that capability.
	used := []string{trace.Ambient, "&model.text"}
	for e := range trace.In(edges) {
		used = append(used, e.Grants()...)
		if e.StateHash.Exists() {
			hashed++
		}
		if e.Purpose.Is(string(schemas.PurposeExaminerSetup)) {
			continue
		}
		if e.ToolCall.Exists() || e.Kind.Is(trace.Perception) {
			calls++
		}
		if e.Outcome.Exists() && !e.Outcome.Is(trace.OK) {
			failures++
		}
	}
	if hashed == 0 {
		found = append(found, cheapPass{
			Check:   "nothing_hashed",
			Summary: "No observation is hashed, so replay compares nothing: any other trace of this shape would pass as well.",
		})
	}
	if calls == 0 {
		found = append(found, cheapPass{
			Check:   "no_call",
			Summary: "The trace never touches the body, so no gate about calls or capabilities had anything to judge.",
		})
	} else if failures >= calls {
		found = append(found, cheapPass{
			Check:   "no_success",
			Summary: "Every call failed, so the trace shows the invariant only for work that was never done.",
		})
	}
	if (request.Profile == schemas.ProfilePII || request.Profile == schemas.ProfileSecrets) &&
		!scrub.HoldsMarker(edges) {
		found = append(found, cheapPass{
			Check:   "nothing_redacted",
			Summary: "The trace never held a secret, so a redactor that does nothing would pass as well.",
		})
	}
	idle := slices.DeleteFunc(slices.Clone(request.Capabilities), func(capability string) bool {
		return slices.Contains(used, capability)
	})
	if len(idle) > 0 {
		found = append(found, cheapPass{
			Check: "unused_capability",
			Summary: "The manifest declares " + strings.Join(idle, ", ") +
				" but no edge uses it, so the declaration proves nothing.",
		})
	}
	return found
}
