package outline

// wordings has every kind of statement.
var wordings = map[Kind]wording{
	// Those that rest on a difference in state.
	AlsoSets:   ofState(false, alsoSets),
	Ignores:    ofState(false, ignores),
	Replaces:   replaces,
	Overwrites: ofState(false, overwrites),
	Cascades:   ofState(false, cascades),
	Hides:      ofState(true, hides),
	Leaves:     ofState(false, leaves),

	// Those that rest on calls and their answers alone.
	KnownBug: knownBug, Refusal: refusal, ListedRefusal: refusal, ComesFirst: comesFirst, Unflagged: unflagged,
	UnknownAccepted: unknownAccepted, Workflow: workflow, Example: example,
}
