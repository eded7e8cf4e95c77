package chat

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// A Tariff turns tokens into dollars, if the model has a price.
type Tariff struct{ price *settings.Price }

// NewTariff looks up a model's price. It fails if the budget limits dollars and the model has no price.
func NewTariff(name string, prices map[string]settings.Price, limits schemas.Budget) (Tariff, error) {
	if price, known := prices[name]; known {
		return Tariff{&price}, nil
	}
	if limits.MaxDollars != nil {
		return Tariff{}, fmt.Errorf("the charter sets max_dollars, but the model %q has no price; "+
			"put `prices: {%[1]q: {input: 1.0, output: 5.0}}` "+
			"in a file, with its dollars for a million tokens (0 if it is free), and pass --settings FILE", name)
	}
	return Tariff{}, nil
}

// Worst returns the cost of a call that uses all of the given input and output tokens.
func (t Tariff) Worst(input, output int64) budget.Cost {
	cost := budget.Cost{Tokens: input + output}
	if t.price != nil {
		cost.Dollars = (float64(input)*t.price.Input + float64(output)*t.price.Output) / 1e6
	}
	return cost
}

// Settle turns a provider's usage report into what is charged.
// It prefers reported dollars to computed ones, and treats a negative or absurd figure as unknown.
// A doubtful cost of zero does not overrule the user's price.
func (t Tariff) Settle(used Usage) (usage schemas.Usage) {
	used = used.reconciled()
	usage.Tokens = used.Total
	if plausible(used.Input) && plausible(used.Output) {
		cost := t.Worst(*used.Input, *used.Output)
		usage.Tokens = &cost.Tokens
		if t.price != nil {
			usage.Dollars = new(cost.Dollars + used.Fee)
		}
	}
	isPaidFor := t.Worst(1, 1).Dollars > 0
	if plausible(used.Dollars) && (*used.Dollars > 0 || !used.MayLackPrice || !isPaidFor) {
		usage.Dollars = new(*used.Dollars + used.Fee)
	}
	return usage
}
