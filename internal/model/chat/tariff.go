package chat

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// Usage is what a provider reported of one call. What it left out is nil.
type Usage struct {
	Input   *int64   `json:"input_tokens"`
	Output  *int64   `json:"output_tokens"`
	Dollars *float64 `json:"dollars"`
}

// Unbilled is the usage of a call that surely cost nothing.
func Unbilled() Usage { return Usage{new(int64), new(int64), new(float64)} }

// A Tariff turns tokens into dollars, if the model has a price.
type Tariff struct{ price *settings.Price }

// NewTariff refuses a limit in dollars that it could not keep.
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

// Worst is the cost of so many tokens.
func (t Tariff) Worst(input, output int64) budget.Cost {
	cost := budget.Cost{Tokens: input + output}
	if t.price != nil {
		cost.Dollars = (float64(input)*t.price.Input + float64(output)*t.price.Output) / 1e6
	}
	return cost
}

// Settle prefers a reported cost to a computed one. A figure that cannot be true is unknown.
func (t Tariff) Settle(used Usage) (usage schemas.Usage) {
	if plausible(used.Input) && plausible(used.Output) {
		cost := t.Worst(*used.Input, *used.Output)
		usage.Tokens = &cost.Tokens
		if t.price != nil {
			usage.Dollars = &cost.Dollars
		}
	}
	if plausible(used.Dollars) {
		usage.Dollars = used.Dollars
	}
	return usage
}

func plausible[T int64 | float64](amount *T) bool {
	return amount != nil && *amount >= 0 && *amount < 1e12
}
