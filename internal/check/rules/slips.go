package rules

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

// Bounds on the search for slips, which changes no verdict.
const (
	longestToolName = 128
	mostComparisons = 200_000
)

// tools lists the tools that were called.
func (c *conversation) tools() []string {
	called := map[string]bool{}
	for _, made := range c.calls {
		if name := made.tool.TextBytes(); len(name) <= longestToolName {
			called[string(name)] = true
		}
	}
	return slices.Collect(maps.Keys(called))
}

// Slips says, for each rule, where it names a tool that was never called, but is spelt almost like one that was.
func (s *Set) Slips(called map[string]bool) [][]string {
	slips, known, left := make([][]string, len(s.rules)), slices.Sorted(maps.Keys(called)), mostComparisons
	for n, r := range s.rules {
		lists := r.require.ToolNames(r.params)
		if r.each != nil {
			lists = append(lists, r.each.ToolNames(r.params)...)
		}
		for _, names := range lists {
			if left -= len(names) * len(known); left < 0 {
				break
			}
			for _, name := range names {
				// A list that has both spellings, such as Bash and bash, means both.
				if meant, slipped := spelling.Slip(name, known); slipped && !slices.Contains(names, meant) {
					slips[n] = append(slips[n],
						scrub.Messagef("names the tool %q, which was never called; did you mean %q?", name, meant))
				}
			}
		}
		slices.Sort(slips[n])
		slips[n] = slices.Compact(slips[n])
	}
	return slips
}
