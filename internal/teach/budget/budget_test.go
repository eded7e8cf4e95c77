package budget_test

import (
	"context"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

func tokens(n int64) budget.Total { return budget.Total{Charged: budget.Cost{Tokens: n}} }

func reserve(t *testing.T, m *budget.Meter, worst budget.Cost) (settle func(budget.Total)) {
	t.Helper()
	settle, err := m.Reserve(t.Context(), worst)
	if err != nil {
		t.Fatal(err)
	}
	return settle
}

func TestConcurrentCallsUseTheBudgetAndNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := budget.NewMeter(schemas.Budget{MaxTokens: 100})
		var calls sync.WaitGroup
		for range 50 {
			calls.Go(func() {
				if settle, err := m.Reserve(t.Context(), budget.Cost{Tokens: 30}); err == nil {
					time.Sleep(time.Second)
					settle(tokens(10))
				}
			})
		}
		calls.Wait()
		// A call fits while at most 70 tokens are spent, so the eighth is the last.
		if spent := m.Spent(); spent != tokens(80) {
			t.Errorf("spent %+v, want 80 tokens", spent)
		}
	})
}

func TestAReservationWaitsForThoseInItsWay(t *testing.T) {
	for name, test := range map[string]struct {
		cost   int64
		cancel bool
		want   error
	}{
		"the first call leaves room": {cost: 40},
		"the first call leaves none": {cost: 41, want: &budget.Exhausted{Reason: schemas.HaltMaxTokens}},
		"the wait is cancelled":      {cancel: true, want: context.Canceled},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := budget.NewMeter(schemas.Budget{MaxTokens: 100})
			settle := reserve(t, m, budget.Cost{Tokens: 60})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			second := make(chan error, 1)
			go func() {
				_, err := m.Reserve(ctx, budget.Cost{Tokens: 60})
				second <- err
			}()
			if synctest.Wait(); len(second) > 0 {
				t.Fatalf("%s: the second reservation did not wait", name)
			}
			if test.cancel {
				cancel()
			} else {
				settle(tokens(test.cost))
			}
			if err := <-second; !reflect.DeepEqual(err, test.want) {
				t.Errorf("%s: got %v, want %v", name, err, test.want)
			}
		})
	}
}

func TestRoundingDoesNotRefuseTheLastCall(t *testing.T) {
	m, dime := budget.NewMeter(schemas.Budget{MaxDollars: new(0.3)}), budget.Cost{Dollars: 0.1}
	for range 3 { // three times 0.1 is a little over 0.3 in floating point
		if reason := m.Reached(); reason != "" {
			t.Fatalf("%s after %+v", reason, m.Spent())
		}
		reserve(t, m, dime)(budget.Total{Charged: dime})
	}
	_, err := m.Reserve(t.Context(), dime)
	if !reflect.DeepEqual(err, &budget.Exhausted{Reason: schemas.HaltMaxDollars}) ||
		m.Reached() != schemas.HaltMaxDollars {
		t.Errorf("a fourth call gave %v, and the meter has reached %q", err, m.Reached())
	}
}

func TestUnreportedUsageIsChargedAtItsWorstAndStaysUnknown(t *testing.T) {
	worst := budget.Cost{Tokens: 50, Dollars: 2}
	total := budget.Charge(worst, schemas.Usage{Tokens: new(int64(7))}).
		Plus(budget.Charge(worst, schemas.Usage{Tokens: new(int64(3)), Dollars: new(0.5)}))
	if want := (budget.Cost{Tokens: 10, Dollars: 2.5}); total.Charged != want {
		t.Errorf("charged %+v, want %+v", total.Charged, want)
	}
	if usage := total.Usage(); !reflect.DeepEqual(usage, schemas.Usage{Tokens: new(int64(10))}) {
		t.Errorf("the usage is %+v, want 10 tokens and no dollars", usage)
	}
}

func TestWhatACurriculumStates(t *testing.T) {
	reported := budget.Charge(budget.Cost{Tokens: 50}, schemas.Usage{Tokens: new(int64(7))})
	lost, unreserved := budget.Charge(budget.Cost{Tokens: 50}, schemas.Usage{}), budget.Total{TokensUnknown: true}
	released := budget.Total{Charged: budget.Cost{Tokens: 50}, TokensUnknown: true}.WithReservedPart()
	for name, test := range map[string]struct {
		total         budget.Total
		limit, tokens int64 // 0 for none
		isEstimate    bool
	}{
		"exact":                       {reported, 99, 7, false},
		"a lost call":                 {reported.Plus(lost), 99, 57, true},
		"nothing reported":            {lost.Plus(released), 0, 0, false},
		"a lower bound":               {reported.Plus(unreserved), 0, 7, true},
		"a lower bound under a limit": {reported.Plus(unreserved), 99, 0, false},
	} {
		usage, isEstimate := test.total.Stated(schemas.Budget{MaxTokens: test.limit})
		if isEstimate != test.isEstimate || (usage.Tokens == nil) != (test.tokens == 0) ||
			usage.Tokens != nil && *usage.Tokens != test.tokens {
			t.Errorf("%s: %+v is stated as %v, %t", name, test.total, usage, isEstimate)
		}
	}
}
