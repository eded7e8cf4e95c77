package teach

import (
	"errors"
	"slices"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/schemas"
)

// checkSkill refuses an installed skill that no lead could read, and warns of the scenarios that it gives away.
func (t *Teacher) checkSkill() error {
	if t.env.Skill == nil {
		return nil
	}
	if !slices.ContainsFunc(t.leads, func(lead model.Model) bool { return !builtin.Is(lead) }) {
		return errors.New("--skill needs a lead that can read, and builtin cannot; name one with --model")
	}
	for _, leak := range t.env.Skill.Leaks(t.Charter.Scenarios) {
		t.warn(leak)
	}
	return nil
}

// givenSkill returns the installed skill that the attempt's lead gets, or nil.
func (t *Teacher) givenSkill(a *Attempt) *schemas.GivenSkill {
	if t.env.Skill == nil || builtin.Is(t.leads[a.leadIndex()]) {
		return nil
	}
	return &t.env.Skill.GivenSkill
}
