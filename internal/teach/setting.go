package teach

import (
	"context"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// setting tells the goal generator where its task will be done. Each body is looked at once for a run: the state may
// have changed by the time of a resume, and a paid goal is found again only by the same prompt.
func (t *Teacher) setting(ctx context.Context, kind schemas.Body) (*model.Setting, error) {
	if t.hasFirstPrompts || builtin.Is(t.staff[RoleGoal]) {
		return nil, nil
	}
	return t.settings.once(kind, func() (*model.Setting, error) {
		setting, err := t.journal.Dir.Setting(kind, func() *model.Setting { return t.readSetting(ctx, kind) })
		if err != nil {
			return nil, &storageError{err}
		}
		return setting, context.Cause(ctx)
	})
}

// readSetting returns nil if the look may have been cut short.
func (t *Teacher) readSetting(ctx context.Context, kind schemas.Body) *model.Setting {
	// The caller has the body's tools, so neither of these can fail.
	b, _ := t.findBody(kind)
	description, _ := t.describe(ctx, kind)

	known := description.KnownState
	setting := &model.Setting{
		Examples: t.Charter.FixtureSeeds, IsUsersOwn: known == nil && !description.Disposable,
		State: explore.Glance(ctx, b, explore.Request{
			Tools: body.Allowed(t.Charter, description), Errors: t.errorPattern(), KnownState: known,
		}),
	}
	if ctx.Err() != nil {
		return nil
	}
	for n, sight := range setting.State { // a goal may quote them, and it becomes the skill's name
		setting.State[n].Text = redact.Under(schemas.ProfileSecrets).Text(sight.Text)
	}
	if description.Contract != nil {
		setting.IsServer, setting.ServerInstructions = true, description.Contract.Instructions
	}
	return setting
}
