package verify

import (
	"fmt"
	"math"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// spending is the least that some skills cost, by their evidence.usage. Tokens are a float so that no sum wraps round.
type spending struct{ dollars, tokens float64 }

// recordedSpending counts a negative amount as nothing, so that one skill cannot cancel the cost of another.
func recordedSpending(skill jsondoc.Value) spending {
	dollars, _ := skill.Get("evidence", "usage", "dollars").Float()
	tokens, _ := skill.Get("evidence", "usage", "tokens").Float()
	return spending{max(dollars, 0), max(tokens, 0)}
}

func (s spending) plus(t spending) spending {
	return spending{s.dollars + t.dollars, s.tokens + t.tokens}
}

func (s spending) exceeds(budget schemas.Budget) bool {
	return budget.MaxDollars != nil && isMore(s.dollars, *budget.MaxDollars) ||
		budget.MaxTokens > 0 && isMore(s.tokens, float64(budget.MaxTokens))
}

// isMore allows for the rounding of sums that were added up in another order.
func isMore(amount, than float64) bool { return amount > than+tolerance*max(1, math.Abs(than)) }

// noteSpending compares budget_consumed with the skills and the limits. It adds no finding, because `stage seal`
// takes each attempt's word for its cost, and a provider may report none.
func (a *auditor) noteSpending() {
	stated, budget := a.stated.BudgetConsumed, a.charter.Budget
	var statedTokens, maxTokens *float64
	if stated.TokensConsumed != nil {
		statedTokens = new(float64(*stated.TokensConsumed))
	}
	if budget.MaxTokens > 0 {
		maxTokens = new(float64(budget.MaxTokens))
	}
	a.noteAmount("dollars_spent", stated.DollarsSpent, a.recorded.dollars, "max_dollars", budget.MaxDollars)
	a.noteAmount("tokens_consumed", statedTokens, a.recorded.tokens, "max_tokens", maxTokens)
	if a.stated.HasEstimatedCost() {
		a.notef("budget_consumed is an estimate: calls that reported no cost count at their reservation, if any")
	}
	if budget.MaxSeconds > 0 && stated.WallclockSeconds > budget.MaxSeconds {
		a.notef("wallclock_seconds is %d, over the budget's max_seconds of %d", stated.WallclockSeconds, budget.MaxSeconds)
	}
}

func (a *auditor) noteAmount(field string, stated *float64, recorded float64, limitName string, limit *float64) {
	hidden := func(format string, args ...any) {
		a.notef(format, args...)
		a.subject.Coverage.hiddenSpending = append(a.subject.Coverage.hiddenSpending, fmt.Sprintf(format, args...))
	}
	switch {
	case stated != nil && isMore(recorded, *stated):
		hidden("%s is stated as %.12g, but the listed skills record %.12g", field, *stated, recorded)
	case stated != nil || limit == nil:
	case isMore(recorded, *limit):
		hidden("%s is left out, but the listed skills record %.12g, over the budget's %s of %.12g",
			field, recorded, limitName, *limit)
	default:
		a.notef("%s is left out, so nothing shows that the budget's %s of %.12g was kept", field, limitName, *limit)
	}
}

func requireStatedSpending(c *Coverage, findings *finding.List) {
	for _, how := range c.hiddenSpending {
		findings.Addf(finding.PolicySpending, "/budget_consumed", "%s", how)
	}
}
