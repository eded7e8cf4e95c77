package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

func (a *auditor) checkClaims() {
	type key struct{ skill, gate string }
	first := make(map[key]int, len(a.stated.InvariantClaims))
	for n, claim := range a.stated.InvariantClaims {
		at := "/invariant_claims/" + strconv.Itoa(n)
		l := a.listed[claim.SkillContentHash]
		earlier, repeated := first[key{claim.SkillContentHash, claim.Gate}]
		switch {
		case l == nil:
			a.Addf(finding.Claim, at+"/skill_content_hash", "the claim is about %s, which is not listed in skill_bundles",
				claim.SkillContentHash)
		case !a.charter.HasGate(claim.Gate):
			a.Addf(finding.Claim, at+"/gate", "the claim is about the unknown gate %q", claim.Gate)
		case repeated:
			a.Addf(finding.Claim, at, "the claim is a duplicate: /invariant_claims/%d is already about %s on this skill",
				earlier, claim.Gate)
		default:
			first[key{claim.SkillContentHash, claim.Gate}] = n
			a.checkInvariantID(at, claim)
			if l.placement != nil {
				a.checkClaim(at, claim, l)
			}
		}
	}
	for n, listing := range a.stated.SkillBundles {
		if _, claimed := first[key{listing.ContentHash, a.charter.GateOfRecord}]; !claimed {
			a.Addf(finding.Claim, fmt.Sprintf("/skill_bundles/%d", n),
				"the skill has no claim for the charter's gate of record, %s", a.charter.GateOfRecord)
		}
	}
}

func (a *auditor) checkInvariantID(at string, claim schemas.Claim) {
	id, record := a.charter.InvariantRef.InvariantID, a.charter.GateOfRecord
	if claim.Gate == record && claim.InvariantID != id {
		a.Addf(finding.Claim, at+"/invariant_id",
			"the claim for the gate of record has the invariant_id %q, but the charter's is %q", claim.InvariantID, id)
	} else if claim.Gate != record && claim.InvariantID == id {
		a.Addf(finding.Claim, at+"/gate",
			"the claim carries the charter's invariant_id but is about %s, and the gate of record is %s", claim.Gate, record)
	}
}

func (a *auditor) checkClaim(at string, claim schemas.Claim, l *listed) {
	result, passes := l.placement.Gate(claim.Gate), l.placement.Passes(claim.Gate)
	recomputed := "does not apply"
	if result != nil {
		recomputed = "recomputes to " + string(result.Verdict)
	}
	if claim.Passed != passes {
		a.Addf(finding.Claim, at+"/passed", "the claim states passed: %t for %q, but %s %s",
			claim.Passed, l.summary.Slug, claim.Gate, recomputed)
	}
	panel := claim.PanelVerdict
	if panel.Examiner != "" &&
		(result != nil && panel.Examiner != result.Verdict || result == nil && panel.Examiner == schemas.Pass) {
		a.Addf(finding.Claim, at+"/panel_verdict/examiner", "the examiner's verdict is stated as %s, but %s %s",
			panel.Examiner, claim.Gate, recomputed)
	}
	if claim.CriticDissent != nil && panel.Advocate != "" &&
		*claim.CriticDissent != (panel.Advocate == schemas.OpinionDissent) {
		a.Addf(finding.Claim, at+"/critic_dissent", "critic_dissent is %t, but the advocate's verdict is %s",
			*claim.CriticDissent, panel.Advocate)
	}
	accepted := a.evidenceRefs(claim.Gate, l.summary)
	if !slices.Contains(accepted, strings.TrimPrefix(claim.EvidenceRef, "#")) {
		a.Addf(finding.Claim, at+"/evidence_ref", "evidence_ref is %q, but %s stands at %s",
			claim.EvidenceRef, claim.Gate, accepted[0])
	}
}

// evidenceRefs lists the ways to point at a gate, the usual one first.
func (a *auditor) evidenceRefs(id string, s *skillSummary) []string {
	if pointer := a.charter.GatePointer(id); pointer != "" {
		return []string{pointer}
	}
	n := slices.Index(s.storedGates, id)
	if n < 0 {
		return []string{"/proof"}
	}
	const short = "/proof/gates/"
	return []string{
		"/proof/proof_gates/" + strconv.Itoa(n), short + strconv.Itoa(n),
		short + id, short + strings.TrimPrefix(id, "gate."),
	}
}
