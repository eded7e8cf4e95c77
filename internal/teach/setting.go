package teach

import (
	"context"
	"sync"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/explore"
	"github.com/supervisor/supervisor/schemas"
)

// setting tells the goal generator where its task will be done. Each body is looked at once for a run.
func (t *Teacher) setting(ctx context.Context, kind schemas.Body) *model.Setting {
	if t.hasFirstPrompts || isFollower(t.staff[RoleGoal]) {
		return nil
	}
	t.mu.Lock()
	if t.settings[kind] == nil {
		t.settings[kind] = sync.OnceValue(func() *model.Setting { return t.lookAt(ctx, kind) })
	}
	setting := t.settings[kind]
	t.mu.Unlock()
	return setting()
}

func (t *Teacher) lookAt(ctx context.Context, kind schemas.Body) *model.Setting {
	// The caller has the body's tools, so neither of these can fail.
	b, _ := t.findBody(kind)
	description, _ := t.describe(ctx, kind)

	known := t.knownState(description)
	setting := &model.Setting{
		Examples: t.Charter.FixtureSeeds, IsUsersOwn: known == nil && !description.Disposable,
		State: explore.Glance(ctx, b, explore.Request{
			Tools: body.Allowed(t.Charter, description), Errors: t.errorPattern(), KnownState: known,
		}),
	}
	for n, sight := range setting.State { // a goal may quote them, and it becomes the skill's name
		setting.State[n].Text = redact.Under(schemas.ProfileSecrets).Text(sight.Text)
	}
	if description.Contract != nil {
		setting.IsServer, setting.ServerInstructions = true, description.Contract.Instructions
	}
	return setting
}
