package outline

// wordings has every kind of statement.
var wordings = map[Kind]wording{
	// Those that rest on a difference in state.
	AlsoSets:   ofState(false, alsoSets),
	Defaults:   ofState(false, defaults),
	Replaces:   replaces,
	Appends:    appends,
	Overwrites: ofState(false, overwrites),
	Cascades:   ofState(false, cascades),
	Hides:      ofState(true, hides),
	Orphans:    ofState(true, orphans),
	Leaves:     ofState(false, leaves),
	Reveals:    reveals,

	// Those that rest on calls and their answers alone.
	KnownBug: knownBug, Refusal: refusal, ListedRefusal: refusal, ComesFirst: comesFirst, Unflagged: unflagged,
	UnknownAccepted: unknownAccepted, Workflow: workflow, Example: example,
}
