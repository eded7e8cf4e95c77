package bug

// The messages of a breakdown that show a bug. They are stored in evidence.
const (
	Died     = "the server ended without an answer"
	Hung     = "the server gave no answer in time"
	NoObject = "the answer is not a JSON object"
)

// ofProtocol finds what single calls show.
func ofProtocol(Session) []Bug { return nil }
