package signature

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// Files maps the slash-separated paths in a directory to the SHA-256 of each file.
type Files map[string][sha256.Size]byte

// A Format is one way to sign the files of a directory. A signature file has only one valid spelling,
// so it has no room for text that nobody signed.
type Format struct {
	statement func(Files) []byte
	// keyName says what the file calls a key, and keyPattern matches every such name.
	keyName    func(crypto.PublicKey) (string, error)
	keyPattern func() *regexp.Regexp
	wrap       func(payload []byte, keyName string, sig []byte) []byte
}

var (
	// Native is an envelope like an artifact's. Its subject is the listing that sha256sum would print for the files.
	Native = Format{listingStatement, KeyID, lazy.Regexp(`^SHA256:[A-Za-z0-9+/]{43}$`), envelope}
	// OMS is the Sigstore bundle of OpenSSF model signing. It takes only a P-256 key.
	OMS = Format{omsStatement, omsHint, lazy.Regexp(`^[0-9a-f]{64}$`), omsBundle}
)

// The reasons for which [Format.Check] refuses a signature file.
var (
	ErrMalformed  = errors.New("it is not a signature as supervisor writes one")
	ErrOtherFiles = errors.New("it signs other content: a file of the directory changed after it was signed")
)

// Sign returns the content of a signature file. Equal arguments give equal bytes.
func (f Format) Sign(key crypto.Signer, files Files) ([]byte, error) {
	name, err := f.keyName(key.Public())
	if err != nil {
		return nil, err
	}
	payload := f.statement(files)
	sig, err := signPayload(key, payload)
	return append(f.wrap(payload, name, sig), '\n'), err
}

// Check confirms that text is a signature file about exactly these files. It does not say who signed.
func (f Format) Check(text []byte, files Files) (*Envelope, error) {
	// What does not parse or decode is not spelt the same again below.
	stated, _ := jsondoc.Parse(text)
	envelope := cmp.Or(stated.Get("dsseEnvelope"), stated)
	first := envelope.Get("signatures").Item(0)
	name := first.Get("keyid").Text() + stated.Get("verificationMaterial", "publicKey", "hint").Text()
	payload, _ := base64.StdEncoding.AppendDecode(nil, envelope.Get("payload").TextBytes())
	sig, _ := base64.StdEncoding.AppendDecode(nil, first.Get("sig").TextBytes())
	const longestSignature = 72 // P-256 in ASN.1
	if !f.keyPattern().MatchString(name) || len(sig) > longestSignature ||
		!bytes.Equal(bytes.TrimRight(text, "\r\n"), f.wrap(payload, name, sig)) {
		return nil, ErrMalformed
	}
	// Stored signatures may have an empty predicate.
	if want := f.statement(files); !bytes.Equal(payload, want) &&
		!bytes.Equal(payload, bytes.Replace(want, []byte(predicate), []byte(`"predicate":{}`), 1)) {
		return nil, ErrOtherFiles
	}
	return &Envelope{message: dsse.PAE(payloadType, payload), signatures: [][]byte{sig},
		names: func(key crypto.PublicKey) bool {
			own, err := f.keyName(key)
			return err == nil && own == name
		}}, nil
}

func listingStatement(files Files) []byte {
	listing := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(listing, "%x  %s\n", files[path], path)
	}
	return statement("directory", hex.EncodeToString(listing.Sum(nil)))
}

func omsStatement(files Files) []byte {
	root, resources := sha256.New(), [][]byte{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		digest := files[path]
		root.Write(digest[:])
		name, _ := json.Marshal(path) // a string always encodes
		resources = append(resources, fmt.Appendf(nil, `{"algorithm":"sha256","digest":"%x","name":%s}`, digest, name))
	}
	return fmt.Appendf(nil, `{"_type":%q,"predicate":{"resources":[%s],`+
		`"serialization":{"allow_symlinks":false,"hash_type":"sha256","method":"files"}},`+
		`"predicateType":"https://model_signing/signature/v1.0","subject":[{"digest":{"sha256":"%x"},"name":"skill"}]}`,
		statementType, bytes.Join(resources, []byte(",")), root.Sum(nil))
}

// omsHint is the SHA-256 of the key's PEM text, which the reference tool insists on.
func omsHint(key crypto.PublicKey) (string, error) {
	if _, isECDSA := key.(*ecdsa.PublicKey); !isECDSA {
		return "", errors.New("model signing needs a P-256 key")
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	return fmt.Sprintf("%x", sha256.Sum256(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))), err
}

func omsBundle(payload []byte, hint string, sig []byte) []byte {
	return fmt.Appendf(nil, `{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json",`+
		`"verificationMaterial":{"publicKey":{"hint":%q},"tlogEntries":[]},"dsseEnvelope":%s}`,
		hint, envelope(payload, "", sig))
}
