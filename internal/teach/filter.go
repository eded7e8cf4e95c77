package teach

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/view/render"
)

// Route writes the attempts that a run would make if every one covered its cell.
func Route(c *charter.Charter, output io.Writer) error {
	if err := c.RefuseIdleBans(nil); err != nil {
		return err
	}
	picker := c.Grid.NewPicker()
	picker.Open(slices.Collect(c.Grid.Cells()))
	var round []int
	for q := haltLimitsOf(c, Shard{}); len(round) < c.Grid.Total() && q.halt(len(round), len(round)) == ""; {
		cell, _ := picker.Pick() // the frontier is not empty
		round = append(round, cell)
	}
	for try := range max(c.Trials, 1) {
		for _, cell := range round {
			if err := render.JSON(output, newAttempt(c, cell, try)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Stage is a step that can run as a filter.
type Stage struct {
	roles []Role
	// needs is the member that an attempt must already have, and from names the stage that adds it.
	needs, from string
	run         func(*Teacher, context.Context, *Attempt) error
}

// The stages between route and seal.
var (
	StageGoal     = Stage{roles: []Role{RoleGoal}, run: (*Teacher).Goal}
	StageLead     = Stage{[]Role{RoleLead}, "goal", "goal", (*Teacher).Lead}
	StageExamine  = Stage{nil, "skill", "lead", (*Teacher).Examine}
	StageAdvocate = Stage{[]Role{RoleAdvocate}, "skill", "lead", (*Teacher).Advocate}
)

func (s Stage) judgesSkill() bool { return s.needs == "skill" }

// Filter runs the stage on each attempt of the input. Other artifacts, attempts
// that have already failed and members that it does not know pass through.
func (s Stage) Filter(
	ctx context.Context, name string, documents Documents, env Environment, output io.Writer, warn func(string),
) error {
	var t *Teacher
	var reader attemptReader
	var end ending
	for doc, err := range documents {
		if err != nil {
			return err
		}
		line := doc.Compact()
		if !isArtifact(doc.Value) {
			a, err := reader.read(doc, s)
			if err != nil {
				return err
			}
			if t == nil {
				if t, err = New(reader.charter, env, s.roles...); err != nil {
					return err
				}
				var cancel context.CancelFunc
				ctx, cancel = withDeadline(ctx, time.Now(), t.Charter.Budget)
				defer cancel()
				t.warn = warn
				if err := s.begin(ctx, t, output); err != nil {
					return err
				}
			}
			hadFailed := a.Error != ""
			if line, err = s.apply(ctx, t, a, doc); err != nil {
				return err
			}
			if !hadFailed {
				end.see(a)
			}
		}
		if _, err := output.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	if t == nil {
		return emptyInput(name, "attempt; they come from `supervisor stage route CHARTER`")
	}
	if cause := end.cause(t.survey); cause != "" {
		return CutShort(cause)
	}
	return nil
}

// begin checks the MCP server before the goal and lead stages. The lead stage also writes the server's invariant
// pack, because its skills refer to it, and the skills of its bugs.
func (s Stage) begin(ctx context.Context, t *Teacher, output io.Writer) error {
	if s.judgesSkill() {
		return nil
	}
	invariantPack, err := t.checkServer(ctx)
	if err != nil || !slices.Contains(s.roles, RoleLead) {
		return err
	}
	if err := t.checkSkill(); err != nil {
		return err
	}
	if err := t.checkScenarios(ctx); err != nil {
		return err
	}
	if err := t.explore(ctx); err != nil {
		return err
	}
	if invariantPack, err = withToolList(invariantPack, t.toolList()); err == nil {
		_, err = output.Write(invariantPack)
	}
	if err != nil {
		return err
	}
	return t.writeBugs(ctx, output)
}

// apply runs the stage on one attempt, and returns the attempt's document with the stage's changes.
func (s Stage) apply(ctx context.Context, t *Teacher, a *Attempt, doc input.Document) ([]byte, error) {
	t.meter.Add(a.spent())
	if a.Error != "" {
		return doc.Compact(), nil
	}
	if !s.judgesSkill() { // what was made from an earlier goal, or said of an earlier skill, no longer holds
		a.Declined, a.Skill, a.Examination, a.Review, a.parsed = nil, nil, nil, nil, seal.Examined{}
	}
	start := t.env.Clock.Now()
	err := context.Cause(ctx)
	if err == nil || s.judgesSkill() { // a finished skill is examined and reviewed even after an interrupt
		err = s.run(t, ctx, a)
	}
	a.Seconds += t.env.Clock.Now().Sub(start).Seconds()
	var refused *finding.Error
	switch {
	case model.Failed(err, model.Final):
		return nil, err
	case errors.As(err, &refused):
		return nil, within(doc, "/skill", refused)
	case err != nil && !s.judgesSkill():
		a.fail(err)
		t.warn(render.CellLabel(a.Cell) + ": " + a.Error)
	}
	updated, err := jsondoc.From(a)
	if err != nil {
		return nil, err
	}
	changes := jsondoc.Changes{"declined": nil, "skill": nil, "examination": nil, "review": nil}
	for key, value := range updated.Members() {
		changes[key.Text()] = value.Raw()
	}
	merged, err := jsondoc.Parse(changes.ApplyTo(doc.Value))
	return merged.Compact(), err
}
