package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/budget"
	"github.com/supervisor/supervisor/internal/charter"
	"github.com/supervisor/supervisor/internal/coverage"
	"github.com/supervisor/supervisor/internal/grid"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/wilson"
)

// maxFailures is how many attempts in a row may fail, or fail to cover, before a run halts.
const maxFailures = 3

// Options say how a run is carried out. None changes what counts as covered.
type Options struct {
	// Output gets each skill as it is made, and then the curriculum, a line each.
	Output io.Writer
	// Observer is told of progress.
	Observer Observer
	// Jobs is how many attempts may be under way at once.
	Jobs int
}

// A run is the state of the loop. Only the goroutine that called Run touches it.
type run struct {
	*Teacher
	Options
	curriculum *seal.Curriculum
	picker     *grid.Picker
	teachable  []int
	tries      map[int]int
	// underWay is in the order of starting, which is also that of listing, so the result does not depend on timing.
	underWay []chan outcome
	failures int
	// stopped is set by what an attempt met, and stays set.
	stopped schemas.HaltReason
	// refused is a provider's final refusal, after which no attempt starts.
	refused error
}

// An outcome is a finished attempt. It has an entry if it made a skill, and may have both that and an error.
type outcome struct {
	attempt *Attempt
	entry   *seal.Entry
	err     error
}

var errDeadline = errors.New("max_seconds is reached")

// Run teaches until a halting condition holds, and seals whatever was made. Cancelling ctx is one such condition.
func (t *Teacher) Run(ctx context.Context, options Options) (Status, error) {
	start := t.env.Clock.Now()
	ctx, cancel := withDeadline(ctx, t.Charter)
	defer cancel()
	r := &run{Teacher: t, Options: options, curriculum: seal.NewCurriculum(t.Charter), picker: t.Charter.Grid.NewPicker(), tries: map[int]int{}}
	if err := r.retrieve(ctx); err != nil {
		return Status{}, err
	}
	for r.startAttempts(ctx); len(r.underWay) > 0; r.startAttempts(ctx) {
		finished := <-r.underWay[0]
		r.underWay = r.underWay[1:]
		if err := r.learn(ctx, finished); err != nil {
			cancel()
			for _, pending := range r.underWay {
				<-pending
			}
			return Status{}, err
		}
	}
	return r.consolidate(ctx, t.env.Clock.Now().Sub(start))
}

func withDeadline(ctx context.Context, c *charter.Charter) (context.Context, context.CancelFunc) {
	seconds := c.Budget.MaxSeconds
	if seconds == 0 || seconds > int64(math.MaxInt64/time.Second) {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(seconds)*time.Second, errDeadline)
}

// retrieve finds out what can be taught here, and warns of what cannot be reached.
func (r *run) retrieve(ctx context.Context) error {
	r.Observer.Phase(PhaseRetrieve, nil)
	invariantPack, err := r.checkServer(ctx)
	if err == nil && invariantPack != nil {
		_, err = r.Output.Write(invariantPack)
	}
	if err != nil {
		return err
	}
	c := r.Charter
	if target, best := c.Rubric.CoverageTarget, coverage.BestBound(c); target != nil && best < *target {
		r.Observer.Warn(fmt.Sprintf("coverage_target is %v, but %.3f is the most that %d skill(s) over %d cell(s) can reach", *target, best, c.Budget.MaxSkills, c.Grid.Total()))
	}
	kinds, axis := []string{string(r.defaultBody())}, -1
	for a, dimension := range c.ManifestationSpace {
		if dimension.Dimension == coverage.DimensionBody {
			kinds, axis = dimension.Values, a
		}
	}
	byKind := make([][]int, len(kinds))
	for cell := range c.Grid.Cells() {
		kind := 0
		if axis >= 0 {
			kind = c.Grid.Position(cell, axis)
		}
		byKind[kind] = append(byKind[kind], cell)
	}
	for kind, cells := range byKind {
		if len(cells) == 0 {
			continue
		}
		if _, err := r.describe(ctx, schemas.Body(kinds[kind])); err != nil {
			r.Observer.Warn(fmt.Sprintf("%d cell(s) stay on the frontier, because the body %s is unavailable: %v", len(cells), kinds[kind], err))
		} else {
			r.teachable = append(r.teachable, cells...)
		}
	}
	r.picker.Open(r.teachable)
	return nil
}

// startAttempts starts no attempt that would be one too many if those under way all succeed.
func (r *run) startAttempts(ctx context.Context) {
	for len(r.underWay) < max(r.Jobs, 1) && r.refused == nil && r.halt(ctx, len(r.underWay)) == "" {
		cell, ok := r.route()
		if !ok {
			return
		}
		a := newAttempt(r.Charter, cell, r.tries[cell])
		r.tries[cell]++
		r.Observer.Phase(PhaseRoute, a.Cell)
		done := make(chan outcome, 1)
		r.underWay = append(r.underWay, done)
		go func() { done <- r.attempt(ctx, a) }()
	}
}

// route goes back to the cells that are still open only once every cell has had its turn.
func (r *run) route() (cell int, ok bool) {
	if cell, ok = r.picker.Pick(); ok || len(r.underWay) > 0 {
		return cell, ok
	}
	r.teachable = slices.DeleteFunc(r.teachable, r.curriculum.IsCovered)
	r.picker.Open(r.teachable)
	return r.picker.Pick()
}

func (r *run) attempt(ctx context.Context, a *Attempt) outcome {
	r.Observer.Phase(PhaseAct, a.Cell)
	err := r.Goal(ctx, a)
	if err == nil {
		err = r.Lead(ctx, a)
	}
	if err != nil {
		return outcome{attempt: a, err: err}
	}
	r.Observer.Phase(PhaseLearn, a.Cell)
	entry, err := examine(r.Charter, a)
	if err != nil {
		return outcome{attempt: a, err: err}
	}
	err = r.Advocate(ctx, a)
	entry = withReview(entry, a.Review)
	return outcome{a, &entry, err}
}

// learn takes in a finished attempt. It fails only if the output does.
func (r *run) learn(ctx context.Context, o outcome) error {
	a, covers := o.attempt, false
	if o.entry != nil {
		if _, err := r.Output.Write(append(a.Skill, '\n')); err != nil {
			return err
		}
		r.curriculum.List(*o.entry)
		covers = o.entry.Placement.Covers()
		a.Examination.Covers, a.Examination.Reasons = covers, o.entry.Placement.Reasons
	} else {
		a.Error = redact.Message(o.err.Error())
	}
	var exhausted *budget.Exhausted
	var provider *model.ProviderError
	switch {
	case errors.As(o.err, &provider) && provider.Final:
		r.refused = provider
	case errors.As(o.err, &exhausted):
		r.stopped = cmp.Or(r.stopped, exhausted.Reason)
	case covers:
		r.failures = 0
	case ctx.Err() == nil:
		if r.failures++; r.failures >= maxFailures {
			r.stopped = cmp.Or(r.stopped, schemas.HaltConsecutiveFailures)
		}
	}
	r.Observer.Finished(a, statusOf(r.curriculum, r.meter.Spent()))
	return nil
}

// halt names the first halting condition that holds, supposing that pending more attempts cover their cells.
func (r *run) halt(ctx context.Context, pending int) schemas.HaltReason {
	spent := r.meter.Spent().Charged
	reason := cmp.Or(
		budget.Exceeded(r.Charter.Budget, spent), // an overrun must be admitted, whatever else is true
		haltByCount(r.Charter, len(r.curriculum.Placements)+pending, r.curriculum.Covered+pending),
		r.meter.Reached(), r.stopped,
	)
	switch {
	case reason != "" || ctx.Err() == nil:
		return reason
	case errors.Is(context.Cause(ctx), errDeadline):
		return schemas.HaltMaxSeconds
	}
	return schemas.HaltUserAborted
}

// haltByCount holds the halting conditions that a verifier can recompute.
func haltByCount(c *charter.Charter, skills, covered int) schemas.HaltReason {
	total := c.Grid.Total()
	switch target := c.Rubric.CoverageTarget; {
	case int64(skills) >= c.Budget.MaxSkills:
		return schemas.HaltMaxSkills
	case target != nil && wilson.Lower(min(covered, total), total) >= *target:
		return schemas.HaltCoverageTarget
	case covered >= total:
		return schemas.HaltFrontierEmpty
	}
	return ""
}

func (r *run) consolidate(ctx context.Context, elapsed time.Duration) (Status, error) {
	r.Observer.Phase(PhaseConsolidate, nil)
	status := statusOf(r.curriculum, r.meter.Spent())
	status.Halt, status.Refused = r.halt(ctx, 0), r.refused
	sealed, err := r.curriculum.Seal(consumed(status.Spent, elapsed.Seconds(), status.Halt), r.env.Clock.Stamp())
	if err == nil {
		_, err = r.Output.Write(append(sealed, '\n'))
	}
	return status, err
}

func consumed(spent budget.Total, seconds float64, halt schemas.HaltReason) schemas.BudgetConsumed {
	usage := spent.Usage()
	return schemas.BudgetConsumed{WallclockSeconds: int64(math.Round(seconds)), DollarsSpent: usage.Dollars, TokensConsumed: usage.Tokens, HaltReason: halt}
}

func statusOf(c *seal.Curriculum, spent budget.Total) Status {
	return Status{Skills: len(c.Placements), Covered: c.Covered, Cells: c.Charter.Grid.Total(), Bound: c.Bound(), Spent: spent, Budget: c.Charter.Budget}
}
