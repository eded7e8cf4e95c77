package outline

// wordings has every kind of statement.
var wordings = map[Kind]wording{
	// Those that rest on a difference in state.

	// Those that rest on calls and their answers alone.
	KnownBug: knownBug, Refusal: refusal, ListedRefusal: refusal, ComesFirst: comesFirst, Unflagged: unflagged,
	UnknownAccepted: unknownAccepted, Workflow: workflow, Example: example,
}
