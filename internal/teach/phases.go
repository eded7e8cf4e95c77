package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// retrieve is the first phase. It gathers what the run starts from: the server's contract, what the school knows,
// what an earlier process left in the run directory, and which cells can be taught here.
// It returns the context of the other phases, which also ends at the deadline or on `run cancel`.
func (r *run) retrieve(ctx context.Context) (context.Context, error) {
	t := r.teacher
	if err := t.checkSkill(); err != nil {
		return nil, err
	}
	invariantPack, err := t.checkServer(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.checkBans(r.options.RunDir); err != nil {
		return nil, err
	}
	if err := t.checkScenarios(ctx); err != nil {
		return nil, err
	}
	plan := t.plan(r.options.Challenges, invariantPack)
	ledger, err := r.askSchool(&plan)
	if err != nil {
		return nil, err
	}
	if r.runLog, err = openRunLog(plan, r.options, t.env.Clock); err != nil {
		return nil, err
	}
	plan = r.runLog.plan // a resumed run keeps the plan that it began with
	t.journal, t.past, t.memory = r.runLog.Journal, ledger.Past(plan.SchoolRows), plan.Memory
	if visited, covered := t.past.Reach(); visited > 0 {
		t.warn(fmt.Sprintf("earlier runs of this school visited %d of these %d cells, and covered %d",
			visited, t.Charter.Grid.Total(), covered))
	}
	t.hasFirstPrompts = plan.IsOfFirstRelease()
	t.meter.Add(r.runLog.spent)
	ctx = r.runLog.limit(ctx, t.limits)
	if _, err := r.options.Output.Write(invariantPack); err != nil || r.runLog.isSealed() {
		return ctx, err
	}

	// The phase is announced only now, because the journal could not be opened before the plan was complete.
	r.announce(PhaseRetrieve, nil)
	r.curriculum.ToolList = t.toolList()
	t.warnOfCharter()
	r.scheduler = newScheduler(t, r.options.Jobs, r.curriculum.Tally, r.runLog)
	// A run that is already out of time must still find its bodies, to go through its record in the same order.
	r.router = t.newRouter(context.WithoutCancel(ctx), r.options.Order)
	r.focus()
	if err := t.explore(ctx); err != nil {
		return nil, err
	}
	if r.bugs, err = t.bugs(ctx, r.options.Jobs); err != nil {
		return nil, err
	}
	if len(t.leads) == 1 && !plan.IsOfFirstRelease() && t.Charter.Trials == 0 {
		r.router.hasNoWorkingCall = t.hasNoWorkingCall
	}
	if len(r.runLog.finished) == 0 {
		r.runLog.note(journal.FrontierReported, journal.Data{Standing: new(r.status().Standing)})
	}
	return ctx, nil
}

// route is the second phase. It takes the next attempt from the source, or returns nil if there is none.
func (r *run) route(next source) *Attempt {
	a := next()
	if a != nil {
		r.announce(PhaseRoute, a)
	}
	return a
}

// nextCell is the source of ordinary attempts, which go to the cells in the router's order.
func (r *run) nextCell() *Attempt {
	cell, ok := r.router.next(r.scheduler.isIdle(), func(cell int) bool {
		awaitsNextModel := r.earlierLeadsOf[cell].try == r.router.tries[cell]
		return r.curriculum.IsCovered(cell) || !awaitsNextModel && r.teacher.wouldRepeat(r.teacher.Charter.Grid.Cell(cell))
	})
	if !ok {
		return nil
	}
	a := newAttempt(r.teacher.Charter, cell, r.router.try(cell))
	a.earlierLeads = r.earlierLeadsOf[cell]
	return a
}

// act is the third phase. The goal generator writes a goal, and the lead works through it, which gives the attempt
// its skill. A skill that an earlier process made for this attempt is used instead.
func (r *run) act(ctx context.Context, a *Attempt) error {
	r.announce(PhaseAct, a)
	if found, err := r.runLog.restoreSkill(a); found {
		return err
	}
	if a.Goal == nil { // a challenge comes with its goal
		if err := r.withRetries(ctx, a, r.teacher.Goal); err != nil {
			return err
		}
	}
	if err := r.withRetries(ctx, a, r.teacher.Lead); err != nil {
		return err
	}
	return r.runLog.keepSkill(a)
}

// learn is the fourth phase. The skill's gates decide whether it fits its cell, and the advocate reviews it.
// If only the review fails, the entry is returned together with the error.
func (r *run) learn(ctx context.Context, a *Attempt) (*seal.Entry, error) {
	r.announce(PhaseLearn, a)
	entry, err := examine(r.teacher.Charter, a)
	if err != nil {
		return nil, err
	}
	if err = r.withRetries(ctx, a, r.teacher.Advocate); model.Failed(err, model.Refused) {
		r.teacher.warn("the advocate's request was refused: " + err.Error())
	}
	return new(withReview(entry, a.Review)), err
}

// consolidate is the last phase. It lets the school draw its lessons, and seals and writes the curriculum.
func (r *run) consolidate(ctx context.Context, halt schemas.HaltReason) (Status, error) {
	env := r.teacher.env
	r.announce(PhaseConsolidate, nil)
	refused := r.refusal(ctx)
	if err := r.collectLeftoverSkills(ctx); err != nil {
		return Status{}, err
	}
	bugSkills, err := r.curriculum.ListBugs(r.bugs)
	if err != nil {
		return Status{}, err
	}
	if r.isEnrolled() {
		r.warnOfSchool(r.options.School.Consolidate(r.runLog.Source()))
	}
	status := r.status()
	status.HaltReason, status.Refused = halt, refused
	if halt != schemas.HaltUserAborted {
		status.CutShort = r.ending.cause(r.teacher.survey)
	}
	if env.Shard.isPart() {
		halt = "" // why one shard halted says nothing of the whole run
	}
	if r.search != nil {
		r.curriculum.Searches = []schemas.Search{*r.search}
	}
	var elapsed time.Duration
	if !env.Clock.IsFixed() {
		elapsed = max(time.Since(r.runLog.plan.Started), 0)
	}
	sealed, err := sealWith(r.curriculum, status.Spent, elapsed.Seconds(), halt, env.Clock.Stamp())
	if err != nil {
		return status, err
	}
	status.Disposition, _ = r.curriculum.Disposition(r.curriculum.Searches, halt)
	if r.teacher.Charter.Target != nil {
		curriculum, _ := jsondoc.Parse(sealed) // it has just been hashed
		status.Depth = r.depth.Report(curriculum)
	}
	interrupted := status.HaltReason == schemas.HaltUserAborted && !errors.Is(context.Cause(ctx), errCancelled)
	err = r.runLog.keepCurriculum(sealed, status.Standing, interrupted)
	_, outputErr := r.options.Output.Write(slices.Concat(bugSkills, sealed, []byte("\n")))
	return status, cmp.Or(outputErr, err)
}
