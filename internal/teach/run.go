package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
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
}

// A run is the state of the loop. Only the goroutine that called Run changes it.
type run struct {
	*Teacher
	Options
	earlier
	quota      quota
	router     *router
	curriculum *seal.Curriculum
	// search is set once the run has turned to challenges.
	search *schemas.Search
	// underWay is in the order of starting, which is also that of listing, so the result does not depend on timing.
	underWay []chan outcome
	failures int
	// stopped is set by what an attempt met, and stays set.
	stopped schemas.HaltReason
	// suspension is why no more attempts start although nothing has halted the run.
	suspension error
	// cutShort is set by the first attempt that would end otherwise if the run were resumed.
	cutShort bool
}

// Run teaches until a halting condition holds, and seals whatever was made. Cancelling ctx is one such
// condition. A durable run may instead pause, and seal nothing.
func (t *Teacher) Run(ctx context.Context, options Options) (Status, error) {
	r := &run{Teacher: t, Options: options, quota: quotaOf(t.Charter, t.env.Shard), curriculum: seal.NewCurriculum(t.Charter)}
	ctx, end, err := r.begin(ctx)
	if err != nil {
		return Status{}, err
	}
	defer end()
	if r.sealed != nil {
		return r.repeatSealed()
	}
	r.curriculum.ToolList = t.toolList(ctx)
	if err := r.retrieve(ctx); err != nil {
		return Status{}, err
	}
	err = r.work(ctx, r.route)
	halt := r.halt(ctx)
	// A shard that was dealt no cell has nothing to search, and an empty search would count as one that was cut short.
	if err == nil && r.Challenges > 0 && r.quota.cells > 0 {
		halt, err = r.challenge(ctx, halt)
	}
	if err != nil {
		return Status{}, err
	}
	if r.suspension != nil && r.journal.Dir != nil && ctx.Err() == nil {
		return r.pause()
	}
	return r.consolidate(ctx, halt)
}

func (r *run) phase(phase Phase, a *Attempt) {
	var data journal.Data
	if a != nil {
		data = a.named()
	}
	r.Observer.Phase(phase, data.Cell)
	r.note(journal.PhasePrefix+string(phase), data)
}

// note is for an event that nothing waits on. A failure stays with the journal, and ends the run at the next outcome.
func (r *run) note(eventType string, data journal.Data) { _, _ = r.journal.Record(eventType, data) }

// retrieve finds out what can be taught here, and warns of what cannot be reached.
func (r *run) retrieve(ctx context.Context) error {
	r.phase(PhaseRetrieve, nil)
	c := r.Charter
	if target, best := c.Rubric.CoverageTarget, coverage.BestBound(c); target != nil && best < *target {
		r.Observer.Warn(fmt.Sprintf("coverage_target is %v, but %.3f is the most that %d skill(s) over %d cell(s) can reach", *target, best, c.Budget.MaxSkills, c.Grid.Total()))
	}
	for _, doubt := range coverage.Doubts(c) {
		r.Observer.Warn(doubt)
	}
	// A run that is already out of time must still find its bodies, to go through its record in the same order.
	r.router = r.newRouter(context.WithoutCancel(ctx), r.Order, r.Observer.Warn)
	if err := r.explore(ctx, r.journal.Dir, r.Observer.Warn); err != nil {
		return err
	}
	if dir := r.journal.Dir; len(r.leads) == 1 && (dir == nil || dir.Plan.UnableLast) {
		r.router.isUnable = func(cell int) bool {
			return r.survey.Obstacle(c.Grid.Cell(cell)[coverage.DimensionTool]) != ""
		}
	}
	if len(r.finished) == 0 {
		r.note(journal.FrontierReported, journal.Data{Standing: new(r.status().Standing)})
	}
	return nil
}

func (r *run) route() *Attempt {
	cell, ok := r.router.next(len(r.underWay) == 0, r.curriculum.IsCovered)
	if !ok {
		return nil
	}
	return newAttempt(r.Charter, cell, r.router.try(cell))
}

func (r *run) consolidate(ctx context.Context, halt schemas.HaltReason) (Status, error) {
	r.phase(PhaseConsolidate, nil)
	r.archiveLessons()
	status := r.status()
	status.HaltReason, status.Refused = halt, r.suspension
	if r.env.Shard.isPart() {
		halt = "" // no reason of a part is true of the whole
	}
	if r.search != nil {
		r.curriculum.Searches = []schemas.Search{*r.search}
	}
	sealed, err := r.curriculum.Seal(consumed(status.Spent, r.elapsed().Seconds(), halt), r.env.Clock.Stamp())
	if err != nil {
		return status, err
	}
	status.Disposition = r.curriculum.Disposition(r.curriculum.Searches, halt)
	contentHash, _ := hash.Content(sealed) // it was just written
	r.note(journal.CurriculumSealed, journal.Data{ContentHash: contentHash, Standing: &status.Standing})
	interrupted := status.HaltReason == schemas.HaltUserAborted && !errors.Is(context.Cause(ctx), errCancelled)
	if err = r.journal.Err(); err == nil && r.journal.Dir != nil && !interrupted {
		err = r.journal.Dir.PutCurriculum(sealed)
	}
	_, outputErr := r.Output.Write(append(sealed, '\n'))
	return status, cmp.Or(outputErr, err)
}

func (r *run) elapsed() time.Duration {
	if r.env.Clock.IsFixed() {
		return 0
	}
	return max(time.Since(r.started), 0)
}

func consumed(spent budget.Total, seconds float64, halt schemas.HaltReason) schemas.BudgetConsumed {
	usage := spent.Usage()
	return schemas.BudgetConsumed{WallclockSeconds: int64(math.Round(seconds)), DollarsSpent: usage.Dollars, TokensConsumed: usage.Tokens, HaltReason: halt}
}

func (r *run) status() Status { return statusOf(r.curriculum, r.meter.Spent(), r.limits) }

func statusOf(c *seal.Curriculum, spent budget.Total, limits schemas.Budget) Status {
	return Status{
		Standing: journal.Standing{Skills: len(c.Placements), CellsCovered: c.Covered, CellsTotal: c.Charter.Grid.Total(), Bound: c.Bound()},
		Spent:    spent, Budget: limits,
	}
}
