// Package budget keeps spending under a charter's limits by reserving the worst case before each call.
package budget

import (
	"context"
	"fmt"
	"sync"

	"github.com/supervisor/supervisor/schemas"
)

// A Cost is an amount in both currencies.
type Cost struct {
	Tokens  int64   `json:"tokens"`
	Dollars float64 `json:"dollars"`
}

func (c Cost) plus(d Cost) Cost { return Cost{c.Tokens + d.Tokens, c.Dollars + d.Dollars} }

// A Total sums usage. Once any part of a currency is unknown, so is its exact sum.
type Total struct {
	// Charged counts the worst case for whatever was not reported.
	Charged Cost `json:"charged"`
	// Reserved is that part of Charged.
	Reserved       Cost `json:"reserved,omitzero"`
	TokensUnknown  bool `json:"tokens_unknown,omitempty"`
	DollarsUnknown bool `json:"dollars_unknown,omitempty"`
}

// Charge returns the total of one call that could have cost worst, and reported used.
func Charge(worst Cost, used schemas.Usage) Total {
	t := Total{worst, worst, used.Tokens == nil, used.Dollars == nil}
	if used.Tokens != nil {
		t.Charged.Tokens, t.Reserved.Tokens = *used.Tokens, 0
	}
	if used.Dollars != nil {
		t.Charged.Dollars, t.Reserved.Dollars = *used.Dollars, 0
	}
	return t
}

// WithReservedPart completes a stored total that names no reserved part, as those of 0.1.0 do. All that it was
// charged in an unknown currency may be a reservation.
func (t Total) WithReservedPart() Total {
	if t.Reserved != (Cost{}) {
		return t
	}
	return Charge(t.Charged, t.Usage())
}

// Plus returns the sum of two totals.
func (t Total) Plus(u Total) Total {
	return Total{
		t.Charged.plus(u.Charged), t.Reserved.plus(u.Reserved),
		t.TokensUnknown || u.TokensUnknown, t.DollarsUnknown || u.DollarsUnknown,
	}
}

// Usage returns the sums that are known exactly.
func (t Total) Usage() (usage schemas.Usage) {
	if !t.TokensUnknown {
		usage.Tokens = &t.Charged.Tokens
	}
	if !t.DollarsUnknown {
		usage.Dollars = &t.Charged.Dollars
	}
	return usage
}

// Stated returns what a curriculum says was spent: the exact sums, and an estimate where only a part was reported.
// An estimate without a reservation could be too low, so it is left out if it would seem to keep a limit.
func (t Total) Stated(limits schemas.Budget) (usage schemas.Usage, isEstimate bool) {
	usage = t.Usage()
	if t.TokensUnknown && t.Charged.Tokens > t.Reserved.Tokens && (t.Reserved.Tokens > 0 || limits.MaxTokens == 0) {
		usage.Tokens, isEstimate = &t.Charged.Tokens, true
	}
	if t.DollarsUnknown && t.Charged.Dollars > t.Reserved.Dollars && (t.Reserved.Dollars > 0 || limits.MaxDollars == nil) {
		usage.Dollars, isEstimate = &t.Charged.Dollars, true
	}
	return usage, isEstimate
}

// Exhausted is the error for a call that the budget cannot afford.
type Exhausted struct{ Reason schemas.HaltReason }

func (e *Exhausted) Error() string {
	return fmt.Sprintf("the budget cannot afford the next call (%s)", e.Reason)
}

// A Meter is one run's budget. It is safe for concurrent use.
type Meter struct {
	limits schemas.Budget

	mu       sync.Mutex
	spent    Total
	reserved Cost
	open     int           // how many reservations are not yet settled
	settled  chan struct{} // closed and replaced whenever a reservation is settled
}

// NewMeter starts with nothing spent.
func NewMeter(limits schemas.Budget) *Meter {
	return &Meter{limits: limits, settled: make(chan struct{})}
}

// Add counts what was spent elsewhere.
func (m *Meter) Add(spent Total) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent = m.spent.Plus(spent)
}

// Spent returns the total so far.
func (m *Meter) Spent() Total {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spent
}

// Reached names the limit that spending has reached, or is "".
func (m *Meter) Reached() schemas.HaltReason {
	spent := m.Spent().Charged
	if over := Exceeded(m.limits, spent); over != "" {
		return over
	}
	if m.limits.MaxDollars != nil && spent.Dollars >= *m.limits.MaxDollars {
		return schemas.HaltMaxDollars
	}
	if m.limits.MaxTokens > 0 && spent.Tokens >= m.limits.MaxTokens {
		return schemas.HaltMaxTokens
	}
	return ""
}

// Exceeded names the limit that a cost is over, or is "".
func Exceeded(limits schemas.Budget, cost Cost) schemas.HaltReason {
	const rounding = 1e-9
	if limits.MaxDollars != nil && cost.Dollars > *limits.MaxDollars+rounding {
		return schemas.HaltMaxDollars
	}
	if limits.MaxTokens > 0 && cost.Tokens > limits.MaxTokens {
		return schemas.HaltMaxTokens
	}
	return ""
}

// Reserve sets the worst case of a call aside. If that fits only once other reservations are settled, it waits; if
// it can never fit, the error is an [*Exhausted]. The caller must call settle once, with the real cost.
func (m *Meter) Reserve(ctx context.Context, worst Cost) (settle func(Total), err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for Exceeded(m.limits, m.spent.Charged.plus(m.reserved).plus(worst)) != "" {
		if reason := Exceeded(m.limits, m.spent.Charged.plus(worst)); reason != "" {
			return nil, &Exhausted{reason}
		}
		settled := m.settled
		m.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
		}
		m.mu.Lock()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	m.reserved = m.reserved.plus(worst)
	m.open++
	return func(cost Total) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.spent, m.reserved = m.spent.Plus(cost), m.reserved.plus(Cost{-worst.Tokens, -worst.Dollars})
		if m.open--; m.open == 0 {
			m.reserved = Cost{} // so that rounding leaves nothing to wait for
		}
		close(m.settled)
		m.settled = make(chan struct{})
	}, nil
}
