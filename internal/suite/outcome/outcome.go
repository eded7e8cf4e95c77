// Package outcome is what one run of a suite found. Every format is written from it.
package outcome

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/verify"
)

// An Action is what a run did with its folder.
type Action string

// The actions.
const (
	Recorded Action = "recorded"
	Checked  Action = "checked"
	Updated  Action = "updated"
)

// A Run is the outcome of one run.
type Run struct {
	Passed bool   `json:"passed"`
	Action Action `json:"action"`
	Dir    string `json:"dir"`
	Cases  []Case `json:"cases"`
	// Changes has each change once, the breaking ones first. After an update they are the accepted ones.
	Changes []Change `json:"changes,omitempty"`
	// Lacks says what the server or the user's files have, and the suite does not.
	Lacks []string `json:"lacks,omitempty"`
	// NewBugs were not in the suite before this run, and KnownBugs were.
	NewBugs   []*verify.Bug `json:"new_bugs,omitempty"`
	KnownBugs []replay.Bug  `json:"known_bugs,omitempty"`
	Depth     *depth.Report `json:"depth,omitempty"`
	// Written names the files of the folder that were written or removed, and Removed the latter.
	Written []string `json:"written,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Accept is the command that accepts what failed, if one can.
	Accept string `json:"accept,omitempty"`
}

// Judge sets Passed. An update accepts all but a failed scenario.
func (r *Run) Judge() {
	r.Passed = !slices.ContainsFunc(r.Cases, func(c Case) bool { return c.Status == Failed }) &&
		(r.Action == Updated || !r.HasNews())
}

// HasNews reports whether there is a breaking change, a lack or a new bug.
func (r *Run) HasNews() bool {
	return len(r.Lacks)+len(r.NewBugs) > 0 ||
		slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Impact == replay.Breaking })
}

// A Status is how a case fared.
type Status string

// The statuses. Only Failed fails a run.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"
	Untested Status = "untested"
	Skipped  Status = "skipped"
)

// The kinds of case.
const (
	Tool     = "tool"
	Scenario = "scenario"
)

// A Case is a tool or a scenario.
type Case struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Calls counts those that were replayed.
	Calls int `json:"calls,omitempty"`
	// Reasons say what no change does: why it failed, or how to get it tested.
	Reasons []string `json:"reasons,omitempty"`
}

// A Change is one way in which the server is not as recorded.
type Change struct {
	Impact replay.Impact `json:"impact"`
	// Kind is as in a replay's report.
	Kind string `json:"kind"`
	Tool string `json:"tool,omitempty"`
	// Arguments are those of the first call that shows it, as JSON text. A change in the contract has a Message instead.
	Arguments string `json:"arguments,omitempty"`
	Message   string `json:"message,omitempty"`
	replay.Mismatch
	// After is the last call that wrote before that one, if that one only reads.
	After string `json:"after,omitempty"`
	// Alike counts the further answers that changed in the same way.
	Alike int `json:"alike,omitempty"`
	// Cases names those that met it.
	Cases []string `json:"cases,omitempty"`
}

// Diff returns the call, and then what it answered before and now.
func (c Change) Diff() []string {
	lines, place := []string{cmp.Or(c.Message, c.Tool+" "+c.Arguments)}, ""
	if c.Pointer != "" {
		place = c.Pointer + ": "
	}
	if c.Recorded != "" {
		lines = append(lines, "- "+place+c.Recorded)
	}
	if c.Live != "" {
		lines = append(lines, "+ "+place+c.Live)
	}
	if c.Summary != "" || c.Kind == string(compare.Reordered) {
		lines = append(lines, "  "+cmp.Or(c.Summary, "the same, in another order"))
	}
	if c.After != "" {
		lines = append(lines, "  the last write before it: "+c.After)
	}
	return lines
}
