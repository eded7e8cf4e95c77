package teach

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
)

// An account charges one attempt's model calls to the run's budget. If the journal has the answer to a request, the
// account returns that and makes no call.
type account struct {
	*Teacher
	attempt *Attempt
}

// Spend waits for an outage to pass, unless an earlier call has waited for it in vain.
// Each try has its own reservation, since one that broke off may have been billed.
func (a account) Spend(
	ctx context.Context, request []byte, worst budget.Cost, call func(context.Context) (model.Reply, error),
) ([]byte, error) {
	once := func() ([]byte, error) { return noRetryAccount(a).Spend(ctx, request, worst, call) }
	reply, err := model.Outwait(ctx, once, func(cause *model.ProviderError, wait time.Duration) bool {
		if dir := a.journal.Dir; request == nil || a.isDown.Load() || dir != nil && dir.Asked(journal.Pause) {
			return false
		}
		a.warn(fmt.Sprintf("waiting %s for the provider: %v", wait, cause))
		return true
	})
	outage, isProviders := errors.AsType[*model.ProviderError](err)
	a.isDown.Store(isProviders && outage.Transient)
	return reply, err
}

// A noRetryAccount tries each call once.
type noRetryAccount account

func (a noRetryAccount) Spend(
	ctx context.Context, request []byte, worst budget.Cost, call func(context.Context) (model.Reply, error),
) ([]byte, error) {
	receipt := a.attempt.event()
	if request != nil {
		receipt.Request = fmt.Sprintf("sha256:%x", sha256.Sum256(request))
		if paid, found := a.journal.Receipt(a.attempt.key(), receipt.Request); found {
			a.attempt.charge(*paid.Spent)
			return paid.Reply, nil
		}
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	settle, err := a.meter.Reserve(ctx, worst)
	if err != nil {
		return nil, err
	}
	reservation := receipt
	reservation.Worst = &worst
	if receipt.Call, err = a.journal.Record(journal.CallReserved, reservation); err != nil {
		settle(budget.Total{})
		return nil, &storageError{err}
	}
	reply, err := call(ctx)
	cost := budget.Charge(worst, reply.Usage)
	settle(cost)
	a.attempt.charge(cost)
	if receipt.Spent = &cost; err == nil && request != nil {
		receipt.Reply = reply.Body
	}
	if _, err := a.journal.Record(journal.CallSettled, receipt); err != nil {
		return nil, &storageError{err}
	}
	return reply.Body, err
}
