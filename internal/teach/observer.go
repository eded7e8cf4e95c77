package teach

import (
	"math"

	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
	"github.com/supervisor/supervisor/wilson"
)

// A Phase is one of the five steps of the loop.
type Phase string

// The phases, in order. The middle three repeat for each attempt.
const (
	PhaseRetrieve    Phase = "retrieve"
	PhaseRoute       Phase = "route"
	PhaseAct         Phase = "act"
	PhaseLearn       Phase = "learn"
	PhaseConsolidate Phase = "consolidate"
)

// An Observer follows a run. It may be called from several goroutines at once.
type Observer interface {
	// Phase has no cell for retrieve and consolidate.
	Phase(phase Phase, cell schemas.Cell)
	// Finished is told of each attempt, which has either an Error or an Examination.
	Finished(attempt *Attempt, status Status)
	Warn(message string)
}

// A Status is where a run stands.
type Status struct {
	// Standing has a halt reason only at the end. It has none even then if the run just ran out of cells that it could
	// teach.
	journal.Standing
	Spent  budget.Total
	Budget schemas.Budget
	// TrialsPassed counts among Trials, which is 0 unless the charter has trials.
	TrialsPassed, Trials int
	// Disposition is set when the run is sealed.
	Disposition schemas.Disposition
	// Depth is set when the run is sealed, if it taught a server.
	Depth *depth.Report
	// Bugs are set when the run is sealed, worst first.
	Bugs []*verify.Bug
	// Paused says why a durable run stopped without being sealed.
	Paused string
	// Refused is set if the run was ended by something that the user must put right, such as a bad key.
	Refused error
}

// Overrun reports whether a model charged more than was reserved for it, and took the run past a limit.
func (s Status) Overrun() bool { return budget.Exceeded(s.Budget, s.Spent.Charged) != "" }

// sealWith seals a curriculum with what was spent on it.
func sealWith(
	c *seal.Curriculum, spent budget.Total, seconds float64, halt schemas.HaltReason, at string,
) ([]byte, error) {
	usage, isEstimate := spent.Stated(c.Charter.Budget)
	c.HasEstimatedCost = isEstimate
	return c.Seal(schemas.BudgetConsumed{
		WallclockSeconds: int64(math.Round(seconds)), DollarsSpent: usage.Dollars,
		TokensConsumed: usage.Tokens, HaltReason: halt,
	}, at)
}

// statusOf is asked after each attempt, so it goes by running counts, and never through the skills.
func statusOf(c *seal.Curriculum, spent budget.Total, limits schemas.Budget) Status {
	s := Status{
		Standing: journal.Standing{
			Skills: len(c.Placements), CellsCovered: c.Covered, CellsTotal: c.Charter.Grid.Total(), Bound: c.Bound(),
		},
		Spent: spent, Budget: limits, Bugs: c.Bugs, Trials: c.Charter.TotalTrials(),
	}
	if s.Trials > 0 {
		s.TrialsPassed, s.Bound = c.Covering, wilson.ClusteredLower(c.Covering, s.Trials, s.CellsTotal)
	}
	return s
}
