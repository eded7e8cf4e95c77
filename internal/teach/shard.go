package teach

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/schemas"
)

// A Shard is one of Count parts of a run, counting from 1. The zero Shard is the whole run.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (s Shard, err error) {
	index, count, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(index) // a failure leaves 0, which is refused
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count {
		return Shard{}, fmt.Errorf("a shard is I/N with I from 1 to N, such as 2/4, and %q is not", text)
	}
	return s, nil
}

func (s Shard) isPart() bool { return s.Count > 0 }

func (s Shard) String() string {
	if !s.isPart() {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// owns reports whether the n-th pick, counting from 0, is dealt to this shard.
func (s Shard) owns(n int) bool { return !s.isPart() || n%s.Count == s.Index-1 }

// share is how many of the first n picks are dealt to this shard.
func (s Shard) share(n int64) int64 {
	if !s.isPart() {
		return n
	}
	share := n / int64(s.Count)
	if int64(s.Index) <= n%int64(s.Count) {
		share++
	}
	return share
}

// budget returns this shard's part of a budget. Time is not divided, since shards run side by side.
func (s Shard) budget(c *charter.Charter) schemas.Budget {
	whole, part := c.Budget, c.Budget
	part.MaxSkills, part.MaxTokens = s.share(whole.MaxSkills), s.share(whole.MaxTokens)
	if c.Trials > 0 && s.isPart() { // a cell's trials all go to one shard
		part.MaxSkills = s.share(int64(c.Grid.Total())) * int64(c.Trials)
	}
	if whole.MaxTokens > 0 && part.MaxTokens == 0 {
		part.MaxSkills = 0 // a MaxTokens of 0 means no limit, so the shard must be stopped another way
	}
	if whole.MaxDollars != nil && s.isPart() {
		part.MaxDollars = new(*whole.MaxDollars / float64(s.Count))
	}
	return part
}
