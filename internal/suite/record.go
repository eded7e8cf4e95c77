package suite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// nameOf returns the tool or scenario that a cell is for.
func nameOf(cell schemas.Cell) string {
	return cmp.Or(cell[scenario.Dimension], cell[coverage.DimensionTool])
}

// A lesson is what one run of the teacher made. It observes that run.
type lesson struct {
	teach.Observer
	// curriculum is nil if there was no run.
	curriculum *verify.Subject
	// failures says, by name, why the first attempt did not cover its cell.
	failures map[string]string
}

func (l *lesson) Finished(a *teach.Attempt, status teach.Status) {
	if a.Try == 0 && a.Error != "" {
		l.failures[nameOf(a.Cell)] = a.Error
	} else if a.Try == 0 && !a.Examination.Covers {
		l.failures[nameOf(a.Cell)] = strings.Join(a.Examination.Reasons, "; ") + a.LastToolError()
	}
	l.Observer.Finished(a, status)
}

// teach runs the built-in teacher on some cells. A run that did not reach its end is an error.
func (s *Suite) teach(ctx context.Context, c *charter.Charter, server body.Body, focus *teach.Focus) (*lesson, error) {
	env := s.Env
	env.Server = func(*charter.Charter) (body.Body, error) { return server, nil }
	teacher, err := teach.New(c, env, teach.RoleGoal, teach.RoleLead, teach.RoleAdvocate)
	if err != nil {
		return nil, err
	}
	var stream bytes.Buffer
	l := &lesson{Observer: s.Observer, failures: map[string]string{}}
	jobs := 1
	if s.Server.KnownState() != nil && !s.Server.TakesTurns() { // otherwise the sessions share one state
		jobs = cmp.Or(s.Jobs, 1)
	}
	status, err := teacher.Run(ctx, teach.Options{Output: &stream, Observer: l, Jobs: jobs, Focus: focus})
	if err = cmp.Or(context.Cause(ctx), err, status.Refused); err != nil {
		return nil, err
	}
	if status.CutShort != "" && !c.HasScenarios() { // a scenario that ends the server has failed, and is not accepted
		return nil, fmt.Errorf("%s, so nothing was recorded", status.CutShort)
	}
	report := verify.Bytes("the new evidence", stream.Bytes())
	if _, err := report.Evidence(); err != nil {
		return nil, err
	}
	l.curriculum = cmp.Or(curriculaOf(report)) // a run makes one
	if l.curriculum == nil {
		return nil, errors.New("the teacher sealed no curriculum")
	}
	return l, nil
}

// curriculaOf returns the curricula of the tools and of the scenarios. They and the report may be nil.
func curriculaOf(report *verify.Report) (tools, scenarios *verify.Subject) {
	if report == nil {
		return nil, nil
	}
	for _, s := range report.Subjects {
		switch {
		case s.Kind != schemas.KindCurriculum:
		case s.Document.Charter.HasScenarios():
			scenarios = cmp.Or(scenarios, s)
		default:
			tools = cmp.Or(tools, s)
		}
	}
	return tools, scenarios
}

// skillsByName gives each cell of a curriculum, which may be nil, its skill: one that covers it, or else the first.
func skillsByName(curriculum *verify.Subject) map[string]*verify.ListedSkill {
	skills := map[string]*verify.ListedSkill{}
	if curriculum == nil {
		return skills
	}
	for _, skill := range curriculum.Skills {
		if known := skills[nameOf(skill.Cell)]; known == nil || skill.Covers && !known.Covers {
			skills[nameOf(skill.Cell)] = skill
		}
	}
	return skills
}
