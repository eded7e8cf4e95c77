package teach

import (
	"context"
	"errors"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

// checkSkill refuses an installed skill that no lead could read, and warns of the scenarios that it gives away.
func (t *Teacher) checkSkill(warn func(string)) error {
	if t.env.Skill == nil {
		return nil
	}
	if !slices.ContainsFunc(t.leads, func(lead model.Model) bool { return !isFollower(lead) }) {
		return errors.New("--skill needs a lead that can read, and builtin cannot; name one with --model")
	}
	for _, leak := range t.env.Skill.Leaks(t.Charter.Scenarios) {
		warn(leak)
	}
	return nil
}

// givenSkill returns the installed skill that the attempt's lead gets, or nil.
func (t *Teacher) givenSkill(a *Attempt) *schemas.GivenSkill {
	if t.env.Skill == nil || isFollower(t.leads[a.leadIndex()]) {
		return nil
	}
	return &t.env.Skill.GivenSkill
}

// work has a lead answer a conversation, with the installed skill if there is one.
func (t *Teacher) work(
	ctx context.Context, lead model.Model, a *Attempt, description *body.Description, talk model.Conversation,
) error {
	request := t.leadRequest(a, description)
	if t.givenSkill(a) != nil {
		request, talk = t.env.Skill.Lend(request, talk)
	}
	if t.hasNextLead(a) { // there is no need to wait for a model that another can relieve
		return lead.Lead(ctx, request, talk, noRetryAccount{t, a})
	}
	return lead.Lead(ctx, request, talk, account{t, a})
}
