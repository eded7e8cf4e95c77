package evidence

import "github.com/supervisor/supervisor/internal/check/jsondoc"

// Spending is the least that some skills cost, by their evidence.usage. Tokens are a float so that no sum wraps round.
type Spending struct{ Dollars, Tokens float64 }

// SpendingOf counts a negative amount as nothing, so that one skill cannot cancel the cost of another.
func SpendingOf(skill jsondoc.Value) Spending {
	dollars, _ := skill.Get("evidence", "usage", "dollars").Float()
	tokens, _ := skill.Get("evidence", "usage", "tokens").Float()
	return Spending{max(dollars, 0), max(tokens, 0)}
}

// Plus returns the sum.
func (s Spending) Plus(t Spending) Spending {
	return Spending{s.Dollars + t.Dollars, s.Tokens + t.Tokens}
}

// IsMore compares amounts, and allows for the rounding of sums that were added up in another order.
func IsMore(amount, than float64) bool { return amount > than+1e-9*max(1, than) }
