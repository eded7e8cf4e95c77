package verify

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/signature"
)

// A Signature is a well-formed envelope. It says nothing about who signed: only [Subject.SignedBy] does.
type Signature struct {
	File string `json:"file"`
	// ContentHash is the envelope's own.
	ContentHash string `json:"content_hash"`
	// Signs is the hash of the subject, or of one of its listed skills.
	Signs string `json:"signs"`
	// Document is like that of a [Subject].
	Document *evidence.Document `json:"-"`

	envelope *signature.Envelope
}

const uncheckedNote = "its signature was not checked, since no trusted key was given"

// attachSignatures gives each envelope of one submission to the subjects that it signs, by their recomputed hashes.
func attachSignatures(entries []*entry) {
	byArtifact, seen := map[string][]*Signature{}, map[string]bool{}
	for _, e := range entries {
		if e.envelope == nil || seen[e.ContentHash] {
			continue
		}
		seen[e.ContentHash] = true
		if signs := e.envelope.Signs; len(byArtifact[signs]) < limits.Envelopes {
			byArtifact[signs] = append(byArtifact[signs], &Signature{e.File, e.ContentHash, signs, e.Document, e.envelope})
		} else {
			e.Findings = append(e.Findings, Finding{Code: finding.Limit, File: e.File, Line: e.Line, Message: fmt.Sprintf(
				"%s is over the limit of %d envelopes for one artifact", signs, limits.Envelopes)})
		}
	}
	if len(byArtifact) == 0 {
		return
	}
	present := map[string]bool{}
	for _, e := range entries {
		if e.envelope != nil {
			continue
		}
		present[e.ContentHash] = true
		e.Signatures = slices.Clip(byArtifact[e.ContentHash])
		if len(e.Signatures) > 0 {
			e.Notes = append(e.Notes, uncheckedNote)
		}
		own := len(e.Signatures)
		for _, skill := range e.Carried() {
			e.Signatures = append(e.Signatures, byArtifact[skill.Hash]...)
		}
		if len(e.Signatures) > own {
			e.Notes = append(e.Notes, "the signatures of its listed skills were not checked; only the curriculum's own counts")
		}
	}
	for _, e := range entries {
		if e.envelope == nil || e.status() != Verified {
			continue
		}
		if e.absorbed = present[e.envelope.Signs]; !e.absorbed {
			e.Findings = append(e.Findings, Finding{Code: finding.SignatureStray, File: e.File, Line: e.Line,
				Pointer: "/payload", Message: fmt.Sprintf(
					"it signs %s, which is not in its submission; "+
						"a signature belongs in the stream, directory or pack of its artifact", e.envelope.Signs)})
		}
	}
}
