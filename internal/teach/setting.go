package teach

import (
	"context"
	"sync"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// setting tells the goal generator where its task will be done. Each body is looked at once for a run.
func (t *Teacher) setting(ctx context.Context, kind schemas.Body) (*model.Setting, error) {
	if t.hasFirstPrompts || isFollower(t.staff[RoleGoal]) {
		return nil, nil
	}
	t.mu.Lock()
	if t.settings[kind] == nil {
		t.settings[kind] = sync.OnceValues(func() (*model.Setting, error) { return t.firstSetting(ctx, kind) })
	}
	setting := t.settings[kind]
	t.mu.Unlock()
	return setting()
}

// firstSetting returns the setting as the run first saw it. The state may have changed by the time of a resume,
// and a paid goal is found again only by the same prompt.
func (t *Teacher) firstSetting(ctx context.Context, kind schemas.Body) (*model.Setting, error) {
	dir := t.journal.Dir
	if dir == nil {
		return t.readSetting(ctx, kind), nil
	}
	setting, err := dir.Setting(kind)
	if setting == nil && err == nil {
		if setting = t.readSetting(ctx, kind); ctx.Err() != nil { // the look may have been cut short
			return nil, context.Cause(ctx)
		}
		err = dir.PutSetting(kind, setting)
	}
	if err != nil {
		return nil, &storageError{err}
	}
	return setting, nil
}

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
	for n, sight := range setting.State { // a goal may quote them, and it becomes the skill's name
		setting.State[n].Text = redact.Under(schemas.ProfileSecrets).Text(sight.Text)
	}
	if description.Contract != nil {
		setting.IsServer, setting.ServerInstructions = true, description.Contract.Instructions
	}
	return setting
}
