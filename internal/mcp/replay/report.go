package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/supervisor/supervisor/internal/view/terminal"
)

// A Status says how well a skill's calls repeated.
type Status string

// The statuses.
const (
	// Exact means that every result has the recorded hash.
	Exact Status = "exact"
	// Structural means the same outcomes, and results of the recorded shape.
	Structural Status = "structural"
	// Failed means another outcome or shape, or a server that broke.
	Failed Status = "failed"
	// Inconclusive means that the calls could not be made, or their results not judged.
	Inconclusive Status = "inconclusive"
)

// A Report is the outcome of a replay.
type Report struct {
	// Passed means that every skill is exact or structural, and that no contract changed.
	Passed bool    `json:"passed"`
	Skills []Skill `json:"skills"`
}

// A Skill is the outcome for one skill.
type Skill struct {
	Name        string `json:"name"`
	File        string `json:"file"`
	ContentHash string `json:"content_hash"`
	Status      Status `json:"status"`
	// Calls counts those that were made.
	Calls  int    `json:"calls"`
	Reason string `json:"reason,omitempty"`
	// Difference is the first difference in the call that decided the status.
	Difference      *Difference `json:"difference,omitempty"`
	ContractChanges []Change    `json:"contract_changes"`
}

// A Difference is where a result departs from the record.
type Difference struct {
	Edge int    `json:"edge"`
	Tool string `json:"tool"`
	Mismatch
}

// A Mismatch holds two values as JSON text, cut and redacted. One that is absent is left out.
type Mismatch struct {
	Pointer  string `json:"pointer"`
	Recorded string `json:"recorded,omitempty"`
	Live     string `json:"live,omitempty"`
}

func (m Mismatch) String() string {
	return fmt.Sprintf("at %s: was %s, now %s", m.Pointer, cmp.Or(m.Recorded, "absent"), cmp.Or(m.Live, "absent"))
}

// The kinds of change to a contract.
const (
	versionChanged = "version"
	toolAdded      = "tool_added"
	toolRemoved    = "tool_removed"
	toolChanged    = "tool_changed"
	othersChanged  = "other_tools_changed"
)

// A Change is one way in which the server is not what a skill recorded.
type Change struct {
	Kind string `json:"kind"`
	Tool string `json:"tool,omitempty"`
	*Mismatch
}

func (c Change) String() string {
	switch c.Kind {
	case versionChanged:
		return fmt.Sprintf("the version was %s, now %s", c.Recorded, c.Live)
	case othersChanged:
		return "tools that the skill does not call were added, removed or changed; replay its curriculum to see which"
	case toolAdded:
		return fmt.Sprintf("the tool %q was added", c.Tool)
	case toolRemoved:
		return fmt.Sprintf("the tool %q was removed", c.Tool)
	}
	return fmt.Sprintf("the tool %q changed %s", c.Tool, c.Mismatch)
}

// Text writes the report for people. A change that many skills meet is told once.
func (r *Report) Text(w io.Writer) error {
	var out, changes bytes.Buffer
	counts, told := map[Status]int{}, map[string]bool{}
	for _, skill := range r.Skills {
		counts[skill.Status]++
		terminal.Linef(&out, "%-12s  %s", skill.Status, skill.Name)
		if skill.Reason != "" {
			terminal.Linef(&out, "  %s", skill.Reason)
		}
		if d := skill.Difference; d != nil {
			terminal.Linef(&out, "  edge %d (%s) differs %s", d.Edge, d.Tool, d.Mismatch)
		}
		for _, change := range skill.ContractChanges {
			if line := change.String(); !told[line] {
				told[line] = true
				terminal.Linef(&changes, "drift: %s", line)
			}
		}
	}
	if counts[Failed] > 0 && len(told) == 0 {
		terminal.Linef(&changes, "note: the contract is unchanged; "+
			"a call can also fail on what teaching or an earlier replay left in the server's state")
	}
	_, err := fmt.Fprintf(w, "%s%s%d exact, %d structural, %d failed, %d inconclusive; %d change(s) in the contract\n",
		&out, &changes, counts[Exact], counts[Structural], counts[Failed], counts[Inconclusive], len(told))
	return err
}
