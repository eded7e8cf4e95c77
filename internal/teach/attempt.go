// Package teach produces a curriculum from a charter.
//
// Start at [Teacher.Run]. A run has five phases, each a function in phases.go: retrieve once, then route, act and
// learn for each [Attempt], and consolidate at the end. The phases work with three parts:
//
//   - the router says which cell comes next;
//   - the scheduler runs attempts side by side, and says when to stop;
//   - the runLog records events, and lets a durable run resume.
//
// The work on an attempt is done by stages: [Teacher.Goal], [Teacher.Lead], [Teacher.Examine] and
// [Teacher.Advocate]. A [Stage] runs one of them alone as a filter, and a [Collector] seals what filters made.
package teach

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// attemptVersion identifies an attempt among other documents.
const attemptVersion = "1"

// An Attempt is one try at one cell. Each stage fills in its own field.
type Attempt struct {
	Version string          `json:"attempt_version"`
	Charter json.RawMessage `json:"charter,omitempty"`
	Cell    schemas.Cell    `json:"cell,omitempty"`
	// Try counts the earlier attempts at this cell.
	Try  int   `json:"try"`
	Seed int64 `json:"seed"`
	// Challenge numbers the attempts at the advocate's harder goals, from 1.
	Challenge int `json:"-"`

	// Declined lists the models of a ladder that passed this attempt on.
	Declined []model.Decline `json:"declined,omitempty"`

	Goal        *model.Goal     `json:"goal,omitempty"`
	Skill       json.RawMessage `json:"skill,omitempty"`
	Examination *Examination    `json:"examination,omitempty"`
	Review      *model.Review   `json:"review,omitempty"`

	// Spent is nil if nothing is known of what the attempt cost.
	Spent   *budget.Total `json:"spent,omitempty"`
	Seconds float64       `json:"seconds,omitempty"`
	// Error says why the attempt ended without a skill. Later stages pass it on untouched.
	Error string `json:"error,omitempty"`
	// Outage is set if that was because the model's provider was down, and Breakdown if the body broke down.
	Outage    bool               `json:"outage,omitempty"`
	Breakdown *schemas.Breakdown `json:"breakdown,omitempty"`

	// earlierLeads is what an earlier attempt at the cell handed on.
	earlierLeads earlierLeads
	// isLed is set once a model has taken the goal on, until it passes the goal to the next.
	isLed bool
	// parsed is Skill in parsed form. Its Gates are nil until this process has sealed or verified the skill.
	parsed seal.Examined
}

// An Examination reports how a skill did, for whoever reads the pipeline. The seal stage ignores it, and examines
// the skill itself.
type Examination struct {
	Verdict schemas.Verdict `json:"verdict"`
	Gates   []schemas.Gate  `json:"gates"`
	Covers  bool            `json:"covers"`
	Reasons []string        `json:"reasons,omitempty"`
}

func newAttempt(c *charter.Charter, cell, try int) *Attempt {
	a := &Attempt{
		Version: attemptVersion, Charter: c.Source.Raw(), Cell: c.Grid.Cell(cell), Try: try, Spent: &budget.Total{},
	}
	// The seed depends on nothing else, so a cell is taught alike in any order and on any machine.
	origin := fmt.Appendf(nil, "%d %s %d", c.RNGSeed, a.Cell.Key(), try)
	if c.Repair != nil { // so that a repair never repeats an ancestor's seeds, whatever its rng_seed
		origin = append(origin, c.Repair.ParentCurriculum...)
	}
	sum := sha256.Sum256(origin)
	a.Seed = int64(binary.BigEndian.Uint32(sum[:]) >> 1) // model servers take 31 bits
	return a
}

// trial returns which of the charter's trials the attempt is, from 1, or 0 if the charter has none.
func (a *Attempt) trial(c *charter.Charter) int {
	if c.Trials == 0 {
		return 0
	}
	return a.Try + 1
}

// statedTrial returns the trial that the skill names, which is the one that counts, or 0 if it names none.
func (a *Attempt) statedTrial() int {
	if a.Error != "" {
		return a.Try + 1
	}
	trial, _ := a.parsed.Document.Get("evidence", "trial").Float()
	return int(trial)
}

func (a *Attempt) key() string { return journal.AttemptKey(a.Cell, a.Try) }

// event returns the data that names the attempt in a journal event.
func (a *Attempt) event() journal.Data {
	return journal.Data{Cell: a.Cell, Try: a.Try, Challenge: a.Challenge}
}

func (a *Attempt) charge(cost budget.Total) {
	if a.Spent != nil {
		*a.Spent = a.Spent.Plus(cost)
	}
}

func (a *Attempt) spent() budget.Total {
	if a.Spent == nil {
		return budget.Total{TokensUnknown: true, DollarsUnknown: true}
	}
	return *a.Spent
}
