package claudecode

import (
	"io"

	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/redact"
)

// Whole is all that a transcript shows the agent to have done. That includes the work before the first prompt, and
// that of a branch which was rewound, since its calls did run.
type Whole struct {
	Events []record.Event
	// Agents has the id of the subagent that a call started, by the call's id.
	Agents map[string]string
	// HasSubagents is set if subagents' records stand among the others.
	HasSubagents bool
}

// ReadWhole reads a transcript, and adds to homes those that it works in.
func ReadWhole(name string, src io.Reader, homes *redact.Homes) (*Whole, error) {
	r := NewReader(name, src)
	defer r.Close()
	r.whole, r.homes, r.Tally.Turns = &Whole{Agents: map[string]string{}}, homes, 1
	for {
		event, err := r.Next()
		if err == io.EOF {
			return r.whole, nil
		} else if err != nil {
			return nil, err
		}
		r.whole.Events = append(r.whole.Events, event)
	}
}
