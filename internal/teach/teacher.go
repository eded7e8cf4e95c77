package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/faculty"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/teach/installed"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// An Environment is what the user's flags and settings make available. A charter can only choose from it.
type Environment struct {
	// Model returns the named model, or says why it cannot serve within the budget.
	Model  func(name string, limits schemas.Budget) (model.Model, error)
	Bodies map[schemas.Body]body.Body
	// Server is nil unless the user named an MCP server.
	Server Server
	Clock  clock.Clock
	// Instructions are the operator's, for the goal generator and the lead.
	Instructions string
	// Skill is nil unless the lead is given an installed skill.
	Skill *installed.Skill
	// Registry is nil for the embedded one.
	Registry *faculty.Registry
	Shard    Shard
}

// A Server returns an MCP server as the body for a charter with mcp_targets. Its Describe checks the charter's pins.
type Server func(c *charter.Charter) (body.Body, error)

// A Role is a seat on the panel.
type Role string

// The roles that a model can take. The examiner is never one.
const (
	RoleGoal     Role = "goal"
	RoleLead     Role = "lead"
	RoleAdvocate Role = "advocate"
)

// A Teacher runs the stages for one charter. Its stages are safe for concurrent use.
type Teacher struct {
	Charter *charter.Charter
	env     Environment
	// limits is the charter's budget, or a shard's part of it.
	limits  schemas.Budget
	meter   *budget.Meter
	journal *journal.Journal
	// past and memory are set by the retrieve phase. They shape prompts, and nothing else.
	past   school.Past
	memory string
	staff  map[Role]model.Model
	// leads has the one lead, or the models of the ladder.
	leads  []model.Model
	server body.Body
	// served describes the MCP server, once it has been checked. It is nil if the charter teaches none.
	served *body.Description
	// hasFirstPrompts is set in a run that 0.1.0 began. A paid reply is found again by its prompt, so those are kept.
	hasFirstPrompts bool
	// survey is nil unless a lead has explored the server.
	survey *explore.Survey
	// efforts is nil unless the run has a focus.
	efforts map[string]explore.Effort
	// warn is set when a run or a stage begins.
	warn func(string)
	// isDown is set from when an outage has outlasted the waiting until a call is answered.
	isDown atomic.Bool
	// tourBroke is set once the server has died or hung over a resource or a prompt.
	tourBroke atomic.Bool

	descriptions perBody[*body.Description]
	settings     perBody[*model.Setting]
}

// A perBody works something out once for each kind of body, and remembers the answer or the error.
type perBody[T any] struct{ answers sync.Map }

func (p *perBody[T]) once(kind schemas.Body, find func() (T, error)) (T, error) {
	answer, _ := p.answers.LoadOrStore(kind, sync.OnceValues(find))
	return answer.(func() (T, error))()
}

// New finds the models for the given roles, so that one which cannot serve is reported before any work starts.
func New(c *charter.Charter, env Environment, roles ...Role) (*Teacher, error) {
	limits := env.Shard.budget(c)
	t := &Teacher{
		Charter: c, env: env, limits: limits, meter: budget.NewMeter(limits), warn: func(string) {},
		journal: journal.New(journal.Plan{}, nil, nil, env.Clock), staff: map[Role]model.Model{},
	}
	var err error
	if env.Server != nil {
		if t.server, err = env.Server(c); err != nil {
			return nil, err
		}
	}
	for _, role := range roles {
		if err := t.findModelsFor(role); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Teacher) findModelsFor(role Role) (err error) {
	if role == RoleGoal && t.Charter.HasScenarios() { // each scenario has its goal
		return nil
	}
	if role != RoleLead {
		t.staff[role], err = t.env.Model(t.modelName(role), t.limits)
		return err
	}
	for _, name := range t.leadNames() {
		lead, err := t.env.Model(name, t.limits)
		if err != nil {
			return err
		}
		t.leads = append(t.leads, lead)
	}
	return nil
}

func (t *Teacher) modelName(role Role) string {
	c := t.Charter
	switch role {
	case RoleGoal:
		return cmp.Or(c.Faculty.GoalGen, c.Model)
	case RoleAdvocate:
		return cmp.Or(c.Faculty.Advocate, c.CriticModel, c.Model)
	}
	return cmp.Or(c.Faculty.Lead, c.Model)
}

// defaultBody is the body of a cell that names none. An MCP server runs on the host.
func (t *Teacher) defaultBody() schemas.Body {
	if t.Charter.Target != nil {
		return cmp.Or(t.Charter.Body, schemas.BodyHost)
	}
	return cmp.Or(t.Charter.Body, schemas.BodySimulator)
}

func (t *Teacher) bodyOf(cell schemas.Cell) schemas.Body {
	return cmp.Or(schemas.Body(cell[coverage.DimensionBody]), t.defaultBody())
}

// findBody returns the body of the given kind, or says why there is none. It never substitutes another kind.
func (t *Teacher) findBody(kind schemas.Body) (body.Body, error) {
	switch target := t.Charter.Target; {
	case target != nil && t.server == nil:
		return nil, fmt.Errorf("the charter teaches the MCP server %q, so name its command or URL with --mcp",
			target.ServerID)
	case target != nil && kind != t.defaultBody():
		return nil, fmt.Errorf("the charter teaches an MCP server, whose body is %s", t.defaultBody())
	case target != nil:
		return t.server, nil
	case t.env.Bodies[kind] == nil:
		return nil, fmt.Errorf("there is no body %q", kind)
	}
	return t.env.Bodies[kind], nil
}

// describe returns a body's tools.
func (t *Teacher) describe(ctx context.Context, kind schemas.Body) (*body.Description, error) {
	return t.descriptions.once(kind, func() (*body.Description, error) {
		b, err := t.findBody(kind)
		if err != nil {
			return nil, err
		}
		description, err := b.Describe(ctx)
		return t.withCleanInstructions(description), err
	})
}

// checkServer fails if the MCP server is missing, broken or not the one that the charter pins. It returns the
// invariant pack that must travel with the skills, as a line, or nil if the charter teaches no server.
func (t *Teacher) checkServer(ctx context.Context) ([]byte, error) {
	if t.Charter.Target == nil {
		return nil, nil
	}
	description, err := t.describe(ctx, t.defaultBody())
	if err != nil {
		return nil, err
	}
	t.served = description
	allowsNone := len(body.Allowed(t.Charter, description)) == 0
	if withheld := t.withheld(); withheld != nil && (t.Charter.HasScenarios() || allowsNone) {
		return nil, errors.New("nothing was called, since " + strings.Join(withheld, "; and "))
	}
	if allowsNone {
		return nil, errors.New("the charter allows none of the server's tools; " +
			"name those that may be called in its tool_subset, or with --allow-tool")
	}
	return append(slices.Clone(description.InvariantPack), '\n'), nil
}

// withheld explains, with a line for each reason, which of the tools that the charter needs will not be called.
// Scenarios need the tools that they name; one without a solution needs all that the charter allows.
func (t *Teacher) withheld() (lines []string) {
	c := t.Charter
	isNeeded := func(name string) bool {
		return slices.Contains(c.Target.ToolSubset, name) && !t.hasEverySolution() ||
			slices.ContainsFunc(c.Scripts, func(s *scenario.Scenario) bool {
				return slices.ContainsFunc(s.Calls(), func(call *scenario.Call) bool { return call.Tool == name })
			})
	}
	for _, why := range []body.Withholding{body.MayChangeData, body.ReachesOutside} {
		var names []string
		for _, tool := range t.served.Tools {
			if tool.Withheld == why && isNeeded(tool.Name) {
				names = append(names, tool.Name)
			}
		}
		if names != nil {
			lines = append(lines, why.Explain(names...))
		}
	}
	return lines
}

func (t *Teacher) allowedTools(ctx context.Context, cell schemas.Cell) ([]body.Tool, error) {
	description, err := t.describe(ctx, t.bodyOf(cell))
	if err != nil {
		return nil, err
	}
	return body.Allowed(t.Charter, description), nil
}

// invariant returns the description of the invariant. Models are told nothing else of what is being tested.
func (t *Teacher) invariant() string {
	var said []string
	for _, rule := range t.Charter.Rules {
		said = append(said, rule.Says)
	}
	return cmp.Or(t.Charter.InvariantRef.FormalDefinition, strings.Join(said, " "), t.Charter.InvariantRef.InvariantID)
}
