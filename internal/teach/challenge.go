package teach

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// challenge searches for a counterexample among harder goals. It is given the reason
// for which teaching halted, and returns the one to record.
func (r *run) challenge(ctx context.Context, halt schemas.HaltReason) (schemas.HaltReason, error) {
	r.search, r.scheduler.searching = &schemas.Search{Skills: []string{}}, true
	proposed := r.runLog.proposed
	if proposed == nil && r.curriculum.Covered > 0 && r.scheduler.mayGoOn(ctx) {
		proposed = r.propose(ctx)
	}
	isFull := int64(len(r.curriculum.Placements)) >= r.teacher.limits.MaxSkills
	if proposed == nil && r.scheduler.suspension == nil && isFull {
		r.teacher.warn("no challenge was tried, because max_skills leaves no room for one")
	}
	var goals []model.Challenge
	if proposed != nil {
		goals = proposed.Goals
		r.search.Strategy, r.search.Proposed = scrub.Message(proposed.Strategy), int64(len(goals))
	}
	started := 0
	err := r.loop(ctx, func() *Attempt {
		if started == len(goals) {
			return nil
		}
		goal := goals[started]
		started++
		cell, _ := r.teacher.Charter.Grid.Find(goal.Cell) // only cells of the grid were kept
		a := newAttempt(r.teacher.Charter, cell, r.router.try(cell))
		a.Goal, a.Challenge = &goal.Goal, started
		return a
	})
	// A search that tried every goal is complete, even if it used up the budget in doing so.
	if len(goals) > 0 && len(r.search.Skills) == len(goals) {
		return cmp.Or(budget.Exceeded(r.teacher.limits, r.teacher.meter.Spent().Charged), halt), err
	}
	return cmp.Or(r.scheduler.halt(ctx), halt), err
}

// warnOfFewChallenges says, before anything is spent, that the search cannot reach every cell.
func (r *run) warnOfFewChallenges() {
	asked, cells := int64(r.options.Challenges), r.teacher.env.Shard.share(int64(r.teacher.Charter.Grid.Total()))
	if 0 < asked && asked < cells && !r.teacher.Charter.HasScenarios() {
		r.teacher.warn(fmt.Sprintf("--challenge %d is too few to support the claim: each of the %d cells "+
			"needs one. It can still find a counterexample", asked, cells))
	}
}

// spread keeps up to limit goals, and a cell's second only after every cell's first. It also counts their cells.
func spread(goals []model.Challenge, limit int) (kept []model.Challenge, cells int) {
	var again []model.Challenge
	seen := map[string]bool{}
	for _, goal := range goals {
		if key := goal.Cell.Key(); seen[key] {
			again = append(again, goal)
		} else {
			kept, seen[key] = append(kept, goal), true
		}
	}
	return append(kept, again...)[:min(len(goals), limit)], min(len(seen), limit)
}

// maxChallengedCells keeps the advocate's prompt short, unless more goals than that are wanted.
const maxChallengedCells = 40

// propose asks the advocate for harder goals at some of the covered cells. It returns nil if the advocate fails.
func (r *run) propose(ctx context.Context) *model.Challenges {
	r.announce(PhaseRetrieve, nil)
	request := model.ChallengeRequest{
		Invariant: r.teacher.invariant(), Count: r.options.Challenges, Seed: r.teacher.Charter.RNGSeed % (1 << 31),
		Survey: r.teacher.survey,
	}
	covered := slices.DeleteFunc(slices.Collect(r.teacher.Charter.Grid.Cells()), func(cell int) bool {
		return !r.curriculum.IsCovered(cell)
	})
	random := rand.New(rand.NewPCG(uint64(request.Seed), 0))
	random.Shuffle(len(covered), func(i, j int) { covered[i], covered[j] = covered[j], covered[i] })
	for _, number := range covered[:min(len(covered), max(r.options.Challenges, maxChallengedCells))] {
		cell := r.teacher.Charter.Grid.Cell(number)
		tools, _ := r.teacher.allowedTools(ctx, cell) // the body has covered this cell
		turns, _, _ := turnRange(cell)
		request.Cells = append(request.Cells, model.ChallengedCell{Cell: cell, Turns: turns, Tools: tools})
	}

	var proposed model.Challenges
	asking := &Attempt{Spent: &budget.Total{}}
	err := r.withRetries(ctx, asking, func(ctx context.Context, a *Attempt) (err error) {
		proposed, err = r.teacher.staff[RoleAdvocate].Challenge(ctx, request, account{r.teacher, a})
		return err
	})
	if err != nil {
		r.teacher.warn("the advocate proposed no challenge: " + err.Error())
		r.scheduler.judge(outcome{attempt: asking, err: err, cancelled: ctx.Err() != nil}, true)
		return nil
	}
	proposed.Goals = slices.DeleteFunc(proposed.Goals, func(goal model.Challenge) bool {
		cell, err := r.teacher.Charter.Grid.Find(goal.Cell)
		return err != nil || !r.curriculum.IsCovered(cell) || strings.TrimSpace(goal.Goal.Text) == ""
	})
	var reached int
	if proposed.Goals, reached = spread(proposed.Goals, r.options.Challenges); reached == 0 {
		r.teacher.warn("the advocate proposed no usable challenge")
	} else if reached < min(len(covered), r.options.Challenges) {
		r.teacher.warn(fmt.Sprintf("the advocate has no goal for %d of %d cells, so the claim cannot be supported",
			len(covered)-reached, len(covered)))
	}
	r.runLog.note(journal.ChallengesProposed, journal.Data{Challenges: &proposed})
	return &proposed
}
