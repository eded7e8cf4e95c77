package outline

// wordings has every kind of statement.
var wordings = map[Kind]wording{
	// Those that rest on a difference in state.
	AlsoSets:   ofState(3, alsoSets),
	Ignores:    ofState(3, ignores),
	Replaces:   replaces,
	Overwrites: ofState(3, overwrites),
	Cascades:   ofState(3, cascades),
	Hides:      ofState(4, hides),
	Leaves:     ofState(3, leaves),

	// Those that rest on calls and their answers alone.
	KnownBug: knownBug, Refusal: refusal, ListedRefusal: refusal, ComesFirst: comesFirst, Unflagged: unflagged,
	UnknownAccepted: unknownAccepted, Workflow: workflow, Example: example,
}
