package teach

import (
	"context"
	"errors"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/journal"
)

var errPauseAsked = errors.New("`run pause` asked for it")

// withRetries runs a stage. In a durable run it repeats the stage while the provider is down, up to maxFailures
// times in all, so that an outage does not count against the cell.
func (r *run) withRetries(ctx context.Context, a *Attempt, stage func(context.Context, *Attempt) error) error {
	before := *a.Spent
	for failures := 1; ; failures++ {
		err := stage(ctx, a)
		provider, isOutage := errors.AsType[*model.ProviderError](err)
		if !isOutage || ctx.Err() != nil {
			return err
		}
		failure := a.event()
		failure.Error = redact.Message(err.Error())
		r.logbook.note(journal.ProviderFailed, failure)
		if provider.Kind == model.Final || !r.logbook.isDurable() || failures == maxFailures {
			return err
		}
		*a.Spent = before // the next try charges the answered calls again, from their receipts
	}
}

// pause ends a suspended durable run without sealing it, so that it can be resumed.
func (r *run) pause() (Status, error) {
	status, cause := r.status(), r.scheduler.suspension
	status.Paused = redact.Message(cause.Error())
	if provider, isOutage := errors.AsType[*model.ProviderError](cause); isOutage && provider.Kind != model.Final {
		status.Paused = fmt.Sprintf("the provider failed %d times in a row: %s", maxFailures, status.Paused)
	} else if !errors.Is(cause, errPauseAsked) {
		status.Refused = cause
	}
	r.logbook.note(journal.RunPaused, journal.Data{Error: status.Paused})
	return status, r.logbook.Err()
}
