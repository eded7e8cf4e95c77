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
	"github.com/supervisor/supervisor/internal/model/builtin"
)

// explore tries out the MCP server for the built-in teacher, if that may lead, and keeps the survey. Scenarios with
// solutions need no exploring.
func (t *Teacher) explore(ctx context.Context) (err error) {
	if t.served == nil || !slices.ContainsFunc(t.leads, builtin.Is) || t.hasEverySolution() {
		return nil
	}
	t.survey, err = t.journal.Dir.Survey(func() *explore.Survey {
		request := t.exploreRequest()
		request.Efforts = t.efforts
		request.BugsOnly = t.efforts != nil && !slices.Contains(slices.Collect(maps.Values(t.efforts)), explore.ForRecipe)
		survey, err := explore.Server(ctx, t.server, request)
		if err != nil {
			return nil // the run was stopped, which is a reason to halt and no failure
		}
		return survey
	})
	if err != nil || t.survey == nil {
		return err
	}
	for _, warning := range t.survey.Warnings {
		t.warn(warning)
	}
	for _, tool := range slices.Sorted(maps.Keys(t.survey.Recipes)) {
		if obstacle := t.survey.Obstacle(tool); obstacle != "" && t.efforts[tool] == explore.ForRecipe {
			t.warn(fmt.Sprintf("builtin cannot teach %s: %s", tool, obstacle))
		}
	}
	return nil
}

func (t *Teacher) exploreRequest() explore.Request {
	return explore.Request{
		Tools: body.Allowed(t.Charter, t.served), Seeds: t.Charter.FixtureSeeds, Errors: t.errorPattern(),
		KnownState: t.served.KnownState, Seed: t.Charter.RNGSeed,
	}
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
