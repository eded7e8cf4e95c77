package coverage

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// leadsPart returns a skill without the examiner's edges and with the rest numbered anew, and the facts about that.
func leadsPart(
	s *gate.Skill, document jsondoc.Value, audit *scenario.Audit,
) (*gate.Skill, jsondoc.Value) {
	if len(audit.Examiners) == 0 {
		return s, document
	}
	var edges [][]byte
	for e := range trace.Of(document) {
		switch {
		case audit.Examiners[e.Position]:
		case e.Index.Exists():
			edges = append(edges, jsondoc.Changes{"index": []byte(strconv.Itoa(len(edges)))}.ApplyTo(e.Whole))
		default:
			edges = append(edges, e.Whole.Raw())
		}
	}
	list := slices.Concat([]byte("["), bytes.Join(edges, []byte(",")), []byte("]"))
	shorter := jsondoc.Changes{"edges": list}.ApplyTo(document.Get("interaction_trace"))
	// It is a part of a document that parsed.
	document, _ = jsondoc.Parse(jsondoc.Changes{"interaction_trace": shorter}.ApplyTo(document))
	return gate.ExamineUnsealed(document), document
}

// A FailedCheck is a [scenario.Outcome] that did not pass, as text that holds no secret and no part of the document.
type FailedCheck struct {
	Verdict                            schemas.Verdict
	Step, Pointer, Expression, Message string
	Saw                                map[string]string
	Edge                               *int
}

// addGoalMet adds the verdict of the scenario's gate.
func (p *Placement) addGoalMet(audit *scenario.Audit) {
	verdict := schemas.Gate{ID: scenario.Gate, Verdict: audit.Verdict}
	for _, o := range audit.Failures {
		failed := FailedCheck{
			Verdict: o.Verdict, Expression: scrub.Message(o.Expect), Message: o.String(), Saw: o.Values(), Edge: o.Edge,
		}
		if o.Call != nil {
			failed.Step, failed.Pointer = scrub.Message(o.Call.String()), o.Call.Pointer
		}
		p.FailedChecks = append(p.FailedChecks, failed)
	}
	if len(p.FailedChecks) > 0 {
		verdict.Reason = p.FailedChecks[0].Message
	}
	p.OwnGates = append(p.OwnGates, gate.Result{Gate: verdict})
}

// checkScenario objects to each failed check, whichever gate is the gate of record, and to a lead that did nothing.
func (p *Placement) checkScenario(lead jsondoc.Value) {
	for _, failed := range p.FailedChecks {
		p.objectf("%s gives %s: %s", scenario.Gate, failed.Verdict, failed.Message)
	}
	for e := range trace.Of(lead) {
		if e.ToolCall.Exists() {
			return
		}
	}
	if p.Passes(scenario.Gate) {
		p.objectf("the checks hold although the lead called no tool, so they show no work")
	}
}
