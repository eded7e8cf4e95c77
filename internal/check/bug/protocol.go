package bug

// ofProtocol finds what single calls show.
func ofProtocol(Session) []Bug { return nil }
