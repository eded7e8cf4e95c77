package teach

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/journal"
)

// earlier is what earlier processes did for a run. A run that is not durable has only a start.
type earlier struct {
	started time.Time
	// finished holds the attempts that have not yet been recalled.
	finished []journal.Data
	proposed *model.Challenges
	standing journal.Standing
	// sealed is the curriculum of a run that is over.
	sealed []byte
}

var errPauseAsked = errors.New("`run pause` asked for it")

// A storageError is a failure of the run directory, which says nothing about the attempt.
type storageError struct{ error }

// begin checks the server, takes over the run directory, and sets the deadline. The caller must call end.
func (r *run) begin(ctx context.Context) (running context.Context, end func(), err error) {
	invariantPack, err := r.checkServer(ctx)
	if err != nil {
		return nil, nil, err
	}
	plan := r.plan(ctx, invariantPack)
	rows, err := r.consultSchool(&plan)
	if err != nil {
		return nil, nil, err
	}
	var dir *journal.Dir
	if r.RunDir != "" {
		if dir, err = journal.Open(r.RunDir, plan); err != nil {
			return nil, nil, err
		}
		plan = dir.Plan
		r.earlier = earlier{finished: slices.Clone(dir.History.Finished), proposed: dir.History.Challenges, standing: dir.History.Standing}
		r.meter.Add(dir.History.Spent())
		r.sealed, err = dir.Curriculum()
	}
	r.remember(plan, rows)
	r.started, r.journal = plan.Started, journal.New(plan, dir, r.Events, r.env.Clock)
	ctx, cancel := context.WithCancelCause(ctx)
	running, stopTimer := withDeadline(ctx, r.started, r.limits)
	end = func() {
		stopTimer()
		cancel(nil)
		if dir != nil {
			dir.Close()
		}
	}
	if err == nil {
		_, err = r.Output.Write(invariantPack)
	}
	if err != nil {
		end()
		return nil, nil, err
	}
	if dir != nil {
		listenForCancel(running, dir, cancel)
	}
	return running, end, nil
}

func (r *run) plan(ctx context.Context, invariantPack []byte) journal.Plan {
	plan := journal.Plan{
		CharterRef: r.Charter.Ref, Charter: r.Charter.Source.Compact(), Staff: map[string]string{}, Instructions: r.env.Instructions,
		Challenges: r.Challenges, Shard: r.env.Shard.String(), Budget: r.limits, Started: time.Now(), UnableLast: true,
	}
	plan.Staff[string(RoleLead)] = strings.Join(r.leadNames(), ", ")
	for role := range r.staff {
		plan.Staff[string(role)] = r.modelName(role)
	}
	if invariantPack != nil {
		description, _ := r.describe(ctx, r.defaultBody()) // it has been checked
		plan.Server = fmt.Sprintf("%s (%s, invariant pack %.4x)", description.Contract.ServerVersion, description.Contract.ServerFingerprint, sha256.Sum256(invariantPack))
	}
	return plan
}

func listenForCancel(ctx context.Context, dir *journal.Dir, cancel context.CancelCauseFunc) {
	look := func() {
		if dir.Asked(journal.Cancel) {
			cancel(errCancelled)
		}
	}
	look()
	go func() {
		for tick := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-tick {
			look()
		}
	}()
}

// recall goes through the attempts that are on record as if they had just been made. The skills are examined afresh.
func (r *run) recall(next func() *Attempt) error {
	for ; len(r.finished) > 0 && (r.search != nil || r.finished[0].Challenge == 0); r.finished = r.finished[1:] {
		record, a := r.finished[0], next()
		if a == nil || a.key() != journal.AttemptKey(record.Cell, record.Try) {
			return fmt.Errorf("the run in %s cannot be resumed here: it taught %s next, and this machine would not; are the same bodies available?", r.RunDir, record.Cell.Key())
		}
		o := outcome{attempt: a, recalled: true}
		if a.Review, a.Spent = record.Review, record.Spent; record.ContentHash == "" {
			o.err = errors.New(record.Error)
		} else {
			var err error
			if a.Skill, err = r.journal.Dir.Skill(record.ContentHash); err != nil {
				return err
			}
			entry, err := examine(r.Charter, a)
			if err != nil {
				return err
			}
			o.entry = new(withReview(entry, a.Review))
		}
		if err := r.learn(o); err != nil {
			return err
		}
	}
	return nil
}

// act gives the attempt its skill, which an earlier process may already have made.
func (r *run) act(ctx context.Context, a *Attempt) (err error) {
	dir := r.journal.Dir
	if made, found := r.journal.Made(a.key()); found {
		a.Spent, a.Declined = new(*made.Spent), made.Declined
		if a.Skill, err = dir.Skill(made.ContentHash); err != nil {
			return &storageError{err}
		}
		return nil
	}
	if a.Goal == nil {
		err = r.persist(ctx, a, r.Goal)
	}
	if err == nil {
		err = r.persist(ctx, a, r.Lead)
	}
	if err != nil {
		return err
	}
	made := a.named()
	made.Spent, made.Declined = new(*a.Spent), a.Declined
	if made.ContentHash, err = hash.Content(a.Skill); err == nil && dir != nil {
		err = dir.PutSkill(made.ContentHash, a.Skill)
	}
	if err != nil {
		return &storageError{err}
	}
	r.note(journal.SkillCrystallized, made)
	return nil
}

// persist repeats a stage of a durable run while its provider is down, so that an outage costs the cell nothing.
func (r *run) persist(ctx context.Context, a *Attempt, stage func(context.Context, *Attempt) error) error {
	before := *a.Spent
	for failures := 1; ; failures++ {
		err := stage(ctx, a)
		provider, isOutage := errors.AsType[*model.ProviderError](err)
		if !isOutage || ctx.Err() != nil {
			return err
		}
		failure := a.named()
		failure.Error = redact.Message(err.Error())
		r.note(journal.ProviderFailed, failure)
		if provider.Final || r.journal.Dir == nil || failures == maxFailures {
			return err
		}
		*a.Spent = before // the receipts will charge it again
	}
}

func (r *run) pause() (Status, error) {
	status := r.status()
	status.Paused = redact.Message(r.suspension.Error())
	if provider, isOutage := errors.AsType[*model.ProviderError](r.suspension); isOutage && !provider.Final {
		status.Paused = fmt.Sprintf("the provider failed %d times in a row: %s", maxFailures, status.Paused)
	} else if !errors.Is(r.suspension, errPauseAsked) {
		status.Refused = r.suspension
	}
	r.note(journal.RunPaused, journal.Data{Error: status.Paused})
	return status, r.journal.Err()
}

// repeatSealed writes the result of a run that is over once more.
func (r *run) repeatSealed() (Status, error) {
	curriculum, err := jsondoc.Parse(r.sealed)
	if err != nil || !curriculum.ContentHash().IsStatedBy(curriculum.Get("content_hash")) {
		return Status{}, fmt.Errorf("the curriculum in %s is damaged; remove it, and the run is sealed again from its journal", r.RunDir)
	}
	for _, listing := range curriculum.Get("skill_bundles").Items() {
		skill, err := r.journal.Dir.Skill(listing.Get("content_hash").Text())
		if err == nil {
			_, err = r.Output.Write(append(skill, '\n'))
		}
		if err != nil {
			return Status{}, err
		}
	}
	_, err = r.Output.Write(append(r.sealed, '\n'))
	return Status{Standing: r.standing, Spent: r.meter.Spent(), Budget: r.limits}, err
}
