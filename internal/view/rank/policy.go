package rank

import "github.com/supervisor/supervisor/schemas"

// A Policy records the terms on which a board was made, so that a reader can make it again.
type Policy struct {
	// CommissionRef is that of --charter.
	CommissionRef string   `json:"commission_ref,omitempty"`
	MinCoverage   *float64 `json:"min_coverage,omitempty"`
	// Require has the names of the --require- flags, less that prefix.
	Require []string `json:"require,omitempty"`
	// Keys are the fingerprints of the trusted keys.
	Keys   []string     `json:"keys,omitempty"`
	Replay *ReplayTerms `json:"replay,omitempty"`
}

// ReplayTerms say where submissions were replayed. They leave out the server's command and URL, which may be private.
type ReplayTerms struct {
	// On is "server" or "simulator".
	On         string              `json:"on"`
	KnownState *schemas.KnownState `json:"known_state,omitempty"`
	Tools      []string            `json:"allowed_tools,omitempty"`
}

// Terms returns what a board records of the replayer.
func (r *Replayer) Terms() *ReplayTerms {
	if r.Server == nil {
		return &ReplayTerms{On: "simulator", Tools: r.Tools}
	}
	return &ReplayTerms{On: "server", KnownState: r.Server.KnownState(), Tools: r.Tools}
}
