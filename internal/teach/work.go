package teach

import (
	"cmp"
	"context"
	"errors"

	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// An outcome is a finished attempt. It has an entry if it made a skill, and may have both that and an error.
type outcome struct {
	attempt *Attempt
	entry   *seal.Entry
	err     error
	// cancelled is set if the run was stopping, and recalled if an earlier process did the work.
	cancelled, recalled bool
}

// work makes the attempts that next gives, until it gives none or the run must stop.
func (r *run) work(ctx context.Context, next func() *Attempt) error {
	if err := r.recall(next); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var failure error
	for r.start(ctx, next); len(r.underWay) > 0; r.start(ctx, next) {
		finished := <-r.underWay[0]
		r.underWay = r.underWay[1:]
		if failure == nil {
			failure = r.learn(finished)
		}
		if failure != nil {
			cancel()
		}
	}
	return failure
}

// start starts no attempt that would be one too many if those under way all succeed.
func (r *run) start(ctx context.Context, next func() *Attempt) {
	for len(r.underWay) < max(r.Jobs, 1) && r.mayGoOn(ctx) {
		a := next()
		if a == nil {
			return
		}
		r.phase(PhaseRoute, a)
		done := make(chan outcome, 1)
		r.underWay = append(r.underWay, done)
		go func() {
			o := r.attempt(ctx, a)
			o.cancelled = ctx.Err() != nil
			done <- o
		}()
	}
}

func (r *run) mayGoOn(ctx context.Context) bool {
	if r.halt(ctx) != "" {
		return false
	}
	if dir := r.journal.Dir; r.suspension == nil && dir != nil && dir.Asked(journal.Pause) {
		r.suspension = errPauseAsked
	}
	return r.suspension == nil
}

func (r *run) attempt(ctx context.Context, a *Attempt) outcome {
	start := r.env.Clock.Now()
	defer func() { a.Seconds = r.env.Clock.Now().Sub(start).Seconds() }()
	r.phase(PhaseAct, a)
	if err := r.act(ctx, a); err != nil {
		return outcome{attempt: a, err: err}
	}
	r.phase(PhaseLearn, a)
	entry, err := examine(r.Charter, a)
	if err != nil {
		return outcome{attempt: a, err: err}
	}
	err = r.persist(ctx, a, r.Advocate)
	return outcome{attempt: a, entry: new(withReview(entry, a.Review)), err: err}
}

// learn takes in a finished attempt. It fails only if the output or the journal does.
func (r *run) learn(o outcome) error {
	a, record := o.attempt, o.attempt.named()
	if o.entry != nil {
		if _, err := r.Output.Write(append(a.Skill, '\n')); err != nil {
			return err
		}
		r.curriculum.List(*o.entry)
		p := o.entry.Placement
		record.ContentHash, record.Covers = p.Skill.Hash, p.Covers()
		a.Examination.Covers, a.Examination.Reasons = p.Covers(), p.Reasons
		if a.Challenge > 0 {
			r.search.Skills = append(r.search.Skills, p.Skill.Hash)
		}
	} else {
		a.Error = redact.Message(o.err.Error())
	}
	conclusive := r.judge(o, record.Covers)
	if o.recalled {
		return nil
	}
	r.register(o, !conclusive && o.entry == nil)
	status := r.status()
	r.Observer.Finished(a, status)
	// Only an unbroken series is recorded as finished. What later attempts paid for is in their receipts.
	if !r.cutShort || r.journal.Dir == nil {
		record.Review, record.Error, record.Spent, record.Seconds = a.Review, a.Error, a.Spent, a.Seconds
		r.note(journal.AttemptFinished, record)
	}
	r.note(journal.FrontierReported, journal.Data{Standing: &status.Standing})
	return r.journal.Err()
}

// judge decides what an outcome means for the rest of the run, and reports whether it says anything of the teacher.
func (r *run) judge(o outcome, covers bool) (conclusive bool) {
	exhausted, isExhausted := errors.AsType[*budget.Exhausted](o.err)
	provider, isOutage := errors.AsType[*model.ProviderError](o.err)
	storage, isStorage := errors.AsType[*storageError](o.err)
	switch {
	case o.cancelled:
	case isExhausted:
		r.stopped = cmp.Or(r.stopped, exhausted.Reason)
	case isStorage:
		r.suspension = storage
	case isOutage && (provider.Final || r.journal.Dir != nil):
		r.suspension = provider
	case covers || o.attempt.Challenge > 0:
		r.failures = 0
		return !isOutage
	default:
		if r.failures++; r.failures >= maxFailures {
			r.stopped = cmp.Or(r.stopped, schemas.HaltConsecutiveFailures)
		}
		return !isOutage
	}
	r.cutShort = true
	return false
}
