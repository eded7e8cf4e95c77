package bug

// ofState finds what the differences in state show.
func ofState(Session) []Bug { return nil }
