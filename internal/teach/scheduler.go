package teach

import (
	"cmp"
	"context"
	"errors"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// An outcome is a finished attempt. It has an entry if it made a skill, and may have both that and an error.
type outcome struct {
	attempt *Attempt
	entry   *seal.Entry
	err     error
	// cancelled is set if the run was stopping, and recalled if an earlier process did the work.
	cancelled, recalled bool
	// handedOn is set if the skill does not cover, and the next model of the ladder will try the cell.
	handedOn bool
}

// A scheduler decides when an attempt may start and when the run must stop, and runs attempts side by side.
// It does not know what an attempt does. It is for one goroutine.
type scheduler struct {
	jobs       int
	haltLimits haltLimits
	limits     schemas.Budget
	meter      *budget.Meter
	tally      *coverage.Tally
	runLog     *runLog
	// triesEveryCell keeps first attempts that fail from halting the run, as a test suite runs on after a failed test.
	triesEveryCell bool

	// searching is set during a search for counterexamples, which goes on although enough cells are covered.
	searching bool
	// underWay holds the running attempts, oldest first. They are collected in that order,
	// so the result does not depend on timing.
	underWay []chan outcome
	// failures counts the attempts in a row that failed or did not cover.
	failures int
	// outages counts the attempts in a row that an outage ended.
	outages  int
	refusals refusals
	// stopped is the halt reason that an attempt ran into. It is never cleared.
	stopped schemas.HaltReason
	// suspension is why no more attempts start although no halting condition holds, such as an outage.
	suspension error
	// cutShort is set once an attempt has ended for a reason that a resumed run might not meet again.
	cutShort bool
}

func newScheduler(t *Teacher, jobs int, tally *coverage.Tally, book *runLog) *scheduler {
	return &scheduler{
		jobs: max(jobs, 1), haltLimits: haltLimitsOf(t.Charter, t.env.Shard), limits: t.limits, meter: t.meter,
		tally: tally, runLog: book, triesEveryCell: t.Charter.HasScenarios(),
	}
}

// work calls perform for each attempt of the source, in a goroutine of its own, and hands the outcomes to collect.
// If collect fails, work cancels the attempts under way, waits for them, and returns that error.
func (s *scheduler) work(
	ctx context.Context, next source, perform func(context.Context, *Attempt) outcome, collect func(outcome) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var failure error
	for s.start(ctx, next, perform); !s.isIdle(); s.start(ctx, next, perform) {
		finished := <-s.underWay[0]
		s.underWay = s.underWay[1:]
		if failure == nil {
			failure = collect(finished)
		}
		if failure != nil {
			cancel()
		}
	}
	return failure
}

// start fills the free jobs. It starts no attempt that would be one too many if those under way all succeed.
func (s *scheduler) start(ctx context.Context, next source, perform func(context.Context, *Attempt) outcome) {
	for len(s.underWay) < s.jobs && s.mayGoOn(ctx) {
		a := next()
		if a == nil {
			return
		}
		done := make(chan outcome, 1)
		s.underWay = append(s.underWay, done)
		go func() {
			o := perform(ctx, a)
			o.cancelled = ctx.Err() != nil
			done <- o
		}()
	}
}

func (s *scheduler) isIdle() bool { return len(s.underWay) == 0 }

// mayGoOn reports whether the run is neither halted nor suspended. This is where a request to pause is noticed.
func (s *scheduler) mayGoOn(ctx context.Context) bool {
	if s.halt(ctx) != "" {
		return false
	}
	if s.suspension == nil && s.runLog.isPauseAsked() {
		s.suspension = errPauseAsked
	}
	return s.suspension == nil && s.stopped == "" && !s.refusals.shouldStop()
}

// halt names the first halting condition that holds, supposing that the attempts under way cover their cells.
func (s *scheduler) halt(ctx context.Context) schemas.HaltReason {
	pending := len(s.underWay)
	covered := s.tally.Covered + pending
	if s.searching {
		covered = -1 // a search goes on when enough is covered
	}
	stopped := s.stopped
	if stopped == schemas.HaltConsecutiveFailures && s.refusals.cause() != nil {
		stopped = "" // it is the provider that ends the run
	}
	reason := cmp.Or(
		budget.Exceeded(s.limits, s.meter.Spent().Charged), // an overrun must be admitted, whatever else is true
		s.haltLimits.halt(len(s.tally.Placements)+pending, covered),
		s.meter.Reached(), stopped,
	)
	switch {
	case reason != "" || ctx.Err() == nil:
		return reason
	case errors.Is(context.Cause(ctx), errDeadline):
		return schemas.HaltMaxSeconds
	}
	return schemas.HaltUserAborted
}

// judge halts or suspends the run if an outcome calls for that. It reports whether the outcome is conclusive:
// whether it shows what the models can do, rather than that the budget, the provider or the disk gave out.
func (s *scheduler) judge(o outcome, covers bool) (conclusive bool) {
	exhausted, isExhausted := errors.AsType[*budget.Exhausted](o.err)
	provider, isProviders := errors.AsType[*model.ProviderError](o.err)
	storage, isStorage := errors.AsType[*storageError](o.err)
	isOutage := model.Failed(o.err, model.Outage)
	if o.entry != nil || !o.cancelled && !isExhausted && !isOutage {
		s.refusals.count(o, s.isExcused(o))
	}
	switch {
	case o.cancelled:
	case isExhausted:
		s.stopped = cmp.Or(s.stopped, exhausted.Reason)
	case isStorage:
		s.suspension = storage
	case model.Failed(o.err, model.Final), isOutage && s.runLog.isDurable():
		s.suspension = provider
	default:
		s.countFailure(o, covers, isOutage)
		return !isProviders
	}
	s.cutShort = true
	return false
}

// countFailure halts the run after too many failures in a row.
func (s *scheduler) countFailure(o outcome, covers, isOutage bool) {
	if s.outages++; !isOutage || o.entry != nil {
		s.outages = 0
	}
	switch {
	case covers || o.attempt.Challenge > 0:
		s.failures = 0
	case o.handedOn, s.tally.Charter.Trials > 0:
	case s.isExcused(o) && !isOutage:
	default:
		s.failures++
	}
	if max(s.failures, s.outages) >= maxFailures {
		s.stopped = cmp.Or(s.stopped, schemas.HaltConsecutiveFailures)
	}
}

// isExcused reports whether an attempt's failure must not keep other cells from having their turn.
func (s *scheduler) isExcused(o outcome) bool { return s.triesEveryCell && o.attempt.Try == 0 }
