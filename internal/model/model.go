// Package model defines the three roles of the teaching panel.
//
// Each role's request is a type of its own that holds only what that role may
// see. None holds a gate's predicate, and none holds another role's prompt.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// A Model can play any role. It keeps nothing from one request to the next, and is safe for concurrent use.
type Model interface {
	Goal(ctx context.Context, request GoalRequest, account Account) (Goal, error)
	// Lead takes each turn from the conversation in order, and answers it there.
	Lead(ctx context.Context, request LeadRequest, conversation Conversation, account Account) error
	Review(ctx context.Context, request ReviewRequest, account Account) (Review, error)
	// Confidence is from 1 to 10, or 0 if the model gave no number.
	Confidence(ctx context.Context, request ConfidenceRequest, account Account) (int, error)
	Challenge(ctx context.Context, request ChallengeRequest, account Account) (Challenges, error)
}

// ErrOutOfSteps is wrapped by the error of a lead that went on calling tools, and never answered.
var ErrOutOfSteps = errors.New("still calling tools")

// A GoalRequest asks for a task that exercises an invariant under the conditions of one cell.
type GoalRequest struct {
	Invariant string
	Cell      schemas.Cell
	// Turns is how many messages the user should send.
	Turns     int
	Required  []string
	Forbidden []string
	Tools     []body.Tool
	// Setting is nil for a model that needs none, and in a run that 0.1.0 began.
	Setting *Setting
	// Instructions are the operator's additions to the prompt.
	Instructions string
	Seed         int64
}

// A Setting is where a task will be done.
type Setting struct {
	IsServer           bool
	ServerInstructions string
	// Examples are the charter's fixture_seeds.
	Examples []string
	State    []explore.Sight
	// IsUsersOwn is set if what a task changes stays changed.
	IsUsersOwn bool
}

// A Goal is the user's side of a conversation.
type Goal struct {
	// Title and Summary become the skill's name and description. Both default to Text.
	Title     string   `json:"title,omitempty"`
	Summary   string   `json:"summary,omitempty"`
	Text      string   `json:"text"`
	FollowUps []string `json:"follow_ups,omitempty"`
}

// A LeadRequest is what the lead knows besides the conversation.
type LeadRequest struct {
	Tools []body.Tool
	// Examples are the charter's fixture_seeds.
	Examples []string
	// Guidance is the lead's role and anchors.
	Guidance string
	// Memory is what the retrieve phase found: the user's notes, recent attempts and lessons.
	Memory string
	// Instructions are the operator's additions to the prompt.
	Instructions string
	// FailedTrace holds the edges of a weaker model's attempt at this cell, as they were sealed, but no examiner's.
	FailedTrace json.RawMessage
	// WantsRemark is set if the work is to become a skill, and the lead is asked what surprised it.
	WantsRemark bool
	// Skill is the SKILL.md of an installed skill.
	Skill string
	// ServerInstructions are what an MCP server tells every model that uses it.
	ServerInstructions string
	// Survey is what the built-in tester learned of the MCP server. It is nil for any other body.
	Survey *explore.Survey
	// Errors matches the text of a failed call, or is nil.
	Errors *regexp.Regexp
	Seed   int64
}

// A Conversation is the lead's only way to act. All of it is recorded.
type Conversation interface {
	// Next returns the user's next message, or false when there are no more.
	Next() (message string, ok bool)
	// BeginMessage is for a lead that knows which text and calls came together. It calls it before each such message.
	BeginMessage()
	Say(text string)
	// Call gives a Result for a call that was malformed, refused or failed. An error ends the attempt.
	Call(ctx context.Context, call body.Call) (body.Result, error)
}

// A ReviewRequest asks the advocate whether a sealed skill is a cheap pass.
type ReviewRequest struct {
	Invariant    string
	Cell         schemas.Cell
	Tools        []body.Tool
	Profile      schemas.Profile
	Capabilities []string
	Edges        json.RawMessage
	Brief        Brief
	// Checked is set if a scenario's checks looked at the outcome. Their edges are not among Edges.
	Checked bool
	// Shown has the tools whose effect a read in the skill shows. That read need not be among Edges.
	Shown map[string]bool
	// Errors matches the text of a failed call, or is nil.
	Errors *regexp.Regexp
	Seed   int64
}

// A Brief tells a reviewer what to look for.
type Brief struct {
	Lenses []Lens
	// SpareLenses are added for a second opinion.
	SpareLenses []Lens
	Guidance    string
}

// A Lens is one thing that a review looks for.
type Lens struct {
	Name  string
	Focus string
}

// A Review is advice. It can never change a verdict.
type Review struct {
	Opinion   schemas.Opinion `json:"opinion"`
	Rationale string          `json:"rationale,omitempty"`
	// CounterExample is a JSON object.
	CounterExample json.RawMessage `json:"counter_example,omitempty"`
	Findings       []Finding       `json:"findings,omitempty"`
	// DoublePass is set if a clean pass got a second opinion, which was clean too.
	DoublePass bool `json:"double_pass,omitempty"`
}

// A Finding is one fault that a review found.
type Finding struct {
	Lens     string   `json:"lens"`
	Severity Severity `json:"severity"`
	// Citation is a place that exists: an edge of the trace, or a file of a patch.
	Citation string `json:"citation"`
	Summary  string `json:"summary"`
}

// A Severity says how much a finding matters.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// A ConfidenceRequest asks a model of a ladder how sure it is that it could lead a goal.
type ConfidenceRequest struct {
	Goal  Goal
	Tools []body.Tool
	// Survey is what the built-in tester learned of the MCP server. It is nil for any other body.
	Survey *explore.Survey
	Seed   int64
}

// A Decline records that a model in a ladder passed an attempt on to the next model.
type Decline struct {
	Model string `json:"model"`
	// Confidence is 0 if the model gave no number in time.
	Confidence int `json:"confidence"`
	Threshold  int `json:"threshold"`
	// Reason is empty if the model was not confident enough.
	Reason schemas.HandoverReason `json:"reason,omitempty"`
}

// A ChallengeRequest asks the advocate for up to Count goals that might break the invariant in cells where it held.
type ChallengeRequest struct {
	Invariant string
	Cells     []ChallengedCell
	Count     int
	// Survey is as in [LeadRequest].
	Survey *explore.Survey
	Seed   int64
}

// A ChallengedCell is a covered cell. The advocate may read about its tools, but cannot call them.
type ChallengedCell struct {
	Cell  schemas.Cell
	Turns int
	Tools []body.Tool
}

// Challenges are harder goals, and the idea behind them.
type Challenges struct {
	Strategy string      `json:"strategy"`
	Goals    []Challenge `json:"goals"`
}

// A Challenge is a harder goal for one cell.
type Challenge struct {
	Cell schemas.Cell `json:"cell"`
	Goal Goal         `json:"goal"`
}

// An Account pays for one attempt's calls.
type Account interface {
	// Spend reserves worst, makes the call and settles up; a *budget.Exhausted means that the call was not made.
	// The call must report its usage even when it fails. The request identifies it within the
	// attempt, so that a resumed run may answer from its records. It is nil for a call that has other effects.
	Spend(
		ctx context.Context, request []byte, worst budget.Cost, call func(context.Context) (Reply, error),
	) ([]byte, error)
}

// A Reply is the answer to one paid call.
type Reply struct {
	Body  []byte
	Usage schemas.Usage
}

// A ProviderError means that a model's provider did not answer. It says nothing about the invariant.
type ProviderError struct {
	Err  error
	Kind Failure
	// Transient marks an outage that is worth waiting for. RetryAfter is the wait that the provider named, if any.
	Transient  bool
	RetryAfter *time.Duration
}

// A Failure says what a provider's error means for later requests.
type Failure int

const (
	// Outage may pass by itself: no connection, a rate limit, a fault of the server.
	Outage Failure = iota
	// Final meets every request until the user acts: a key that is refused, a quota that is spent.
	Final
	// Refused is the fault of this one request, so others may succeed: a 400, a flagged input, a reply cut short.
	Refused
)

// Failed reports whether err holds a *ProviderError of the given kind.
func Failed(err error, kind Failure) bool {
	provider, ok := errors.AsType[*ProviderError](err)
	return ok && provider.Kind == kind
}

func (e *ProviderError) Error() string { return e.Err.Error() }

func (e *ProviderError) Unwrap() error { return e.Err }
