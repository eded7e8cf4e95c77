// Package signature makes and checks DSSE envelopes around an in-toto Statement whose
// one subject is an artifact's content hash. Keys are Ed25519, or ECDSA on P-256 with SHA-256.
package signature

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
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
	// predicate says nothing more than its type does, but in-toto's validator refuses an empty one.
	predicate = `"predicate":{"endorsed":true}`
)

// Sign returns an envelope for the artifact of a kind and content hash. Equal arguments give equal bytes.
func Sign(key crypto.Signer, kind, contentHash string) ([]byte, error) {
	id, err := KeyID(key.Public())
	if err != nil {
		return nil, err
	}
	payload := statement(kind, strings.TrimPrefix(contentHash, hashPrefix))
	sig, err := signPayload(key, payload)
	if err != nil {
		return nil, err
	}
	return envelope(payload, id, sig), nil
}

func statement(name, digest string) []byte {
	return fmt.Appendf(nil,
		`{"_type":%q,%s,"predicateType":%q,"subject":[{"digest":{"sha256":%q},"name":%q}]}`,
		statementType, predicate, predicateType, digest, name)
}

func signPayload(key crypto.Signer, payload []byte) ([]byte, error) {
	message, hash := dsse.PAE(payloadType, payload), crypto.Hash(0)
	if _, isECDSA := key.Public().(*ecdsa.PublicKey); isECDSA {
		digest := sha256.Sum256(message)
		message, hash = digest[:], crypto.SHA256
	}
	return key.Sign(nil, message, hash) // with no randomness, ECDSA follows RFC 6979
}

func envelope(payload []byte, keyID string, sig []byte) []byte {
	encode := base64.StdEncoding.EncodeToString
	return fmt.Appendf(nil, `{"payloadType":%q,"payload":"%s","signatures":[{"keyid":%q,"sig":"%s"}]}`,
		payloadType, encode(payload), keyID, encode(sig))
}

// An Envelope is a well-formed DSSE envelope. Until [Envelope.IsSignedBy] says otherwise, anyone may have written it.
type Envelope struct {
	// Signs is the content hash that the statement is about.
	Signs string

	message    []byte
	signatures [][]byte
	// names, if set, reports whether the envelope names a key as its signer.
	names func(crypto.PublicKey) bool
}

// Known returns an envelope without the members that DSSE has readers ignore. Nobody signed those, so they are not
// passed on.
func Known(document jsondoc.Value) jsondoc.Value {
	only := func(object jsondoc.Value, names ...string) jsondoc.Changes {
		kept := jsondoc.Changes{}
		for _, name := range names {
			kept[name] = object.Get(name).Raw()
		}
		return kept
	}
	var signatures [][]byte
	for _, s := range document.Get("signatures").Items() {
		signatures = append(signatures, only(s, "keyid", "sig").ApplyTo(jsondoc.Value{}))
	}
	kept := only(document, "payload", "payloadType")
	kept["signatures"] = slices.Concat([]byte("["), bytes.Join(signatures, []byte(",")), []byte("]"))
	known, _ := jsondoc.Parse(kept.ApplyTo(jsondoc.Value{})) // its parts are from a document that parsed
	return known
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

// IsSignedBy reports whether key signed the envelope. The key must be one that [KeyID] accepts. Every signature of
// an artifact is tried, since there a keyid is only a hint.
func (e *Envelope) IsSignedBy(key crypto.PublicKey) bool {
	if e.names != nil && !e.names(key) {
		return false
	}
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
