package grade

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// A Critic is a model that reviews a submission, for the review tier of its score.
type Critic struct {
	Name  string
	Asker chat.Asker
	Brief model.Brief
	// Task says what the work was meant to do.
	Task string
}

// A tab is a model.Account that adds up what a review costs. It has no limit, since a review is two calls at most.
type tab struct{ spent budget.Total }

func (t *tab) Spend(
	ctx context.Context, _ []byte, worst budget.Cost, call func(context.Context) (model.Reply, error),
) ([]byte, error) {
	// A review is only advice, so it waits no longer than the provider asks.
	return model.Outwait(ctx, func() ([]byte, error) {
		reply, err := call(ctx)
		t.spent = t.spent.Plus(budget.Charge(worst, reply.Usage))
		return reply.Body, err
	}, func(outage *model.ProviderError, _ time.Duration) bool { return outage.RetryAfter != nil })
}

// review adds the critic's review to the report. It fails only if it is cancelled or the user must fix something,
// such as a refused key. Any other failure is an inconclusive review.
func (c *Critic) review(ctx context.Context, r repo, s Submission, changes []change, report *Report) error {
	var account tab
	work := "The task: " + c.Task + "\n\nThe work:\n" + s.text
	if len(changes) > 0 {
		work += "\n\nThe code around the patch:\n" + surroundings(changes)
	}
	review, err := chat.ReviewWork(ctx, c.Asker, &account, chat.WorkReview{
		Charge: "Decide whether this work really does its task in a code repository. Advice that changes nothing does not.",
		Cite:   "FILE or FILE:LINE", Work: redact.Text(work), Brief: c.Brief,
		Exists: func(citation string) bool { return cites(r, changes, citation) },
	})
	if model.Failed(err, model.Final) || ctx.Err() != nil {
		return err
	}
	if review.Opinion == "" {
		review = model.Review{Opinion: schemas.OpinionInconclusive, Rationale: err.Error()}
	}
	review.Rationale, review.CounterExample = scrub.Message(review.Rationale), nil
	for n := range review.Findings {
		review.Findings[n].Summary = scrub.Message(review.Findings[n].Summary)
	}
	report.Reviewer, report.Review, report.Usage = c.Name, &review, account.spent.Usage()
	return nil
}

// cites reports whether a file, and any line that is named, exists before the patch or after it.
func cites(r repo, changes []change, citation string) bool {
	name, lineText, hasLine := strings.Cut(citation, ":")
	first, _, _ := strings.Cut(lineText, "-")
	line, _ := strconv.Atoi(first)
	before, _ := r.read(path.Clean(name)) // what cannot be read cannot be cited
	versions := []*file{before}
	for _, c := range changes {
		if c.name == path.Clean(name) {
			versions = append(versions, c.after)
		}
	}
	return slices.ContainsFunc(versions, func(f *file) bool {
		return f != nil && (!hasLine || 1 <= line && line <= 1+strings.Count(strings.TrimSuffix(f.data, "\n"), "\n"))
	})
}
