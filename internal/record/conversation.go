package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// A Conversation is all that an agent did in one run, whatever format it was stored in.
type Conversation struct {
	// File and Line say where it starts, and Number which of the file's conversations it is, from 1.
	// Line is 0 if it is unknown.
	File         string
	Line, Number int
	// IsOneOfSeveral is set if the file has others, and ID is what its log calls it, if anything.
	IsOneOfSeveral bool
	ID             string
	// Format is the name by which people know the file's format.
	Format string

	// Task, Trial, Model and Reward are zero unless the file has them. Trial counts from 1.
	Task   string
	Trial  int
	Model  string
	Reward *float64

	// Edges are not yet redacted, numbered or hashed.
	Edges []schemas.Edge
	// Homes are the home directories that a profile hides. It may be nil.
	Homes *redact.Homes
	// Stored has the body, capabilities and evidence of a conversation that was a skill already.
	Stored seal.Draft
}

// Place names the conversation in messages.
func (c *Conversation) Place() string {
	if c.Line == 0 {
		return fmt.Sprintf("%s: conversation %d", c.File, c.Number)
	}
	return fmt.Sprintf("%s:%d: conversation %d", c.File, c.Line, c.Number)
}

// Draft returns the whole conversation as a skill that is ready to seal, with its model as evidence.
// Its time is that of its first edge, or "". Each draft has its own copy of the edges.
func (c *Conversation) Draft(profile schemas.Profile) seal.Draft {
	draft := c.Stored
	draft.Body, draft.Profile, draft.Edges = cmp.Or(draft.Body, schemas.BodyHost), profile, slices.Clone(c.Edges)
	draft.Evidence.Model = c.Model
	if profile != schemas.ProfileNone {
		draft.Evidence.Model = redact.Text(c.Model)
		c.hideHomes(draft.Edges)
	}
	draft.Name = cmp.Or(draft.Name, title(draft.Edges), "Conversation")
	draft.Description = cmp.Or(draft.Description, draft.Name)
	draft.At = c.start()
	draft.Origin = fmt.Sprintf("conversation:%s:%d:%d:%d:%s",
		redact.Text(c.Task), c.Trial, c.Number, len(c.Edges), redact.Text(draft.Name))
	return draft
}

// A Listing is a conversation as a list shows it. Its words are always redacted.
type Listing struct {
	File       string   `json:"file"`
	Number     int      `json:"conversation"`
	Format     string   `json:"format"`
	Task       string   `json:"task,omitempty"`
	Trial      int      `json:"trial,omitempty"`
	Model      string   `json:"model,omitempty"`
	Reward     *float64 `json:"reward,omitempty"`
	Calls      int      `json:"calls"`
	FirstWords string   `json:"first_words"`
}

// Listing describes the conversation.
func (c *Conversation) Listing() Listing {
	calls := 0
	for _, edge := range c.Edges {
		if edge.ToolCall != nil {
			calls++
		}
	}
	return Listing{
		c.File, c.Number, c.Format, redact.Text(cmp.Or(c.Task, c.ID)), c.Trial, redact.Text(c.Model), c.Reward, calls,
		firstWords(title(c.Edges)),
	}
}

func (c *Conversation) start() string {
	if len(c.Edges) == 0 {
		return ""
	}
	return c.Edges[0].TS
}

func (c *Conversation) hideHomes(edges []schemas.Edge) {
	if c.Homes == nil {
		return
	}
	for n, edge := range edges {
		edges[n].Observation = c.Homes.Replace(edge.Observation, "~")
		if edge.ToolCall != nil {
			call := *edge.ToolCall
			call.Arguments = c.Homes.Replace(call.Arguments, "~")
			edges[n].ToolCall = &call
		}
	}
}

// title returns the first line that the user wrote.
func title(edges []schemas.Edge) string {
	for _, edge := range edges {
		if edge.Kind == trace.UserMessage {
			said, _ := jsondoc.Parse(edge.Observation) // sealing reports one that is not JSON
			return FirstLine(said.Get("content"))
		}
	}
	return ""
}
