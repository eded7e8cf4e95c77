package teach

import (
	"context"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// Examine judges the attempt's skill, and adds the examination. An unverifiable skill gives a *finding.Error.
func (t *Teacher) Examine(_ context.Context, a *Attempt) error {
	_, err := examine(t.Charter, a)
	return err
}

// examine places the attempt's skill in its cell. A skill that this process sealed has been through the gates, and
// is only checked against the schema. Any other is verified in full, as is one that does not fit the schema,
// so that the refusal is the verifier's own.
func examine(c *charter.Charter, a *Attempt) (_ seal.Entry, err error) {
	if a.parsed.Gates == nil || !shape.Check(shape.Skill, a.parsed.Document, func(string, string) {}) {
		if a.parsed, err = verifySkill(a.Skill); err != nil {
			return seal.Entry{}, err
		}
	}
	cell, err := c.Grid.Find(a.Cell)
	if err != nil {
		return seal.Entry{}, err
	}
	entry := a.parsed.Place(c, cell)
	p := entry.Placement
	a.Examination = &Examination{
		Verdict: p.Skill.Verdict, Gates: append(p.Skill.Verdicts(), p.OwnVerdicts()...),
		Covers: p.Covers(), Reasons: p.Reasons,
	}
	return entry, nil
}

// verifySkill checks a skill from a stream or a run directory as `verify` would, and refuses an unverifiable one.
func verifySkill(skill []byte) (seal.Examined, error) {
	s := verify.Bytes("skill.json", skill).Subjects[0]
	if s.Status == verify.Unverifiable {
		return seal.Examined{}, refusal(s.Findings)
	}
	if s.Kind != schemas.KindSkill {
		message := fmt.Sprintf("expected a skill, found a %s", s.Kind)
		return seal.Examined{}, refusal([]verify.Finding{{Code: finding.Schema, Message: message}})
	}
	document, err := jsondoc.Parse(skill)
	if err != nil {
		return seal.Examined{}, err
	}
	return seal.Examined{Document: document, Gates: gate.Examine(document)}, nil
}

func refusal(findings []verify.Finding) *finding.Error {
	return &finding.Error{Findings: findings}
}
