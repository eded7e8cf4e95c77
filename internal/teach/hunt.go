package teach

import (
	"context"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/verify"
)

// A Hunt is a search for bugs that teaches nothing.
type Hunt struct {
	// Tools, if there are any, are the only ones of the charter's that are called.
	Tools []string
	// IsWanted says whether a suspected bug is worth making again.
	IsWanted func(kind, tool string) bool
	Jobs     int
	Warn     func(string)
}

// Hunt returns the wanted bugs that show again on a fresh server, worst first.
func (t *Teacher) Hunt(ctx context.Context, h Hunt) ([]*verify.Bug, error) {
	t.warn = h.Warn
	var err error
	if t.served, err = t.describe(ctx, t.defaultBody()); err != nil {
		return nil, err
	}
	request := t.exploreRequest()
	request.BugsOnly = true
	request.Tools = slices.DeleteFunc(request.Tools, func(tool body.Tool) bool {
		return len(h.Tools) > 0 && !slices.Contains(h.Tools, tool.Name)
	})
	if t.survey, err = explore.Server(ctx, t.server, request); err != nil {
		return nil, err
	}
	t.survey.Bugs = slices.DeleteFunc(t.survey.Bugs, func(r explore.Reproduction) bool {
		return !h.IsWanted(string(r.Kind), r.Tool)
	})
	bugs, err := t.bugs(ctx, h.Jobs)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(bugs, (*verify.Bug).Compare)
	return bugs, context.Cause(ctx)
}
