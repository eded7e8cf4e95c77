package pack

import (
	"crypto"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
)

// An Option changes how evidence is published.
type Option func(*terms)

type terms struct {
	key            crypto.Signer
	publishOwnData bool
}

func chosen(options []Option) (t terms) {
	for _, option := range options {
		option(&t)
	}
	return t
}

// SignWith adds a signature of all its files to a pack, and one to each skill's directory, which an installer copies.
// The key is Ed25519 or P-256, or nil for no signature. With P-256 each skill also gets a skill.oms.sig, for OpenSSF
// model signing.
func SignWith(key crypto.Signer) Option { return func(t *terms) { t.key = key } }

// PublishOwnData allows results that were read from a state that is not known, and so may be the user's own data.
// Skills that were found in a pack or guide have been published already, and do not need it.
func PublishOwnData() Option { return func(t *terms) { t.publishOwnData = true } }

// allow refuses files that would publish what may be the user's own data, unless that was asked for.
func (t terms) allow(set *evidence.Set, files ...layout.File) error {
	for _, f := range files {
		for _, d := range f.Documents {
			if !t.publishOwnData && d.Skill != nil && d.Skill.OwnData != "" && !set.Published[d.Hash] {
				return finding.Wrap(finding.RefusedOwnData, d.File, fmt.Errorf(
					"%s holds results from %s, which may be your own data; read them and add --publish-own-data "+
						"(a server taught with --scratch needs no flag)", d.File, d.Skill.OwnData))
			}
		}
	}
	return nil
}
