package teach

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// challenge searches for a counterexample among harder goals. It is given the reason
// for which teaching halted, and returns the one to record.
func (r *run) challenge(ctx context.Context, halt schemas.HaltReason) (schemas.HaltReason, error) {
	r.search = &schemas.Search{Skills: []string{}}
	if r.proposed == nil && r.curriculum.Covered > 0 && r.mayGoOn(ctx) {
		r.propose(ctx)
	}
	if r.proposed == nil && r.suspension == nil && int64(len(r.curriculum.Placements)) >= r.limits.MaxSkills {
		r.Observer.Warn("no challenge was tried, because max_skills leaves no room for one")
	}
	var goals []model.Challenge
	if r.proposed != nil {
		goals = r.proposed.Goals
		r.search.Strategy, r.search.Proposed = redact.Message(r.proposed.Strategy), int64(len(goals))
	}
	started := 0
	err := r.work(ctx, func() *Attempt {
		if started == len(goals) {
			return nil
		}
		goal := goals[started]
		started++
		cell, _ := r.Charter.Grid.Find(goal.Cell) // only cells of the grid were kept
		a := newAttempt(r.Charter, cell, r.router.try(cell))
		a.Goal, a.Challenge = &goal.Goal, started
		return a
	})
	// A search that used the last of the budget did not run out of it.
	if len(goals) > 0 && len(r.search.Skills) == len(goals) {
		return cmp.Or(budget.Exceeded(r.limits, r.meter.Spent().Charged), halt), err
	}
	return cmp.Or(r.halt(ctx), halt), err
}

// maxChallengedCells keeps the advocate's prompt short, unless more goals than that are wanted.
const maxChallengedCells = 40

func (r *run) propose(ctx context.Context) {
	r.phase(PhaseRetrieve, nil)
	request := model.ChallengeRequest{Invariant: r.invariant(), Count: r.Challenges, Seed: r.Charter.RNGSeed % (1 << 31)}
	covered := slices.DeleteFunc(slices.Collect(r.Charter.Grid.Cells()), func(cell int) bool { return !r.curriculum.IsCovered(cell) })
	rand.New(rand.NewPCG(uint64(request.Seed), 0)).Shuffle(len(covered), func(i, j int) { covered[i], covered[j] = covered[j], covered[i] })
	for _, number := range covered[:min(len(covered), max(r.Challenges, maxChallengedCells))] {
		cell := r.Charter.Grid.Cell(number)
		tools, _ := r.allowedTools(ctx, cell) // the body has covered this cell
		turns, _, _ := turnRange(cell)
		request.Cells = append(request.Cells, model.ChallengedCell{Cell: cell, Turns: turns, Tools: tools})
	}

	var proposed model.Challenges
	asking := &Attempt{Spent: &budget.Total{}}
	err := r.persist(ctx, asking, func(ctx context.Context, a *Attempt) (err error) {
		proposed, err = r.staff[RoleAdvocate].Challenge(ctx, request, account{r.Teacher, a})
		return err
	})
	if err != nil {
		r.Observer.Warn("the advocate proposed no challenge: " + err.Error())
		r.judge(outcome{attempt: asking, err: err, cancelled: ctx.Err() != nil}, true)
		return
	}
	proposed.Goals = slices.DeleteFunc(proposed.Goals, func(goal model.Challenge) bool {
		cell, err := r.Charter.Grid.Find(goal.Cell)
		return err != nil || !r.curriculum.IsCovered(cell) || strings.TrimSpace(goal.Goal.Text) == ""
	})
	proposed.Goals = proposed.Goals[:min(len(proposed.Goals), r.Challenges)]
	if len(proposed.Goals) == 0 {
		r.Observer.Warn("the advocate proposed no usable challenge")
	}
	r.proposed = &proposed
	r.note(journal.ChallengesProposed, journal.Data{Challenges: &proposed})
}
