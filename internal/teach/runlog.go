package teach

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// A runLog is a run's use of the journal. It records events and, in a durable run, keeps what is made and gives
// back what earlier processes did. The methods that take one attempt are safe for concurrent use.
type runLog struct {
	*journal.Journal
	path string
	// plan is the one that the run began with, in this process or an earlier one.
	plan journal.Plan
	// release frees the context that limit made.
	release func()
	// withheld holds the finished attempts that are not yet on record.
	withheld []journal.Data

	// The rest is what earlier processes did, and is empty in a new run.
	spent    budget.Total
	standing journal.Standing
	proposed *model.Challenges
	// finished holds the attempts that have not yet been recalled.
	finished []journal.Data
	// sealed is the curriculum of a run that is over.
	sealed []byte
}

// A storageError is a failure of the run directory, which says nothing about the attempt.
type storageError struct{ error }

// plan describes the run for its journal. [run.askSchool] adds the school's part.
func (t *Teacher) plan(challenges int, invariantPack []byte) journal.Plan {
	plan := journal.Plan{
		CharterRef: t.Charter.Ref, Charter: t.Charter.Source.Compact(), Instructions: t.env.Instructions,
		Staff:      map[string]string{string(RoleLead): strings.Join(t.leadNames(), ", ")},
		Challenges: challenges, Shard: t.env.Shard.String(), Budget: t.limits, Started: time.Now(), Prompts: 2,
	}
	if skill := t.env.Skill; skill != nil {
		plan.Skill = fmt.Sprintf("%s (%s)", skill.Name, skill.Hash)
	}
	for role := range t.staff {
		plan.Staff[string(role)] = t.modelName(role)
	}
	if t.served != nil {
		plan.Server = fmt.Sprintf("%s (%s, invariant pack %.4x)",
			t.served.Contract.ServerVersion, t.served.Contract.ServerFingerprint, sha256.Sum256(invariantPack))
	}
	return plan
}

// openRunLog starts the journal, and takes over the run directory if the options name one.
func openRunLog(plan journal.Plan, options Options, now clock.Clock) (*runLog, error) {
	if options.RunDir == "" {
		return &runLog{Journal: journal.New(plan, nil, options.Events, now), plan: plan}, nil
	}
	dir, err := journal.Open(options.RunDir, plan)
	if err != nil {
		return nil, err
	}
	sealed, err := dir.Curriculum()
	if err != nil {
		dir.Close()
		return nil, err
	}
	history := dir.History
	return &runLog{
		Journal: journal.New(dir.Plan, dir, options.Events, now), path: options.RunDir, plan: dir.Plan,
		spent: history.Spent(), standing: history.Standing, proposed: history.Challenges,
		finished: slices.Clone(history.Finished), sealed: sealed,
	}, nil
}

// close gives up the run directory. It does nothing on a nil runLog.
func (l *runLog) close() {
	if l == nil {
		return
	}
	if l.release != nil {
		l.release()
	}
	if l.isDurable() {
		l.Dir.Close()
	}
}

func (l *runLog) isDurable() bool    { return l.Dir != nil }
func (l *runLog) isSealed() bool     { return l.sealed != nil }
func (l *runLog) isPauseAsked() bool { return l.isDurable() && l.Dir.Asked(journal.Pause) }

// note records an event without reporting a failure. The journal remembers the failure,
// and the run ends when the next attempt is collected.
func (l *runLog) note(eventType string, data journal.Data) { _, _ = l.Record(eventType, data) }

// finish records that an attempt is over. A durable run withholds the record while every request has been refused:
// the cause may lie in the settings, and the attempts are then made again once those are put right.
func (l *runLog) finish(record journal.Data, isAllRefused bool) {
	if l.withheld = append(l.withheld, record); isAllRefused && l.isDurable() {
		return
	}
	for _, record := range l.withheld {
		l.note(journal.AttemptFinished, record)
	}
	l.withheld = nil
}

// limit returns a context that ends when max_seconds have passed since the run first began, or on `run cancel`.
func (l *runLog) limit(ctx context.Context, limits schemas.Budget) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	ctx, stopTimer := withDeadline(ctx, l.plan.Started, limits)
	l.release = func() {
		stopTimer()
		cancel(nil)
	}
	if l.isDurable() {
		listenForCancel(ctx, l.Dir, cancel)
	}
	return ctx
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

// collectFinished hands the finished attempts of earlier processes to collect, as if they had just been made. The
// source must give the same attempts in the same order. Unless withChallenges is set, collectFinished stops at the
// first challenge.
func (l *runLog) collectFinished(
	c *charter.Charter, next source, withChallenges bool, collect func(outcome) error,
) error {
	for ; len(l.finished) > 0 && (withChallenges || l.finished[0].Challenge == 0); l.finished = l.finished[1:] {
		record, a := l.finished[0], next()
		if a == nil || a.key() != journal.AttemptKey(record.Cell, record.Try) {
			return fmt.Errorf("the run in %s cannot be resumed here: it taught %s next, and this machine would not; "+
				"are the same bodies available?", l.path, record.Cell.Key())
		}
		o, err := l.outcomeOf(c, a, record)
		if err == nil {
			err = collect(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// outcomeOf rebuilds a finished attempt from its record. The stored skill is verified again.
func (l *runLog) outcomeOf(c *charter.Charter, a *Attempt, record journal.Data) (o outcome, err error) {
	a.Review, a.Spent, a.Breakdown = record.Review, record.Spent, record.Breakdown
	if record.ContentHash == "" {
		return outcome{attempt: a, err: errors.New(record.Error), recalled: true}, nil
	}
	if a.Skill, err = l.Dir.Skill(record.ContentHash); err != nil {
		return outcome{}, err
	}
	entry, err := examine(c, a)
	return outcome{attempt: a, entry: new(withReview(entry, a.Review)), recalled: true}, err
}

// restoreSkill gives an unfinished attempt the skill that an earlier process made for it, if there is one.
func (l *runLog) restoreSkill(a *Attempt) (found bool, err error) {
	made, found := l.Made(a.key())
	if !found {
		return false, nil
	}
	if a.Skill, err = l.Dir.Skill(made.ContentHash); err != nil {
		return true, &storageError{err}
	}
	skill, _ := jsondoc.Parse(a.Skill) // it has its hash
	handovers := handoversOf(skill)
	a.Spent, a.Declined = new(*made.Spent), made.Declined
	a.earlierLeads.handovers = handovers[:max(len(handovers)-len(made.Declined), 0)]
	return true, nil
}

// keepSkill stores the skill that the lead has just made, and then records that it exists.
func (l *runLog) keepSkill(a *Attempt) error {
	made := a.event()
	made.Spent, made.Declined, made.ContentHash = new(*a.Spent), a.Declined, a.parsed.Gates.Hash
	if l.isDurable() {
		if err := l.Dir.PutSkill(made.ContentHash, a.Skill); err != nil {
			return &storageError{err}
		}
	}
	l.note(journal.SkillCrystallized, made)
	return nil
}

// keepCurriculum records the sealing. Unless the run was interrupted, and so may be resumed,
// it also stores the curriculum, which ends a durable run for good.
func (l *runLog) keepCurriculum(sealed []byte, standing journal.Standing, interrupted bool) error {
	contentHash, err := hash.Content(sealed)
	if err != nil {
		return err
	}
	l.note(journal.CurriculumSealed, journal.Data{ContentHash: contentHash, Standing: &standing})
	if err := l.Err(); err != nil || !l.isDurable() || interrupted {
		return err
	}
	return l.Dir.PutCurriculum(sealed)
}

// repeatSealed writes the skills and the curriculum of a run that is already over.
func (l *runLog) repeatSealed(output io.Writer) error {
	curriculum, err := jsondoc.Parse(l.sealed)
	if err != nil || !curriculum.ContentHash().IsStatedBy(curriculum.Get("content_hash")) {
		return fmt.Errorf("the curriculum in %s is damaged; remove it, and the run is sealed again from its journal", l.path)
	}
	for _, contentHash := range skillsOf(curriculum) {
		skill, err := l.Dir.Skill(contentHash)
		if err == nil {
			_, err = output.Write(append(skill, '\n'))
		}
		if err != nil {
			return err
		}
	}
	_, err = output.Write(append(l.sealed, '\n'))
	return err
}
