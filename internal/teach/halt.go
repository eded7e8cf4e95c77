package teach

import (
	"context"
	"errors"
	"math"
	"sort"
	"time"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/wilson"
)

// maxFailures is how many attempts in a row may fail, or fail to cover, before a run halts.
const maxFailures = 3

// The causes with which a run's context ends, besides an interrupt.
var (
	errDeadline  = errors.New("max_seconds is reached")
	errCancelled = errors.New("the run was cancelled")
)

func withDeadline(ctx context.Context, started time.Time, limits schemas.Budget) (context.Context, context.CancelFunc) {
	if limits.MaxSeconds == 0 || limits.MaxSeconds > int64(math.MaxInt64/time.Second) {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, started.Add(time.Duration(limits.MaxSeconds)*time.Second), errDeadline)
}

// haltLimits are the halting conditions that a verifier can recompute.
type haltLimits struct {
	skills, cells int64
	// enough is the reason to halt once that many cells are covered.
	enough schemas.HaltReason
}

func haltLimitsOf(c *charter.Charter, shard Shard) haltLimits {
	if c.Trials > 0 { // no coverage is enough to stop early
		return haltLimits{skills: shard.budget(c).MaxSkills, cells: math.MaxInt64}
	}
	total := c.Grid.Total()
	cells, enough := total, schemas.HaltFrontierEmpty
	if target := c.Rubric.CoverageTarget; target != nil && wilson.Lower(total, total) >= *target {
		cells = sort.Search(total, func(k int) bool { return wilson.Lower(k, total) >= *target })
		enough = schemas.HaltCoverageTarget
	}
	return haltLimits{shard.budget(c).MaxSkills, shard.share(int64(cells)), enough}
}

func (q haltLimits) halt(skills, covered int) schemas.HaltReason {
	switch {
	case int64(skills) >= q.skills:
		return schemas.HaltMaxSkills
	case int64(covered) >= q.cells:
		return q.enough
	}
	return ""
}
