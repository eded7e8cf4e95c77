package report

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

type skill struct {
	*verify.ListedSkill
	// ID names the skill in an address.
	ID string `json:"id"`
	// Result is the verdict over every gate, where Verdict leaves out the charter's own.
	Result schemas.Verdict `json:"result"`
	Faults []verify.Fault  `json:"faults,omitempty"`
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
			Faults: listed.Faults(), Counterexample: counterexamples[listed.ContentHash],
		}
		if !holdsSecret(listed.Gates) {
			if shown.Document, err = v.Blobs.addDocument(listed.Document); err != nil {
				return nil, err
			}
		}
		skills = append(skills, shown)
	}
	return skills, nil
}

// loneSkill returns a skill that is a subject of its own.
func loneSkill(s *verify.Subject, document blob) *skill {
	listed := &verify.ListedSkill{
		File: s.File, Name: s.Name, ContentHash: s.ContentHash, Verdict: s.Verdict, Gates: s.Gates,
	}
	return &skill{
		ListedSkill: listed, ID: shortIDs{}.add(s.ContentHash), Result: s.Verdict, Faults: s.Faults(), Document: document,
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
