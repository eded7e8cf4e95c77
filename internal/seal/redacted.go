package seal

import (
	"bytes"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// Redacted is a skill that has been sealed again with its secrets removed.
type Redacted struct {
	Document []byte
	Slug     string
	Verdict  schemas.Verdict
	// Changed is true if the skill differs from the original, whose signatures then no longer apply.
	Changed bool
	// Damaged is true if transcript_pii replaced ordinary text, which the secrets profile would have spared.
	Damaged bool
	// EarlierObjection names the first gate, other than the redaction gate, that the original did not pass.
	// Removing the evidence of a failure does not make a pass, so the skill passes only if this is empty.
	EarlierObjection string
}

// Redact removes the secrets from a verified or honestly failed skill. One under the full profile stays under it.
// By default, so does one under any profile, if it holds no secret.
func Redact(skill *verify.Subject, profile schemas.Profile) (*Redacted, error) {
	before, err := skill.Document.Load()
	if err != nil {
		return nil, err
	}
	if before.Get("proof", "redaction_result", "profile").Is(string(schemas.ProfileFull)) {
		profile = schemas.ProfileFull
	}
	if profile == DefaultProfile {
		if profile, err = defaultFor(before); err != nil {
			return nil, err
		}
		if profile == DefaultProfile {
			return &Redacted{Document: before.Compact(), Slug: slugIn(before), Verdict: verdictIn(before)}, nil
		}
	}
	damaged := profile == schemas.ProfilePII && redact.HoldsLookAlike(before.Get("interaction_trace"))
	document, err := Reseal(before, profile, before.Get("proof", "computed_at").Text())
	if err != nil {
		return nil, err
	}
	after, err := jsondoc.Parse(document)
	if err != nil {
		return nil, err
	}
	return &Redacted{
		Document:         after.Raw(),
		Slug:             slugIn(after),
		Verdict:          verdictIn(after),
		Damaged:          damaged,
		Changed:          !before.Equal(after),
		EarlierObjection: objectingGate(skill),
	}, nil
}

// defaultFor returns secrets if that would mend anything in a skill, and otherwise [DefaultProfile].
func defaultFor(skill jsondoc.Value) (schemas.Profile, error) {
	edits, err := redactSkill(skill, schemas.ProfileSecrets)
	if err != nil {
		return "", err
	}
	markers := func(document []byte) int { return bytes.Count(document, []byte("[REDACTED_")) }
	copied, _ := redact.Under(DefaultProfile).JSONAndTokens(skill.Get("evidence", "proof")) // the edits drop it
	if markers(edits.ApplyTo(skill))+markers(copied) != markers(skill.Raw()) ||
		gate.Examine(skill).Gate(gate.RedactionVerify).Verdict != schemas.Pass {
		return schemas.ProfileSecrets, nil
	}
	return DefaultProfile, nil
}

func slugIn(skill jsondoc.Value) string { return skill.Get("manifest", "slug").Text() }

func verdictIn(skill jsondoc.Value) schemas.Verdict {
	return schemas.Verdict(skill.Get("proof", "overall_verdict").Text())
}

func objectingGate(skill *verify.Subject) string {
	for _, g := range skill.Gates {
		if g.Verdict != schemas.Pass && g.ID != gate.RedactionVerify {
			return g.ID
		}
	}
	return ""
}
