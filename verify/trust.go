package verify

import (
	"crypto"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/schemas"
)

// requireSignatures sets SignedBy on each subject, and adds a finding to those that no trusted key signed.
// trusted maps key ids to keys.
func requireSignatures(subjects []*Subject, trusted map[string]crypto.PublicKey) {
	ids, vouched := slices.Sorted(maps.Keys(trusted)), map[string]bool{}
	signers := map[*Signature][]string{} // the copies of an artifact share its signatures
	for _, s := range subjects {
		s.SignedBy = s.Directory.signers(trusted)
		directorySigned := len(s.SignedBy) > 0
		if directorySigned {
			s.Notes = slices.DeleteFunc(s.Notes, func(note string) bool { return note == unconfirmedNote })
		}
		untrusted := 0
		for _, sig := range s.Signatures {
			if _, checked := signers[sig]; !checked {
				signers[sig] = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
					return !sig.envelope.IsSignedBy(trusted[id])
				})
			}
			if len(signers[sig]) == 0 {
				untrusted++
			}
		}
		for _, sig := range s.ownSignatures() {
			s.SignedBy = append(s.SignedBy, signers[sig]...)
		}
		if untrusted > 0 && len(s.SignedBy) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf(
				"no trusted key signed %d of the envelopes that came with it, so nothing vouches for their text", untrusted))
		}
		if !directorySigned {
			s.refuseUnhashed()
		}
		slices.Sort(s.SignedBy)
		s.SignedBy = slices.Compact(s.SignedBy)
		for _, id := range s.SignedBy {
			s.Notes = append(s.Notes, "signed by the trusted key "+id)
		}
		for signed := s; signed != nil && len(s.SignedBy) > 0; signed = signed.Parent {
			for _, ref := range signed.invariantPacks {
				vouched[ref] = true
			}
		}
	}
	for _, s := range subjects {
		unmet := Finding{Code: finding.PolicySignature, File: s.File, Line: s.Line}
		switch {
		case len(s.SignedBy) > 0, s.Kind == schemas.KindSignature, s.Kind == KindInput:
			continue
		case s.Kind == schemas.KindInvariantPack && vouched[s.ContentHash]:
			s.Notes = append(s.Notes, "signed evidence names it by hash")
			continue
		case s.Directory.isGuide() && !s.Directory.Signed:
			unmet.Message = "the guide is not signed; its author signs it with `supervisor pack --guide --key`"
		case s.Directory.isReviewed() && !s.Directory.Signed:
			unmet.Message = "its directory holds a review, and is not signed; its author signs it with `supervisor pack --key`"
		case len(s.ownSignatures()) == 0 && !s.Directory.isSigned():
			unmet.Message = "it is not signed: no signature in its submission is about " + s.ContentHash
		default:
			unmet.Message = "its signature was made by no trusted key, or was altered since; the trusted keys are " +
				strings.Join(ids, ", ")
		}
		s.Findings = append(s.Findings, unmet)
	}
}

// skipUnsignedSources passes over the YAML that an author keeps beside signed evidence, such as the run's charter.
func skipUnsignedSources(report *Report) {
	isSource := func(s *Subject) bool { return s.foundAsYAML && s.Status.IsHonest() && len(s.Signatures) == 0 }
	rest := slices.DeleteFunc(slices.Clone(report.Subjects), isSource)
	if len(rest) == 0 {
		return
	}
	for _, s := range report.Subjects {
		if isSource(s) {
			report.Skipped = append(report.Skipped, Skipped{s.File, "it is YAML that is not signed, and was not named"})
		}
	}
	report.Subjects = rest
}

// refuseUnhashed fails a subject if it, an ancestor or a skill of theirs holds text that an envelope cannot cover.
func (s *Subject) refuseUnhashed() {
	findings := &finding.List{File: s.File}
	for holder := s; holder != nil; holder = holder.Parent {
		for _, f := range holder.unhashed {
			findings.Adopt(f)
		}
	}
	s.add(findings)
}

// ownSignatures returns the envelopes that can vouch for the subject.
func (s *Subject) ownSignatures() []*Signature {
	if s.Directory.isGuide() || s.Directory.isReviewed() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Signatures), func(sig *Signature) bool { return sig.Signs != s.ContentHash })
}

// noteInvariantPack remembers the invariant pack that a skill of the subject names, if any.
func (s *Subject) noteInvariantPack(skill *gate.Skill) {
	if skill.Server != nil && skill.Server.InvariantPackRef != "" {
		s.invariantPacks = append(s.invariantPacks, skill.Server.InvariantPackRef)
	}
}
