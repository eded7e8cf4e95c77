package verify

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/schemas"
)

// A skillSummary is all that is kept of a skill for a curriculum's audit.
type skillSummary struct {
	*gate.Skill
	statedHash  string
	storedGates []string // in the proof's order, which evidence_ref counts by
	// taughtCell and taughtFor are the canonical evidence.manifestation and evidence.charter_ref, or "".
	taughtCell, taughtFor      string
	bundleID, skillID, traceID string
	spent                      evidence.Spending
}

func (e *entry) checkSkill(skill jsondoc.Value, findings *finding.List) {
	wellFormed := shape.Check(shape.Skill, skill, func(pointer, message string) {
		findings.Addf(finding.Schema, pointer, "%s", message)
	})
	s := &skillSummary{
		Skill: gate.Examine(skill), statedHash: skill.Get("content_hash").Text(),
		taughtCell: string(skill.Get("evidence", "manifestation").Canonical()),
		taughtFor:  string(skill.Get("evidence", "charter_ref").Canonical()),
		bundleID:   skill.Get("bundle_id").Text(), skillID: skill.Get("skill_id").Text(),
		traceID: skill.Get("interaction_trace", "trace_id").Text(),
		spent:   evidence.SpendingOf(skill),
	}
	e.skill, e.Name, e.ContentHash, e.Verdict, e.Gates = s, scrub.Message(s.Slug), s.Hash, s.Verdict, s.Verdicts()
	e.noteInvariantPack(s.Skill)

	for _, fault := range s.Gate(gate.ContentHash).Faults {
		findings.Addf(finding.ContentHash, fault.Pointer, "%s", fault.Reason)
	}
	if s.CopyDiffers {
		findings.Addf(finding.EvidenceTrace, "/evidence/trace/edges",
			"the copy of the trace in evidence differs from interaction_trace: %s", firstDifference(skill))
	}
	if s.Undecided != nil {
		findings.Addf(finding.Undecided, s.Undecided.Pointer, "%s", s.Undecided.Reason)
	}
	if wellFormed && s.Edition != 0 {
		checkIdentity(skill, findings)
		s.checkProof(skill.Get("proof"), findings)
	}
	if s.IsBug && findings.Len() == 0 {
		e.checkBug(skill, findings)
	}
	if findings.Len() > 0 {
		return
	}
	e.Notes = append(e.Notes, proofNotes(skill.Get("proof"), s.Skill)...)
	for _, result := range s.Gates {
		if s.IsBug && slices.Contains(gate.Tool, result.ID) { // to break the contract may be its whole point
			continue
		}
		addFaults(findings, finding.NotPassed, &result, fmt.Sprintf("%s gives %s", result.ID, result.Verdict))
	}
}

func addFaults(findings *finding.List, code string, result *gate.Result, lead string) {
	for _, fault := range result.Faults {
		findings.Addf(code, fault.Pointer, "%s: %s", lead, fault.Reason)
	}
	findings.Count(code, result.FaultCount-len(result.Faults))
}

func firstDifference(skill jsondoc.Value) string {
	edges, copied := skill.Get("interaction_trace", "edges"), skill.Get("evidence", "trace", "edges")
	if copied.Kind() != jsondoc.Array || copied.Len() != edges.Len() {
		return fmt.Sprintf("it has %d edges, not %d", copied.Len(), edges.Len())
	}
	var originals []jsondoc.Value
	for _, edge := range edges.Items() {
		originals = append(originals, edge)
	}
	for n, edge := range copied.Items() {
		if n >= len(originals) || !edge.Equal(originals[n]) {
			return fmt.Sprintf("first at edge %d", n)
		}
	}
	return "the trace is not a list"
}

func checkIdentity(skill jsondoc.Value, findings *finding.List) {
	same := func(field string, want jsondoc.Value, wantName string) {
		if got := skill.Get("manifest", field); !got.Equal(want) {
			findings.Addf(finding.Identity, "/manifest/"+field, "manifest.%s is %s, but %s is %s",
				field, got.Text(), wantName, want.Text())
		}
	}
	same("skill_id", skill.Get("skill_id"), "the bundle's skill_id")
	same("derived_from_trace_id", skill.Get("interaction_trace", "trace_id"), "the trace_id")
}

// checkProof compares the stored verdicts with the recomputed ones. Levels and reasons are free text, and are ignored.
func (s *skillSummary) checkProof(proof jsondoc.Value, findings *finding.List) {
	// A stale hash is one finding, not also a wrong verdict on its gate and overall.
	staleHash := s.Gate(gate.ContentHash).Verdict != schemas.Pass
	seen := gate.Set{}
	for n, stored := range proof.Get("proof_gates").Items() {
		id, verdict := stored.Get("id").Text(), schemas.Verdict(stored.Get("verdict").Text())
		s.storedGates = append(s.storedGates, id)
		at := func() string { return fmt.Sprintf("/proof/proof_gates/%d", n) }
		switch result := s.Gate(id); {
		case result == nil:
			findings.Addf(finding.ProofGates, at(), "proof_gates lists %q, which is no gate of this skill", id)
		case seen[id]:
			findings.Addf(finding.ProofGates, at(), "proof_gates lists %s twice", id)
		case verdict == result.Verdict, id == gate.ContentHash && staleHash:
		case verdict == "n/a" && id == gate.RedactionVerify && s.Profile == schemas.ProfileNone:
		case result.FaultCount == 0:
			findings.Addf(finding.GateVerdict, at(), "%s is stored as %s, but recomputes to %s", id, verdict, result.Verdict)
		default:
			addFaults(findings, finding.GateVerdict, result,
				fmt.Sprintf("%s is stored as %s, but recomputes to %s", id, verdict, result.Verdict))
		}
		seen[id] = true
	}
	for _, result := range s.Gates {
		if !seen[result.ID] {
			findings.Addf(finding.ProofGates, "/proof/proof_gates", "proof_gates omits %s, which recomputes to %s",
				result.ID, result.Verdict)
		}
	}
	if stored := proof.Get("overall_verdict"); !stored.Is(string(s.Verdict)) && !staleHash {
		findings.Addf(finding.OverallVerdict, "/proof/overall_verdict",
			"overall_verdict is stored as %s, but recomputes to %s", stored.Text(), s.Verdict)
	}
}
