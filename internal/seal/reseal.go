package seal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/version"
	"github.com/supervisor/supervisor/schemas"
)

type changes = jsondoc.Changes

// Reseal applies a redaction profile to a skill, runs the gates, and seals the result.
// It edits the document and not a struct, so that other producers' fields survive.
func Reseal(skill jsondoc.Value, profile schemas.Profile, at string) ([]byte, error) {
	edits, err := redactSkill(skill, profile)
	evidence := skill.Get("evidence")
	if err == nil && edits["evidence"] != nil {
		evidence, err = jsondoc.Parse(edits["evidence"])
	}
	if err != nil {
		return nil, fmt.Errorf("the skill cannot be redacted: %w", err)
	}
	edits["evidence"] = changes{"edition": encode(schemas.Edition)}.ApplyTo(evidence)
	line, _, err := judge(edits.ApplyTo(skill), at)
	return line, err
}

// judge runs the gates on a skill that is already redacted. It returns the sealed skill, and the results of the
// gates, whose Hash is not yet set.
func judge(document []byte, at string) ([]byte, *gate.Skill, error) {
	skill, err := jsondoc.Parse(document)
	if err != nil {
		return nil, nil, fmt.Errorf("the skill cannot be sealed: %w", err)
	}
	examined := gate.ExamineUnsealed(skill)
	if examined.Undecided != nil {
		return nil, nil, fmt.Errorf("the skill cannot be judged: %s", examined.Undecided.Reason)
	}
	line, err := withHash(changes{
		"proof": proof(skill.Get("proof"), examined, at), "signature": []byte("null"), "content_hash": blankHash(),
	}.ApplyTo(skill), "evidence", gate.DigitsHash)
	return line, examined, err
}

func proof(old jsondoc.Value, examined *gate.Skill, at string) []byte {
	decision, status := "allow", "success"
	if examined.Gate(gate.Authority).Verdict != schemas.Pass {
		decision = "deny"
	}
	replay := examined.Gate(gate.ReplayFidelity)
	if replay.Verdict != schemas.Pass {
		status = "halted"
	}
	return changes{
		"verifier_version": encode(version.Producer),
		"computed_at":      encode(at),
		"overall_verdict":  encode(examined.Verdict),
		"proof_gates":      encode(examined.Verdicts()),
		"authority_result": changes{"decision": encode(decision)}.ApplyTo(old.Get("authority_result")),
		"replay_result":    encode(map[string]string{"status": status, "fidelity_level": replay.Level}),
	}.ApplyTo(old)
}

func blankHash() []byte { return encode(jsondoc.Digest{}.String()) }

// withHash fills in a document's content_hash, and its digits hash at a path, and returns it as it is stored.
// Where there is room for the hash, it is written over document, which saves a copy.
func withHash(document []byte, digitsAt ...string) ([]byte, error) {
	v, err := jsondoc.Parse(document)
	if digits := v.DigitsHash(digitsAt...); digits != "" {
		v, err = jsondoc.Parse(v.With(encode(digits), digitsAt...))
	} else if v.Get(digitsAt...).Exists() { // redaction has removed the numbers
		v, err = jsondoc.Parse(v.With(nil, digitsAt...))
	}
	if err == nil && !bytes.Equal(v.Get("content_hash").Raw(), blankHash()) {
		v, err = jsondoc.Parse(changes{"content_hash": blankHash()}.ApplyTo(v))
	}
	if err != nil {
		return nil, err
	}
	copy(v.Get("content_hash").Raw(), encode(v.ContentHash().String()))
	return v.Compact(), nil
}

// encode returns the JSON of a value that cannot fail to encode, such as a string or a map of strings.
func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// Array joins JSON values into an array, and leaves their bytes as they are.
func Array(items [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}
