package teach

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// Options say how a run is carried out. None changes what counts as covered.
type Options struct {
	// Output gets each skill as it is made, and then the curriculum, a line each.
	Output io.Writer
	// Observer is told of progress.
	Observer Observer
	// Jobs is how many attempts may be under way at once.
	Jobs int
	// Challenges is how many harder goals the advocate may propose for covered cells.
	Challenges int
	// RunDir, if set, makes the run durable.
	RunDir string
	// Events, if set, gets the run's CloudEvents.
	Events io.Writer
	// School records the run if it has a directory and the charter a school_ref. Order says how its past steers the route.
	School school.School
	Order  string
	// Notes are the user's own, for the lead's memory.
	Notes []string
	// Focus is nil unless the run is part of a test suite.
	Focus *Focus
}

// A run is one call of [Teacher.Run]: the five phases, and the parts that they work with.
// Only the goroutine that called Run changes it. The act and learn phases run in others, and change only their attempt.
type run struct {
	teacher    *Teacher
	options    Options
	curriculum *seal.Curriculum
	depth      *depth.Gauge

	// The retrieve phase sets these.
	runLog    *runLog
	router    *router
	scheduler *scheduler
	bugs      []*verify.Bug

	// search is nil until the run turns to the advocate's challenges.
	search *schemas.Search
	// earlierLeadsOf holds, by cell, what a model of the ladder left to the next.
	earlierLeadsOf map[int]earlierLeads
	// collected marks, by key, the attempts whose skills this process has dealt with.
	collected    map[string]bool
	ending       ending
	adviseRunDir sync.Once
}

// Run teaches until a halting condition holds, and seals whatever was made. Cancelling ctx is one such
// condition. A durable run may instead pause, and seal nothing.
func (t *Teacher) Run(ctx context.Context, options Options) (Status, error) {
	t.warn = options.Observer.Warn
	r := &run{
		teacher: t, options: options, curriculum: seal.NewCurriculum(t.Charter),
		earlierLeadsOf: map[int]earlierLeads{}, collected: map[string]bool{}, depth: depth.NewGauge(t.Charter),
	}
	defer func() { r.runLog.close() }()
	ctx, err := r.retrieve(ctx)
	if err != nil {
		return Status{}, err
	}
	if r.runLog.isSealed() {
		status := Status{Standing: r.runLog.standing, Spent: t.meter.Spent(), Budget: t.limits}
		return status, r.runLog.repeatSealed(options.Output)
	}
	r.warnOfFewChallenges()
	err = r.loop(ctx, r.nextCell)
	halt := r.scheduler.halt(ctx)
	switch {
	case err != nil || options.Challenges == 0:
	case t.Charter.Trials > 0:
		t.warn("no challenge was tried, because a charter with trials has no room for other attempts")
	case t.Charter.HasScenarios():
		t.warn("no challenge was tried, because a scenario's checks fit only its own goal; " +
			"write the harder task as another scenario")
	// A shard that was dealt no cell has nothing to search, and an empty search would count as one that was cut short.
	case r.scheduler.haltLimits.cells > 0:
		halt, err = r.challenge(ctx, halt)
	}
	if err != nil {
		return Status{}, err
	}
	if cause := cmp.Or(r.scheduler.suspension, r.scheduler.refusals.cause()); cause != nil &&
		r.runLog.isDurable() && ctx.Err() == nil {
		return r.pause(cause)
	}
	return r.consolidate(ctx, halt)
}

// A source gives the next attempt to make, or nil if it has none for now.
type source func() *Attempt

// loop takes the attempts of a source through route, act and learn, until it has no more or the run must stop.
// A resumed run first goes through the attempts that are already on record.
func (r *run) loop(ctx context.Context, next source) error {
	if err := r.runLog.collectFinished(r.teacher.Charter, next, r.search != nil, r.collect); err != nil {
		return err
	}
	return r.scheduler.work(ctx, func() *Attempt { return r.route(next) }, r.attempt, r.collect)
}

// collectLeftoverSkills collects the skills that an earlier process made for attempts which this one did not reach.
// It makes no paid call, so a review comes from its receipts or is inconclusive.
func (r *run) collectLeftoverSkills(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	cancel(errors.New("the run ended before the review"))
	c := r.teacher.Charter
	for _, made := range r.runLog.Unfinished() {
		cell, err := c.Grid.Find(made.Cell)
		if err != nil {
			return err
		}
		a := newAttempt(c, cell, made.Try)
		if r.collected[a.key()] || int64(len(r.curriculum.Placements)) >= r.teacher.limits.MaxSkills {
			continue
		}
		if r.search != nil {
			a.Challenge = made.Challenge
		}
		if _, err := r.runLog.restoreSkill(a); err != nil {
			return err
		}
		entry, err := r.learn(ctx, a)
		if entry == nil {
			return err
		}
		if err := r.collect(outcome{attempt: a, entry: entry, cancelled: true}); err != nil {
			return err
		}
	}
	return nil
}

// attempt runs the act and learn phases for one attempt, and times them.
func (r *run) attempt(ctx context.Context, a *Attempt) outcome {
	now := r.teacher.env.Clock.Now
	start := now()
	defer func() { a.Seconds = now().Sub(start).Seconds() }()
	if err := r.act(ctx, a); err != nil {
		return outcome{attempt: a, err: err}
	}
	entry, err := r.learn(ctx, a)
	return outcome{attempt: a, entry: entry, err: err}
}

// collect adds a finished attempt to the output, the curriculum, the school and the journal.
// It fails only if the output or the journal does.
func (r *run) collect(o outcome) error {
	a, record := o.attempt, o.attempt.event()
	r.collected[a.key()] = a.Skill != nil
	if o.entry != nil {
		if _, err := r.options.Output.Write(append(a.Skill, '\n')); err != nil {
			return err
		}
		r.curriculum.List(*o.entry)
		r.depth.Add(a.parsed.Document)
		p := o.entry.Placement
		record.ContentHash, record.Covers = p.Skill.Hash, p.Covers()
		a.Examination.Covers, a.Examination.Reasons = p.Covers(), p.Reasons
		if a.Challenge > 0 {
			r.search.Skills = append(r.search.Skills, p.Skill.Hash)
		} else if !p.Covers() {
			o.handedOn = r.leaveToNextLead(a)
		}
	} else {
		a.fail(o.err)
		r.curriculum.AddBreakdown(a.Breakdown)
	}
	r.ending.see(a)
	conclusive := r.scheduler.judge(o, record.Covers)
	if o.recalled {
		return nil
	}
	r.appendRow(o, !conclusive && o.entry == nil)
	status := r.status()
	r.options.Observer.Finished(a, status)
	// Once an attempt is cut short, no later one is recorded as finished, so a resumed run takes them in the same
	// order. Their receipts keep them from being paid for twice.
	if !r.scheduler.cutShort || !r.runLog.isDurable() {
		record.Review, record.Error, record.Spent, record.Seconds = a.Review, a.Error, a.Spent, a.Seconds
		record.Breakdown = a.Breakdown
		r.runLog.finish(record, r.scheduler.refusals.cause() != nil)
	}
	r.runLog.note(journal.FrontierReported, journal.Data{Standing: &status.Standing})
	return r.runLog.Err()
}

// announce tells the observer and the journal that a phase begins. The attempt is nil for retrieve and consolidate.
func (r *run) announce(phase Phase, a *Attempt) {
	var data journal.Data
	if a != nil {
		data = a.event()
	}
	r.options.Observer.Phase(phase, data.Cell)
	r.runLog.note(journal.PhasePrefix+string(phase), data)
}

func (r *run) status() Status {
	return statusOf(r.curriculum, r.teacher.meter.Spent(), r.teacher.limits)
}
