package teach

import (
	"errors"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

// fail notes why an attempt made no skill.
func (a *Attempt) fail(err error) {
	a.Error, a.Outage = scrub.Message(err.Error()), model.Failed(err, model.Outage)
	if broke, ok := errors.AsType[*body.Breakdown](err); ok {
		a.Breakdown = &schemas.Breakdown{Manifestation: a.Cell, Tool: broke.Tool}
	}
}

// An ending tells a run that an outage or a dead server ended from one with a poor result.
type ending struct {
	hasWorked bool
	// These are of the attempts since the last one that worked. crashed has the tool of each breakdown.
	hadOutage bool
	crashed   []string
}

func (e *ending) see(a *Attempt) {
	switch {
	case a.Error == "":
		*e = ending{hasWorked: true}
	case a.Outage:
		e.hadOutage = true
	case a.Breakdown != nil && a.Breakdown.Setup == "":
		e.crashed = append(e.crashed, a.Breakdown.Tool)
	}
}

// cause says what ended the run, or is "". A tool that crashes a server which otherwise works is only a result: it
// is the one tool that crashed or, if there is a survey, one that never worked.
func (e *ending) cause(survey *explore.Survey) string {
	showsDeath := func(tool string) bool {
		if survey != nil {
			return tool == "" || survey.Obstacle(tool) == ""
		}
		return tool == "" || tool != e.crashed[0]
	}
	switch {
	case e.hadOutage:
		return "an outage of the model's provider ended the run"
	case len(e.crashed) > 0 && !e.hasWorked, slices.ContainsFunc(e.crashed, showsDeath):
		return "a server that stopped answering ended the run"
	}
	return ""
}

// A CutShort is the error of a stage that passed every attempt on, though an outage or a dead server ended its work.
type CutShort string

func (c CutShort) Error() string { return string(c) }
