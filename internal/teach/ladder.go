package teach

import (
	"context"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/faculty"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// leadNames lists the models that may lead, weakest first.
func (t *Teacher) leadNames() []string {
	if len(t.Charter.Ladder) > 0 {
		return t.Charter.Ladder
	}
	return []string{t.modelName(RoleLead)}
}

// leadIndex returns the place in the ladder of the model that has the attempt.
func (a *Attempt) leadIndex() int { return len(a.earlierLeads.handovers) + len(a.Declined) }

// teacherOf names the model that leads an attempt: the first of the ladder that has not passed the cell on.
func (t *Teacher) teacherOf(a *Attempt) string { return t.leadNames()[a.leadIndex()] }

// firstConfidentLead asks each remaining model of the ladder how confident it is of the goal, and returns the first
// that meets the threshold. If none does, the last model leads without being asked.
func (t *Teacher) firstConfidentLead(ctx context.Context, a *Attempt, tools []body.Tool) (model.Model, error) {
	difficulty, _ := t.past.Difficulty(a.Cell)
	ladder := t.registry().Ladder
	for a.leadIndex() < len(t.leads)-1 && !t.follows(t.leads[a.leadIndex()], a.Cell) {
		request := model.ConfidenceRequest{Goal: *a.Goal, Tools: tools, Survey: t.survey, Seed: a.Seed}
		timed := timedAccount{noRetryAccount{t, a}, ladder.Timeout()}
		confidence, err := t.leads[a.leadIndex()].Confidence(ctx, request, timed)
		if err != nil && endsEveryModel(ctx, err) {
			return nil, err
		}
		if confidence >= ladder.Thresholds[difficulty] {
			break
		}
		t.decline(a, model.Decline{Confidence: confidence, Threshold: ladder.Thresholds[difficulty]}, err)
	}
	a.isLed = true
	return t.leads[a.leadIndex()], nil
}

// A timedAccount is an account whose calls have a time limit. The limit starts with the call, so that waiting for
// other attempts' reservations does not count against the model.
type timedAccount struct {
	noRetryAccount
	limit time.Duration
}

func (a timedAccount) Spend(
	ctx context.Context, request []byte, worst budget.Cost, call func(context.Context) (model.Reply, error),
) ([]byte, error) {
	return a.noRetryAccount.Spend(ctx, request, worst, func(ctx context.Context) (model.Reply, error) {
		limited, cancel := context.WithTimeout(ctx, a.limit)
		defer cancel()
		reply, err := call(limited)
		if err != nil && limited.Err() != nil && ctx.Err() == nil {
			// A time-out becomes the answer "null", which gets a receipt like any other. A resumed run then neither pays again
			// nor chooses another lead.
			return model.Reply{Body: []byte("null"), Usage: reply.Usage}, nil
		}
		return reply, err
	})
}

func (t *Teacher) registry() *faculty.Registry {
	if t.env.Registry == nil {
		return faculty.Default()
	}
	return t.env.Registry
}

// domainOf says what kind of task a cell is, which chooses its anchors and lenses.
func (t *Teacher) domainOf(cell schemas.Cell) faculty.Domain {
	switch named := faculty.Domain(cell["domain"]); {
	case named == faculty.Code || named == faculty.Planning || named == faculty.Analysis:
		return named
	case t.Charter.Target != nil || t.bodyOf(cell) == schemas.BodyHost:
		return faculty.Code
	case cell[coverage.DimensionMutation] == coverage.SideEffecting:
		return faculty.Planning
	}
	return faculty.Analysis
}
