// Package signature makes and checks DSSE envelopes around an in-toto Statement whose
// one subject is an artifact's content hash. Keys are Ed25519, or ECDSA on P-256 with SHA-256.
package signature

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
)

const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "urn:supervisor:endorsement:v1"
	hashPrefix    = "sha256:"
)

// Sign returns an envelope for the artifact of a kind and content hash. Equal arguments give equal bytes.
func Sign(key crypto.Signer, kind, contentHash string) ([]byte, error) {
	id, err := KeyID(key.Public())
	if err != nil {
		return nil, err
	}
	payload := fmt.Appendf(nil,
		`{"_type":%q,"predicate":{},"predicateType":%q,"subject":[{"digest":{"sha256":%q},"name":%q}]}`,
		statementType, predicateType, strings.TrimPrefix(contentHash, hashPrefix), kind)
	message, hash := dsse.PAE(payloadType, payload), crypto.Hash(0)
	if _, isECDSA := key.Public().(*ecdsa.PublicKey); isECDSA {
		digest := sha256.Sum256(message)
		message, hash = digest[:], crypto.SHA256
	}
	sig, err := key.Sign(nil, message, hash) // with no randomness, ECDSA follows RFC 6979
	if err != nil {
		return nil, err
	}
	encode := base64.StdEncoding.EncodeToString
	return json.Marshal(dsse.Envelope{
		PayloadType: payloadType, Payload: encode(payload), Signatures: []dsse.Signature{{KeyID: id, Sig: encode(sig)}},
	})
}

// An Envelope is a well-formed DSSE envelope. Until [Envelope.IsSignedBy] says otherwise, anyone may have written it.
type Envelope struct {
	// Signs is the content hash that the statement is about.
	Signs string

	message    []byte
	signatures [][]byte
}

// Check reads an envelope. It returns nil if there were findings.
func Check(document jsondoc.Value, findings *finding.List) *Envelope {
	var stated dsse.Envelope
	if !finding.Conform(findings, shape.Signature, document, &stated) {
		return nil
	}
	payload, err := stated.DecodeB64Payload()
	if err != nil {
		findings.Addf(finding.SignatureMalformed, "/payload", "the payload is not base64")
		return nil
	}
	e := &Envelope{message: dsse.PAE(stated.PayloadType, payload)}
	if e.Signs, err = subjectOf(payload); err != nil {
		findings.Addf(finding.SignatureMalformed, "/payload", "the payload is no statement about an artifact: %v", err)
		return nil
	}
	for n, s := range stated.Signatures {
		sig, err := (&dsse.Envelope{Payload: s.Sig}).DecodeB64Payload() // DSSE allows both alphabets here too
		if err != nil {
			findings.Addf(finding.SignatureMalformed, fmt.Sprintf("/signatures/%d/sig", n), "the signature is not base64")
			return nil
		}
		e.signatures = append(e.signatures, sig)
	}
	return e
}

func subjectOf(payload []byte) (string, error) {
	statement, err := jsondoc.Parse(payload)
	if err != nil {
		return "", err
	}
	subjects := statement.Get("subject")
	switch {
	case !statement.Get("_type").Is(statementType):
		return "", fmt.Errorf("its _type is not %s", statementType)
	case !statement.Get("predicateType").Is(predicateType):
		return "", fmt.Errorf("its predicateType is not %s", predicateType)
	case subjects.Kind() != jsondoc.Array || subjects.Len() != 1:
		return "", fmt.Errorf("it must list exactly one subject")
	}
	digest := subjects.Item(0).Get("digest", "sha256").Text()
	if len(digest) != 2*sha256.Size || strings.Trim(digest, "0123456789abcdef") != "" {
		return "", fmt.Errorf("its subject's sha256 digest is not 64 lower-case hex digits")
	}
	return hashPrefix + digest, nil
}

// IsSignedBy reports whether key signed the envelope. The key must be one that [KeyID] accepts. Every signature is
// tried, since a keyid is only a hint.
func (e *Envelope) IsSignedBy(key crypto.PublicKey) bool {
	digest := sha256.Sum256(e.message)
	return slices.ContainsFunc(e.signatures, func(sig []byte) bool {
		switch key := key.(type) {
		case ed25519.PublicKey:
			return ed25519.Verify(key, e.message, sig)
		case *ecdsa.PublicKey:
			return ecdsa.VerifyASN1(key, digest[:], sig)
		}
		return false
	})
}
