package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// turnRange returns how many user messages a cell allows.
func turnRange(cell schemas.Cell) (fewest, most int, fixed bool) {
	switch cell[coverage.DimensionTurns] {
	case coverage.Single:
		return 1, 1, true
	case coverage.Short:
		return 2, 4, true
	case coverage.Long:
		return 5, 6, true
	}
	return 1, 1, false
}

// Goal has the goal generator write the user's side of the conversation. A scenario has its own goal.
func (t *Teacher) Goal(ctx context.Context, a *Attempt) error {
	if t.Charter.HasScenarios() {
		s := t.writtenScenario(a.Cell)
		a.Goal = &model.Goal{Title: s.ID, Text: s.Goal} // any ${…} is filled in after the set-up
		return nil
	}
	tools, err := t.allowedTools(ctx, a.Cell)
	if err != nil {
		return err
	}
	setting, err := t.setting(ctx, t.bodyOf(a.Cell))
	if err != nil {
		return err
	}
	fewest, most, _ := turnRange(a.Cell)
	goal, err := t.staff[RoleGoal].Goal(ctx, model.GoalRequest{
		Invariant: t.invariant(), Cell: a.Cell,
		Turns: fewest + int(uint64(a.Seed)%uint64(most-fewest+1)), Tools: tools, Seed: a.Seed,
		Instructions: t.env.Instructions, Setting: setting,
		Required: t.Charter.Rubric.RequiredCapabilities, Forbidden: t.Charter.Rubric.ForbiddenCapabilities,
	}, account{t, a})
	if err != nil {
		return err
	}
	if strings.TrimSpace(goal.Text) == "" {
		return errors.New("the goal generator wrote no goal")
	}
	a.Goal = &goal
	return nil
}

// stockFollowUps are what the user says when a cell needs more turns than the goal has.
var stockFollowUps = []string{
	"Check the result once more, and tell me what you see.",
	"Is there anything else that I should know about it?",
	"Look at it one more way, without changing anything.",
	"Sum up what you did.",
}

// turns returns the user's messages for a goal. It pads or joins them to get as many as the cell calls for.
func turns(goal *model.Goal, cell schemas.Cell) []string {
	messages := append([]string{goal.Text}, goal.FollowUps...)
	fewest, most, fixed := turnRange(cell)
	if missing := fewest - len(messages); missing > 0 {
		return append(messages, stockFollowUps[len(stockFollowUps)-missing:]...)
	}
	if fixed && len(messages) > most {
		return append(messages[:most-1], strings.Join(messages[most-1:], "\n\n"))
	}
	return messages
}

type conversation struct {
	*body.Recorder
	unsaid      []string
	takesRemark bool
}

// wantsRemark is false in a measurement, where the lead should work as it would for a user. It is also false where a
// check reads the reply: free text cannot be split for certain, and a wrong split would meet or fail the check.
func (t *Teacher) wantsRemark(cell schemas.Cell) bool {
	return t.Charter.Trials == 0 && !t.hasFirstPrompts && !t.checksReply(cell)
}

// Say records a remark apart from the answer.
func (c *conversation) Say(text string) {
	remark := ""
	if c.takesRemark {
		text, remark = model.SplitRemark(text)
	}
	if text != "" || remark != "" { // "Surprise: none" alone is no answer
		c.Recorder.Say(text, remark)
	}
}

func (c *conversation) Next() (message string, ok bool) {
	if len(c.unsaid) == 0 {
		return "", false
	}
	message, c.unsaid = c.unsaid[0], c.unsaid[1:]
	c.Hear(message)
	return message, true
}

// Lead has the lead teacher work through the goal in a fresh body, and seals what was recorded.
func (t *Teacher) Lead(ctx context.Context, a *Attempt) error {
	kind := t.bodyOf(a.Cell)
	description, err := t.describe(ctx, kind)
	if err != nil {
		return err
	}
	work := t.converse
	if t.Charter.HasScenarios() {
		work = t.leadScenario
	}
	again := t.prepareSecondRun(ctx, a.Cell, description)
	defer again.close()
	a.Declined, a.isLed = nil, false
	edges, err := work(ctx, a, description)
	for err != nil && t.passToNextLead(ctx, a, err) {
		edges, err = work(ctx, a, description)
	}
	if err != nil {
		return err
	}
	t.warnOfOverRedaction(a.Cell, edges)
	rules := t.rulesFor(a.Cell, edges)
	second, err := again.run(ctx, edges, rules)
	if err != nil {
		return err
	}
	return t.seal(a, seal.Draft{
		Name: cmp.Or(a.Goal.Title, a.Goal.Text), Description: cmp.Or(a.Goal.Summary, a.Goal.Text),
		Body: kind, Profile: t.profileOf(a.Cell), Rules: rules,
		Declared: t.Charter.Rubric.RequiredCapabilities, Edges: edges,
		Evidence: schemas.Evidence{
			Model: t.teacherOf(a), Usage: a.spent().Usage(), Manifestation: a.Cell, CharterRef: t.Charter.Ref,
			MCP: seal.ContractFor(t.Charter, description.Contract, edges), KnownState: description.KnownState,
			SecondRun: second, ErrorPattern: t.ownErrorPattern(), Trial: a.trial(t.Charter), Skill: t.givenSkill(a),
			HandedOn: a.handovers(),
		},
		Origin: fmt.Sprint(t.Charter.Ref, a.Cell.Key(), a.Try), At: t.env.Clock.Stamp(),
	})
}

// converse takes the lead through a goal that has no checks.
func (t *Teacher) converse(ctx context.Context, a *Attempt, description *body.Description) ([]schemas.Edge, error) {
	lead, err := t.firstConfidentLead(ctx, a, body.Allowed(t.Charter, description))
	if err != nil {
		return nil, err
	}
	edges, err := t.record(ctx, a.Cell, description, t.tourAfter(a, description), func(recorder *body.Recorder) error {
		return t.work(ctx, lead, a, description, recorder, turns(a.Goal, a.Cell)...)
	})
	if err != nil {
		return nil, err
	}
	// A trace of only the user's messages is refused, since they would count as observations and cover the cell.
	if !slices.ContainsFunc(edges, func(e schemas.Edge) bool { return e.Kind != trace.UserMessage }) {
		return nil, errors.New("the lead neither called a tool nor answered")
	}
	return edges, nil
}

// record returns the trace of some work in a fresh session of the cell's body. after may be nil.
func (t *Teacher) record(
	ctx context.Context, cell schemas.Cell, description *body.Description, after epilogue,
	work func(*body.Recorder) error,
) ([]schemas.Edge, error) {
	b, err := t.findBody(t.bodyOf(cell))
	if err != nil {
		return nil, err
	}
	session, err := b.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	recorder := body.NewRecorder(t.Charter, description, session, t.env.Clock)
	failure := work(recorder)
	edges, err := recorder.Edges()
	if errors.As(err, new(*body.Breakdown)) && !errors.As(failure, new(*body.Breakdown)) {
		return nil, err // whatever the lead made of it
	}
	if err = cmp.Or(failure, err); err != nil {
		return nil, err
	}
	if err := body.Finish(ctx, session); err != nil || after == nil {
		return edges, err
	}
	return after(ctx, session, edges), context.Cause(ctx)
}

// work has a lead answer the user's messages, with the installed skill if there is one.
func (t *Teacher) work(
	ctx context.Context, lead model.Model, a *Attempt, description *body.Description,
	recorder *body.Recorder, messages ...string,
) error {
	request := t.leadRequest(a, description)
	var talk model.Conversation = &conversation{recorder, messages, request.WantsRemark}
	if t.givenSkill(a) != nil {
		request, talk = t.env.Skill.Lend(request, talk)
	}
	if t.hasNextLead(a) { // there is no need to wait for a model that another can relieve
		return lead.Lead(ctx, request, talk, noRetryAccount{t, a})
	}
	return lead.Lead(ctx, request, talk, account{t, a})
}

func (t *Teacher) leadRequest(a *Attempt, description *body.Description) model.LeadRequest {
	difficulty, _ := t.past.Difficulty(a.Cell)
	request := model.LeadRequest{
		Tools: body.Allowed(t.Charter, description), Examples: t.Charter.FixtureSeeds, Memory: t.memory,
		Instructions: t.env.Instructions, Seed: a.Seed, WantsRemark: t.wantsRemark(a.Cell), FailedTrace: a.earlierLeads.trace,
		Guidance: t.registry().ForLead(t.past.Band(t.teacherOf(a)), t.domainOf(a.Cell), difficulty),
	}
	if description.Contract != nil {
		request.ServerInstructions = description.Contract.Instructions
		request.Survey, request.Errors = t.survey, t.errorPattern()
	}
	return request
}
