// Package journal records a run as CloudEvents, and keeps the directory from which it can be resumed.
//
// A run directory holds:
//
//	run.json         the Plan, frozen before the first attempt
//	journal.jsonl    the events, only ever appended to
//	skills/HEX.json  each skill, by its content hash
//	curriculum.json  the result, once the run is over
//	survey.json      what exploring the MCP server found, if it was explored
//	bugs.json        the hashes of the skills that reproduce its bugs
//	setting-*.json   what the goal generator is told of each body
//	lock             held by the process that owns the run
//	.gitignore       keeps all this out of a commit
//	pause, cancel    requests to that process
package journal

import (
	"fmt"
	"time"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// The types of event. They are stored, so none may change its meaning.
const (
	// PhasePrefix and a phase's name mark the start of that phase.
	PhasePrefix = "supervisor.v1.phase."

	SkillCrystallized = "workbench.v1.SkillCrystallized"
	FrontierReported  = "supervisor.v1.FrontierReported"
	CurriculumSealed  = "supervisor.v1.CurriculumSealed"

	CallReserved       = "supervisor.v1.CallReserved"
	CallSettled        = "supervisor.v1.CallSettled"
	ProviderFailed     = "supervisor.v1.ProviderFailed"
	AttemptFinished    = "supervisor.v1.AttemptFinished"
	ChallengesProposed = "supervisor.v1.ChallengesProposed"
	RunPaused          = "supervisor.v1.RunPaused"
)

// An Event is a CloudEvent 1.0 in its JSON form.
type Event struct {
	SpecVersion     string    `json:"specversion"`
	ID              string    `json:"id"`
	Source          string    `json:"source"`
	Type            string    `json:"type"`
	Time            time.Time `json:"time"`
	DataContentType string    `json:"datacontenttype"`
	Data            Data      `json:"data"`
}

// Data is what an event says. Each type uses a few of the fields.
type Data struct {
	// Cell and Try name the attempt.
	Cell schemas.Cell `json:"cell,omitempty"`
	Try  int          `json:"try,omitempty"`
	// Challenge numbers the attempts at the advocate's harder goals, from 1.
	Challenge int `json:"challenge,omitempty"`

	// ContentHash is that of a skill or of the curriculum.
	ContentHash string             `json:"content_hash,omitempty"`
	Covers      bool               `json:"covers,omitempty"`
	Review      *model.Review      `json:"review,omitempty"`
	Declined    []model.Decline    `json:"declined,omitempty"`
	Error       string             `json:"error,omitempty"`
	Breakdown   *schemas.Breakdown `json:"breakdown,omitempty"`
	Seconds     float64            `json:"seconds,omitempty"`

	// Call is the id of the event that reserved a call, and Request the hash of what was asked.
	Call    string        `json:"call,omitempty"`
	Request string        `json:"request,omitempty"`
	Worst   *budget.Cost  `json:"worst,omitempty"`
	Spent   *budget.Total `json:"spent,omitempty"`
	// Reply is a model's answer, unredacted. It is kept only in a run directory.
	Reply []byte `json:"reply,omitempty"`

	Challenges *model.Challenges `json:"challenges,omitempty"`
	Standing   *Standing         `json:"standing,omitempty"`
}

// AttemptKey names an attempt within a run.
func AttemptKey(cell schemas.Cell, try int) string { return fmt.Sprint(cell.Key(), try) }

func (d Data) attemptKey() string { return AttemptKey(d.Cell, d.Try) }

// A Standing is how far a run has come.
type Standing struct {
	Skills       int                `json:"skills"`
	CellsCovered int                `json:"cells_covered"`
	CellsTotal   int                `json:"cells_total"`
	Bound        float64            `json:"wilson_lower_bound"`
	HaltReason   schemas.HaltReason `json:"halt_reason,omitempty"`
	// CutShort says so if an outage or a dead server ended the run.
	CutShort string `json:"cut_short,omitempty"`
}
