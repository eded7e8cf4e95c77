package teach

import (
	"errors"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

func TestAFreshSkillThatBreaksTheSchemaIsRefused(t *testing.T) {
	sealed, err := seal.ExaminedSkill(seal.Draft{
		Name: "Read", Body: "no such body", Profile: schemas.ProfileNone, At: "2026-01-01T00:00:00.000Z",
	})
	if err != nil {
		t.Fatal(err)
	}
	_, err = examine(nil, &Attempt{Skill: sealed.Document.Raw(), parsed: sealed})
	refused, ok := errors.AsType[*finding.Error](err)
	if !ok || !slices.ContainsFunc(refused.Findings, func(f finding.Finding) bool {
		return f.Code == finding.Schema && f.Pointer == "/manifest/body_choice"
	}) {
		t.Errorf("got %v, want a schema finding about body_choice", err)
	}
}
