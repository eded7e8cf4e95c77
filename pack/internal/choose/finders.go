package choose

import "github.com/supervisor/supervisor/internal/check/outline"

// finders each list candidates, but none that other calls contradict or that the tool list already says.
// Those that their edges do not show are dropped later. Of equal worth, the earlier wins.
var finders = []func(*outline.Evidence) []candidate{
	// Those that rest on a difference in state.
	sideEffects, ignoredWrites, rewrites, unfinishedParents, removals,

	// Those that rest on calls and their answers alone.
	knownBugs, refusals, unknownIDs, workflows, examples,
}
