package verify

import (
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
)

// checkSpending compares budget_consumed with what the skills record.
func (a *auditor) checkSpending() {
	stated, budget := a.stated.BudgetConsumed, a.charter.Budget
	var statedTokens, maxTokens *float64
	if stated.TokensConsumed != nil {
		statedTokens = new(float64(*stated.TokensConsumed))
	}
	if budget.MaxTokens > 0 {
		maxTokens = new(float64(budget.MaxTokens))
	}
	a.checkAmount("dollars_spent", stated.DollarsSpent, a.recorded.Dollars, "max_dollars", budget.MaxDollars)
	a.checkAmount("tokens_consumed", statedTokens, a.recorded.Tokens, "max_tokens", maxTokens)
	if a.stated.HasEstimatedCost() {
		a.notef("budget_consumed is an estimate: calls that reported no cost count at their reservation, if any")
	}
	if budget.MaxSeconds > 0 && stated.WallclockSeconds > budget.MaxSeconds {
		a.notef("wallclock_seconds is %d, over the budget's max_seconds of %d", stated.WallclockSeconds, budget.MaxSeconds)
	}
}

// checkAmount lets an amount be left out, since a provider may report no cost.
func (a *auditor) checkAmount(field string, stated *float64, recorded float64, limitName string, limit *float64) {
	switch {
	case stated != nil && evidence.IsMore(recorded, *stated):
		code := finding.Budget
		if a.stated.Edition() == 1 { // it took each attempt's word for its cost
			code = finding.HiddenSpending
		}
		a.Addf(code, "/budget_consumed/"+field, "%s is stated as %.12g, but the listed skills record %.12g",
			field, *stated, recorded)
	case stated != nil || limit == nil:
	case evidence.IsMore(recorded, *limit):
		a.Addf(finding.HiddenSpending, "/budget_consumed",
			"%s is left out, but the listed skills record %.12g, over the budget's %s of %.12g",
			field, recorded, limitName, *limit)
	default:
		a.notef("%s is left out, so nothing shows that the budget's %s of %.12g was kept", field, limitName, *limit)
	}
}
