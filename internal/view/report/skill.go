package report

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// refused is the result of a skill that passes every gate, and has a finding against it.
const refused schemas.Verdict = "refused"

type skill struct {
	*verify.ListedSkill
	// ID names the skill in an address.
	ID string `json:"id"`
	// Result is the verdict over every gate, where Verdict leaves out the charter's own.
	Result schemas.Verdict `json:"result"`
	// Faults are those of the built-in gates and the rules of coverage. Findings are those of its subject about it.
	Faults   []objection `json:"faults,omitempty"`
	Findings []objection `json:"findings,omitempty"`
	// Rating is that of its tool, in a suite.
	Rating depth.Status `json:"rating,omitempty"`
	// PlainReasons stand for Reasons in a suite or an import.
	PlainReasons []string `json:"plain_reasons,omitempty"`
	// TrialNumber is from 1, or 0 if it states none.
	TrialNumber int `json:"trial_number,omitempty"`
	// Tools are those that its trace calls, for the filter.
	Tools []string `json:"tools,omitempty"`
	// CellNumber is the place of its cell in the grid's order.
	CellNumber     int  `json:"cell_number"`
	Counterexample bool `json:"counterexample,omitempty"`
	// Dissent has the advocate's counter-examples as JSON text, which nothing has checked.
	Dissent []string `json:"dissent,omitempty"`
	// Document is empty if the skill holds a secret.
	Document blob `json:"document,omitempty"`
}

// listedSkills returns the skills of a curriculum.
func (v *view) listedSkills(s *verify.Subject) (skills []*skill, err error) {
	ids, counterexamples := shortIDs{}, gate.Set{}
	if s.Coverage != nil {
		counterexamples = gate.NewSet(s.Coverage.Counterexamples)
	}
	for _, listed := range s.Skills {
		shown := &skill{
			ListedSkill: listed, ID: ids.add(listed.ContentHash), Result: resultOf(listed, s.Coverage.GateOfRecord),
			Faults: objectionsOf(listed.Faults()), Counterexample: counterexamples[listed.ContentHash],
		}
		for _, reason := range listed.Reasons {
			if edge := edgeNamedIn(reason); edge != nil && !strings.HasPrefix(reason, "gate.") &&
				!strings.HasPrefix(reason, "the rule ") { // those have objections of their own
				shown.Faults = append(shown.Faults, objection{"coverage", schemas.Fail, reason, edge})
			}
		}
		document, err := listed.Document.Load()
		if err != nil {
			return nil, err
		}
		if s.Coverage.Trials != nil { // the verifier has then checked the number
			_ = jsondoc.Decode(document.Get("evidence", "trial"), &shown.TrialNumber)
		}
		if !holdsSecret(listed.Gates) {
			shown.Tools = toolsCalled(document)
			if shown.Document, err = v.Blobs.add(document); err != nil {
				return nil, err
			}
		}
		skills = append(skills, shown)
	}
	return skills, nil
}

func toolsCalled(document jsondoc.Value) (tools []string) {
	for e := range trace.Of(document) {
		if name := e.ToolCall.Get("name").Text(); name != "" {
			tools = append(tools, name)
		}
	}
	slices.Sort(tools)
	return slices.Compact(tools)
}

// loneSkill returns a skill that is a subject of its own.
func loneSkill(s *verify.Subject, document blob) *skill {
	listed := &verify.ListedSkill{
		File: s.File, Name: s.Name, ContentHash: s.ContentHash, Verdict: s.Verdict, Gates: s.Gates,
	}
	return &skill{
		ListedSkill: listed, ID: shortIDs{}.add(s.ContentHash), Result: s.Verdict, Document: document,
		Faults: objectionsOf(s.Faults()),
	}
}

// resultOf is pass only for a skill that --require-all-pass accepts.
func resultOf(listed *verify.ListedSkill, gateOfRecord string) schemas.Verdict {
	gates := slices.Concat(listed.Gates, listed.CharterGates)
	switch {
	case slices.ContainsFunc(gates, func(g schemas.Gate) bool { return g.Verdict == schemas.Fail }):
		return schemas.Fail
	case slices.ContainsFunc(gates, func(g schemas.Gate) bool { return g.Verdict != schemas.Pass }),
		!slices.ContainsFunc(gates, func(g schemas.Gate) bool { return g.ID == gateOfRecord }):
		return schemas.Inconclusive
	}
	return schemas.Pass
}

func holdsSecret(gates []schemas.Gate) bool {
	return slices.ContainsFunc(gates, func(g schemas.Gate) bool {
		return g.ID == gate.RedactionVerify && g.Verdict != schemas.Pass
	})
}
