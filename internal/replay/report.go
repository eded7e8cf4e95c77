package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/schemas"
)

// A Status says how well a skill's calls repeated.
type Status string

// The statuses.
const (
	// Exact means that every result has the recorded hash.
	Exact Status = "exact"
	// Structural means the same outcomes, and results that differ only where they may.
	Structural Status = "structural"
	// Failed means another outcome, shape or value, a gate that no longer passes, or a server that broke.
	Failed Status = "failed"
	// Inconclusive means that the calls could not be made, or their results not judged.
	Inconclusive Status = "inconclusive"
)

// A Report is the outcome of a replay.
type Report struct {
	// Passed means that every skill is exact or structural, and that no contract changed in a way that fails.
	Passed bool    `json:"passed"`
	Skills []Skill `json:"skills"`
	// Bugs are those of the evidence. Whether they are still there has no part in Passed.
	Bugs []Bug `json:"bugs,omitempty"`
	// Notes say what was not checked, and what to do about a failure.
	Notes []string `json:"notes,omitempty"`
	// OnlyBreaking is set if compatible changes were let pass.
	OnlyBreaking bool `json:"only_breaking,omitempty"`
}

// Passes reports whether one of the report's skills lets the replay pass.
func (r *Report) Passes(s Skill) bool {
	return (s.Status == Exact || s.Status == Structural) && !slices.ContainsFunc(s.ContractChanges, r.fails)
}

func (r *Report) fails(c Change) bool { return c.Impact == Breaking || !r.OnlyBreaking }

// ContractChanges lists the changes that the skills met, each once.
func (r *Report) ContractChanges() (changes []Change) {
	told := map[string]bool{}
	for _, skill := range r.Skills {
		for _, change := range skill.ContractChanges {
			if !told[change.String()] {
				told[change.String()], changes = true, append(changes, change)
			}
		}
	}
	return changes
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
	// ByValue is set if the results' values were compared. Only then are there ResultChanges and Masks.
	ByValue       bool           `json:"by_value"`
	ResultChanges []ResultChange `json:"result_changes,omitempty"`
	Masks         []Mask         `json:"masks,omitempty"`
	Gates         []LiveGate     `json:"gates,omitempty"`
}

// isBroken reports whether more is wrong than compatible changes.
func (s Skill) isBroken() bool {
	return s.Status == Inconclusive || s.Status == Failed && s.Reason != onlyCompatible ||
		slices.ContainsFunc(s.Gates, LiveGate.Regressed) ||
		slices.ContainsFunc(s.ContractChanges, func(c Change) bool { return c.Impact == Breaking })
}

const onlyCompatible = "a result has changed, in a compatible way"

// An Impact says whether a change can break a caller that relied on the record.
type Impact string

// The impacts.
const (
	Breaking   Impact = "breaking"
	Compatible Impact = "compatible"
)

// A ResultChange is one way in which a result is not the recorded one.
type ResultChange struct {
	// Kind is outcome_changed, or a [compare.Kind].
	Kind   string `json:"kind"`
	Impact Impact `json:"impact"`
	Difference
}

const outcomeChanged = "outcome_changed"

func (c ResultChange) String() string {
	if c.Pointer == "" {
		return fmt.Sprintf("%s: edge %d (%s) said %s, now %s", c.Impact, c.Edge, c.Tool, c.Recorded, c.Live)
	}
	verb := "differs"
	if c.Kind == string(compare.Reordered) {
		verb = "has another order"
	}
	return fmt.Sprintf("%s: edge %d (%s) %s %s", c.Impact, c.Edge, c.Tool, verb, c.Mismatch)
}

// A Mask is a place where a result differed, and was allowed to.
type Mask struct {
	Edge    int    `json:"edge"`
	Tool    string `json:"tool"`
	Pointer string `json:"pointer"`
	// By is time, id, rounding, second_run or ignore.
	By   string `json:"by"`
	What string `json:"what"`
}

func (m Mask) hidesAll() bool {
	return (m.What == compare.WholeValue || m.What == compare.WholeText) &&
		(compare.InData(m.Pointer) == "" || m.Pointer == "/content")
}

// A LiveGate is the verdict of one of the charter's gates on the live results.
type LiveGate struct {
	schemas.Gate
	PassedAsRecorded bool `json:"passed_as_recorded"`
}

// Regressed reports whether the gate passed as recorded, and does not now.
func (g LiveGate) Regressed() bool { return g.PassedAsRecorded && g.Verdict != schemas.Pass }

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
	// Summary is as in a [compare.Difference].
	Summary string `json:"summary,omitempty"`
}

func (m Mismatch) String() string {
	was, now := cmp.Or(m.Recorded, "absent"), cmp.Or(m.Live, "absent")
	text := fmt.Sprintf("from %s to %s", was, now)
	if m.Pointer != "" {
		text = fmt.Sprintf("at %s: was %s, now %s", m.Pointer, was, now)
	}
	if m.Summary != "" {
		text += "; " + m.Summary
	}
	return text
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
	Kind   string `json:"kind"`
	Impact Impact `json:"impact"`
	Tool   string `json:"tool,omitempty"`
	*Mismatch
	// onlyInOrder marks a tool that differs only in the order of a list within it.
	onlyInOrder bool
}

func (c Change) String() string {
	switch c.Kind {
	case versionChanged:
		return fmt.Sprintf("the version was %s, now %s", c.Recorded, c.Live)
	case othersChanged:
		return "tools that the skill does not call were added, removed or changed; replay its curriculum to see which"
	case toolAdded:
		if c.Mismatch != nil {
			return fmt.Sprintf("the tool %q was added, with %s as %s", c.Tool, c.Pointer, c.Live)
		}
		return fmt.Sprintf("the tool %q was added", c.Tool)
	case toolRemoved:
		return fmt.Sprintf("the tool %q was removed", c.Tool)
	}
	return fmt.Sprintf("the tool %q changed %s", c.Tool, c.Mismatch)
}
