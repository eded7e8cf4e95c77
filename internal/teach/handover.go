package teach

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
)

// earlierLeads holds what a skill that does not cover leaves to the later attempts at its cell. That skill is evidence
// and stays listed, so the next model of the ladder needs an attempt of its own.
type earlierLeads struct {
	// handovers lists the models that are done with the cell.
	handovers []schemas.Handover
	trace     json.RawMessage
	// try is that of the first attempt to inherit this.
	try int
}

// hasNextLead reports whether another model would take over if the attempt's lead failed. A trial has no second chance.
func (t *Teacher) hasNextLead(a *Attempt) bool {
	return a.leadIndex() < len(t.leads)-1 && t.Charter.Trials == 0
}

// endsEveryModel reports whether an error would meet the next model of a ladder too.
func endsEveryModel(ctx context.Context, err error) bool {
	_, isExhausted := errors.AsType[*budget.Exhausted](err)
	_, isStorage := errors.AsType[*storageError](err)
	return ctx.Err() != nil || isExhausted || isStorage
}

// passToNextLead passes an attempt whose lead made no skill to the next model, and reports whether it did.
func (t *Teacher) passToNextLead(ctx context.Context, a *Attempt, cause error) bool {
	if !a.isLed || !t.hasNextLead(a) || endsEveryModel(ctx, cause) {
		return false
	}
	t.decline(a, model.Decline{Reason: schemas.HandoverNoSkill}, cause)
	return true
}

// decline moves an attempt up the ladder. The cause is nil if the model was only unsure.
func (t *Teacher) decline(a *Attempt, d model.Decline, cause error) {
	d.Model = t.teacherOf(a)
	if _, isProviders := errors.AsType[*model.ProviderError](cause); isProviders {
		d.Reason = schemas.HandoverUnavailable
	}
	a.Declined, a.isLed = append(a.Declined, d), false
	if cause != nil {
		t.warn(fmt.Sprintf("%s: %s hands the cell to %s: %v", render.CellLabel(a.Cell), d.Model, t.teacherOf(a), cause))
	}
}

// handovers lists the models that had the cell before the attempt's lead.
func (a *Attempt) handovers() []schemas.Handover {
	all := slices.Clone(a.earlierLeads.handovers)
	for _, d := range a.Declined {
		all = append(all, schemas.Handover{Model: d.Model, Reason: cmp.Or(d.Reason, schemas.HandoverUnsure)})
	}
	return all
}

func handoversOf(skill jsondoc.Value) (handovers []schemas.Handover) {
	_ = jsondoc.Decode(skill.Get("evidence", "handed_on"), &handovers) // most skills have none
	return handovers
}

// leaveToNextLead leaves the cell of a skill that does not cover to the next model, and reports whether there is one.
// It goes by the skill alone, so a resumed run decides alike.
func (r *run) leaveToNextLead(a *Attempt) bool {
	t, skill := r.teacher, a.parsed.Document
	names, before := t.leadNames(), handoversOf(skill)
	if t.Charter.Trials > 0 || len(before) >= len(names)-1 || !skill.Get("evidence", "model").Is(names[len(before)]) {
		return false
	}
	left := earlierLeads{
		handovers: append(before, schemas.Handover{Model: names[len(before)], Reason: schemas.HandoverNotCovered}),
		try:       a.Try + 1,
	}
	if !t.showsSolution(a) {
		left.trace = leadsEdges(skill)
	}
	cell, _ := t.Charter.Grid.Find(a.Cell) // the skill has been placed in it
	r.earlierLeadsOf[cell] = left
	return true
}

// leadsEdges returns the edges of a sealed skill without a scenario's set-up and checks, reads and secrets.
func leadsEdges(skill jsondoc.Value) json.RawMessage {
	var shown [][]byte
	for e := range trace.Of(skill) {
		if !e.IsExaminers() && !e.IsRead() {
			edge, _ := redact.JSON(e.Whole)
			shown = append(shown, edge)
		}
	}
	return seal.Array(shown)
}
