package replay

import (
	"bytes"
	"slices"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// hasGates reports whether the charter has gates to evaluate on the live results.
func (j *job) hasGates() bool {
	return j.listed != nil && len(j.listed.CharterGates) > 0 && (j.ByValue || j.scenario() != nil)
}

// checkGates fails the skill for each of the charter's gates that it passed as recorded, and does not pass now.
func (p *pass) checkGates() {
	live, err := p.liveSkill()
	var cell int
	if err == nil {
		cell, err = p.charter.Grid.Find(p.listed.Cell)
	}
	if err != nil {
		p.worsen(unjudged, scrub.Messagef("the charter's gates cannot be evaluated: %v", err), nil)
		return
	}
	examined := gate.ExamineUnsealed(live)
	for _, now := range coverage.Place(p.charter, cell, examined, live).OwnVerdicts() {
		passed := slices.ContainsFunc(p.listed.CharterGates, func(was schemas.Gate) bool {
			return was.ID == now.ID && was.Verdict == schemas.Pass
		})
		if p.Gates = append(p.Gates, LiveGate{now, passed}); passed && now.Verdict != schemas.Pass {
			p.worsen(drifted, scrub.Messagef("%s passed as recorded, and does not on the live results", now.ID), nil)
		}
	}
}

// liveSkill returns the skill as it would be had it been recorded now.
func (p *pass) liveSkill() (jsondoc.Value, error) {
	var edges [][]byte
	for e := range trace.Of(p.document) {
		changes := jsondoc.Changes{}
		setHash := func(name string, of jsondoc.Value) {
			if e.Whole.Get(name).Exists() {
				changes[name] = jsondoc.Quote(of.Hash().String())
			}
		}
		if n := slices.IndexFunc(p.calls, func(c call) bool { return c.asked == e.Position }); n >= 0 {
			if p.calls[n].Method != "" { // no gate of a charter is about a read
				edges = append(edges, e.Whole.Raw())
				continue
			}
			changes["tool_call"] = jsondoc.Changes{"arguments": p.made[n].Arguments.Raw()}.ApplyTo(e.ToolCall)
			setHash("args_hash", p.made[n].Arguments)
		}
		if n := slices.IndexFunc(p.calls, func(c call) bool { return c.Edge == e.Position }); n >= 0 {
			changes["observation"] = p.made[n].Result.Raw()
			setHash("state_hash", p.made[n].Result)
			setHash("result_hash", p.made[n].Result)
			if p.made[n].Outcome != p.calls[n].Outcome {
				changes["outcome"] = jsondoc.Quote(p.made[n].Outcome)
			}
		} else if e.Observation.Exists() {
			// The goal and the reply name the ids of this session too.
			message, err := jsondoc.Parse(p.comparer.Carry(e.Observation))
			if err != nil {
				return message, err
			}
			changes["observation"] = message.Raw()
			setHash("state_hash", message)
		}
		edges = append(edges, changes.ApplyTo(e.Whole))
	}
	list := slices.Concat([]byte("["), bytes.Join(edges, []byte(",")), []byte("]"))
	liveTrace := jsondoc.Changes{"edges": list}.ApplyTo(p.document.Get("interaction_trace"))
	return jsondoc.Parse(jsondoc.Changes{"interaction_trace": liveTrace}.ApplyTo(p.document))
}
