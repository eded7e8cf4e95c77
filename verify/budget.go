package verify

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

func (a *auditor) checkBudget() {
	spent, budget, listed := a.stated.BudgetConsumed, a.charter.Budget, int64(len(a.stated.SkillBundles))
	a.checkCount(finding.Budget, "/budget_consumed/skills_produced", &spent.SkillsProduced, listed, " from skill_bundles")
	if listed > budget.MaxSkills {
		a.Addf(finding.Budget, "/skill_bundles", "%d skills are listed, but the budget's max_skills is %d",
			listed, budget.MaxSkills)
	}
	overrun := func(admission schemas.HaltReason, field, message string) {
		code := finding.Budget
		if spent.HaltReason == admission {
			code = finding.Overrun
		}
		a.Addf(code, "/budget_consumed/"+field, "%s is %s", field, message)
	}
	if spent.DollarsSpent != nil && budget.MaxDollars != nil && *spent.DollarsSpent > *budget.MaxDollars+tolerance {
		overrun(schemas.HaltMaxDollars, "dollars_spent",
			fmt.Sprintf("%v, over the budget's max_dollars of %v", *spent.DollarsSpent, *budget.MaxDollars))
	}
	if spent.TokensConsumed != nil && budget.MaxTokens > 0 && *spent.TokensConsumed > budget.MaxTokens {
		overrun(schemas.HaltMaxTokens, "tokens_consumed",
			fmt.Sprintf("%d, over the budget's max_tokens of %d", *spent.TokensConsumed, budget.MaxTokens))
	}
	a.checkSpending()
	if why := a.whyHaltIsFalse(); why != "" {
		a.Addf(finding.HaltReason, "/budget_consumed/halt_reason", "halt_reason is %s, but %s", spent.HaltReason, why)
	}
}

// whyHaltIsFalse says why the halt reason cannot be true, or returns "". For dollars, tokens and seconds it checks
// only that the limit exists, because a run halts before it would pass one.
func (a *auditor) whyHaltIsFalse() string {
	reason, budget, target := a.stated.BudgetConsumed.HaltReason, a.charter.Budget, a.charter.Rubric.CoverageTarget
	switch open := a.charter.Grid.Total() - a.sealed.Covered; {
	case reason == schemas.HaltMaxSkills && int64(len(a.stated.SkillBundles)) < budget.MaxSkills:
		return fmt.Sprintf("%d skills are listed and max_skills is %d", len(a.stated.SkillBundles), budget.MaxSkills)
	case reason == schemas.HaltMaxDollars && budget.MaxDollars == nil:
		return "the budget has no max_dollars"
	case reason == schemas.HaltMaxTokens && budget.MaxTokens == 0:
		return "the budget has no max_tokens"
	case reason == schemas.HaltMaxSeconds && budget.MaxSeconds == 0:
		return "the budget has no max_seconds"
	case reason == schemas.HaltCoverageTarget && target == nil:
		return "the rubric has no coverage_target"
	case reason == schemas.HaltCoverageTarget && a.complete && a.sealed.Bound() < *target-tolerance:
		return fmt.Sprintf("the bound is %v and coverage_target is %v", a.sealed.Bound(), *target)
	case reason == schemas.HaltFrontierEmpty && a.complete && open > 0:
		return fmt.Sprintf("the frontier has %d cell(s)", open)
	}
	return ""
}
