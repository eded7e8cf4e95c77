package teach

import (
	"context"
	"errors"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/scrub"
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
		provider, isProviders := errors.AsType[*model.ProviderError](err)
		if !isProviders || ctx.Err() != nil {
			return err
		}
		failure := a.event()
		failure.Error = scrub.Message(err.Error())
		r.runLog.note(journal.ProviderFailed, failure)
		if provider.Kind != model.Outage || failures == maxFailures {
			return err
		}
		if !r.runLog.isDurable() {
			r.adviseRunDir.Do(func() {
				r.teacher.warn("gave up on the provider; with --run-dir DIR, an outage pauses the run and costs no attempt")
			})
			return err
		}
		*a.Spent = before // the next try charges the answered calls again, from their receipts
	}
}

// refusals tells a provider that refuses every attempt from one that refuses some.
type refusals struct {
	// attempts counts those that bring the end of the run nearer.
	attempts int
	last     error
	// areNotAll is set once an attempt has made a skill, or has failed in another way.
	areNotAll bool
}

func (r *refusals) count(o outcome, isExcused bool) {
	if o.entry != nil || !model.Failed(o.err, model.Refused) {
		r.areNotAll = true
		return
	}
	if r.last = o.err; !isExcused {
		r.attempts++
	}
}

// cause returns the provider's refusal if it has refused every attempt so far, and otherwise nil.
func (r *refusals) cause() error {
	if r.areNotAll || r.last == nil {
		return nil
	}
	return fmt.Errorf("every attempt ended in a refusal: %w", r.last)
}

// shouldStop reports whether more attempts would only be refused too.
func (r *refusals) shouldStop() bool { return !r.areNotAll && r.attempts >= maxFailures }

// refusal returns what the user must put right after a run that is being sealed, or nil.
func (r *run) refusal(ctx context.Context) error {
	switch cause := r.scheduler.suspension; {
	case cause == nil && ctx.Err() == nil:
		return r.scheduler.refusals.cause()
	case errors.Is(cause, errPauseAsked), model.Failed(cause, model.Outage): // it was stopped before it could pause
		return nil
	default:
		return cause
	}
}

// pause ends a suspended durable run without sealing it, so that it can be resumed.
func (r *run) pause(cause error) (Status, error) {
	status := r.status()
	status.Paused = scrub.Message(cause.Error())
	if model.Failed(cause, model.Outage) {
		status.Paused = fmt.Sprintf("the provider failed %d times in a row: %s", maxFailures, status.Paused)
	} else if !errors.Is(cause, errPauseAsked) {
		status.Refused = cause
	}
	r.runLog.note(journal.RunPaused, journal.Data{Error: status.Paused})
	return status, r.runLog.Err()
}
