package verify

import (
	"crypto"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/signature"
)

// A Directory is the guide, the suite with notes, or the signed pack or skill directory, that a subject was found in.
type Directory struct {
	Path string `json:"path"`
	// Guide is the guide's name, if the directory is one. Its author chose its evidence and notes,
	// so no signature but the directory's own can vouch for it.
	Guide string `json:"guide,omitempty"`
	// Reviewed says that it is a lone skill's, and holds a review that no signature but the directory's own covers.
	Reviewed bool `json:"reviewed,omitempty"`
	// Signed says that it holds a signature of its files. Only [Subject.SignedBy] says whose.
	Signed bool `json:"signed"`

	// Notes are what the author of the guide or suite wrote, if anything.
	Notes []byte `json:"-"`

	// envelopes are the signatures of its files. A key must have made them all.
	envelopes []*signature.Envelope
}

const unconfirmedNote = "the author's notes in the guide follow from no evidence, " +
	"and cannot be confirmed without a signature and a trusted key"

// setDirectory records where the subject was found, and notes what only a trusted key can confirm.
func (s *Subject) setDirectory(d *Directory) {
	s.Directory = d
	if d.Signed && !slices.Contains(s.Notes, uncheckedNote) {
		s.Notes = append(s.Notes, uncheckedNote)
	}
	if len(d.Notes) > 0 {
		s.Notes = append(s.Notes, unconfirmedNote)
	}
}

func (d *Directory) isGuide() bool { return d != nil && d.Guide != "" }

func (d *Directory) isReviewed() bool { return d != nil && d.Reviewed }

func (d *Directory) isSigned() bool { return d != nil && d.Signed }

// signers returns the ids of the trusted keys that signed the directory, which may be nil.
func (d *Directory) signers(trusted map[string]crypto.PublicKey) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(trusted)), func(id string) bool {
		isOthers := func(e *signature.Envelope) bool { return !e.IsSignedBy(trusted[id]) }
		return !d.isSigned() || slices.ContainsFunc(d.envelopes, isOthers)
	})
}
