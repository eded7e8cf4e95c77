package verify

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// proofNotes names the fields of a well-formed proof that contradict the recomputed gates. They are no findings,
// because no verdict rests on these fields, and another producer may fill them from checks of its own.
func proofNotes(proof jsondoc.Value, s *gate.Skill) (notes []string) {
	note := func(contradicts bool, statement, recomputed string) {
		if contradicts {
			notes = append(notes, fmt.Sprintf("its proof's %s, but %s", statement, recomputed))
		}
	}
	gives := func(result *gate.Result) string { return fmt.Sprintf("%s gives %s", result.ID, result.Verdict) }

	authority, decision := s.Gate(gate.Authority), proof.Get("authority_result", "decision").Text()
	allowed := authority.Verdict == schemas.Pass
	note(decision == "allow" && !allowed || decision != "allow" && allowed,
		"authority_result.decision is "+decision, gives(authority))
	note(allowed && proof.Get("authority_result", "denials").Len() > 0, "authority_result has denials", gives(authority))

	replay, status := s.Gate(gate.ReplayFidelity), proof.Get("replay_result", "status").Text()
	replayed, level := replay.Verdict == schemas.Pass, proof.Get("replay_result", "fidelity_level").Text()
	note(status == "success" && !replayed || status != "success" && status != "not_run" && replayed,
		"replay_result.status is "+status, gives(replay))
	reaches := fmt.Sprintf("%s reaches the level %s", replay.ID, replay.Level)
	note(replayed && status != "not_run" && level != replay.Level, "replay_result.fidelity_level is "+level, reaches)
	for _, stored := range proof.Get("proof_gates").Items() {
		if stored.Get("id").Is(replay.ID) {
			note(replayed && stored.Get("level").Exists() && !stored.Get("level").Is(replay.Level),
				"proof_gates give another level", reaches)
			break
		}
	}

	isFalse := func(v jsondoc.Value) bool { return string(v.Raw()) == "false" }
	broken := false
	for _, result := range proof.Get("invariant_results").Items() {
		broken = broken || isFalse(result.Get("held"))
	}
	if s.Verdict == schemas.Pass {
		const passes = "every gate passes"
		note(broken, "invariant_results has one that did not hold", passes)
		note(isFalse(proof.Get("redaction_result", "post_redaction_hash_matches")),
			"redaction_result.post_redaction_hash_matches is false", passes)
		note(proof.Get("conformance_check", "fixtures_failed").Len() > 0, "conformance_check has failed fixtures", passes)
	}
	return notes
}
