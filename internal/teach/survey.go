package teach

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/journal"
)

// explore has the first lead that is a [model.Explorer] try out the MCP server, and keeps its survey. A resumed run
// reads the survey from its directory instead. Scenarios with solutions need no exploring.
func (t *Teacher) explore(ctx context.Context, dir *journal.Dir, warn func(string)) (err error) {
	at := slices.IndexFunc(t.leads, func(lead model.Model) bool { _, explores := lead.(model.Explorer); return explores })
	if at < 0 || t.Charter.Target == nil || t.hasEverySolution() {
		return nil
	}
	description, _ := t.describe(ctx, t.defaultBody()) // the server has been checked
	if dir != nil {
		if t.survey, err = dir.Survey(); err != nil {
			return err
		}
	}
	if t.survey == nil {
		survey, err := t.leads[at].(model.Explorer).Explore(ctx, t.server, explore.Request{
			Tools: body.Allowed(t.Charter, description), Seeds: t.Charter.FixtureSeeds, Errors: t.errorPattern(),
			KnownState: description.KnownState, Seed: t.Charter.RNGSeed, Efforts: t.efforts,
			BugsOnly: t.efforts != nil && !slices.Contains(slices.Collect(maps.Values(t.efforts)), explore.ForRecipe),
		})
		if err != nil {
			return nil //nolint:nilerr // the run was stopped, which is a reason to halt and no failure
		}
		if t.survey = survey; dir != nil {
			if err := dir.PutSurvey(survey); err != nil {
				return err
			}
		}
	}
	for _, warning := range t.survey.Warnings {
		warn(warning)
	}
	for _, tool := range slices.Sorted(maps.Keys(t.survey.Recipes)) {
		if obstacle := t.survey.Obstacle(tool); obstacle != "" && t.efforts[tool] == explore.ForRecipe {
			warn(fmt.Sprintf("builtin cannot teach %s: %s", tool, obstacle))
		}
	}
	return nil
}

// hasNoWorkingCall reports whether exploring found no working call of the cell's tool.
func (t *Teacher) hasNoWorkingCall(cell int) bool {
	return t.survey.Obstacle(t.Charter.Grid.Cell(cell)[coverage.DimensionTool]) != ""
}

// errorPattern is nil unless the charter teaches an MCP server.
func (t *Teacher) errorPattern() *regexp.Regexp {
	if t.Charter.Target == nil {
		return nil
	}
	return cmp.Or(t.Charter.ErrorPattern, coverage.UsualErrors())
}

// ownErrorPattern returns the pattern that a skill must carry for its SKILL.md to tell errors as the charter does.
func (t *Teacher) ownErrorPattern() string {
	if pattern := t.Charter.ErrorPattern; pattern != nil && pattern.String() != coverage.UsualErrors().String() {
		return pattern.String()
	}
	return ""
}
