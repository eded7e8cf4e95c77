package golden

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"os"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

// keygen ed25519|p256|p384 NAME writes the throwaway keys NAME.pem and NAME.pub.
func keygen(ts *testscript.TestScript, _ bool, args []string) {
	var key crypto.Signer
	var err error
	if curve := map[string]elliptic.Curve{"p256": elliptic.P256(), "p384": elliptic.P384()}[args[0]]; curve != nil {
		key, err = ecdsa.GenerateKey(curve, rand.Reader)
	} else {
		_, key, err = ed25519.GenerateKey(rand.Reader)
	}
	ts.Check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	ts.Check(err)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]+".pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
		0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]+".pub"), pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}),
		0o600))
}

// lastline FROM TO copies the last line of a file.
func lastLine(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.TrimSpace(ts.ReadFile(args[0]))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text[strings.LastIndex(text, "\n")+1:]+"\n"), 0o666))
}

// retarget ENVELOPE edits an envelope's payload to name the first hash on stdout, and keeps its signatures.
func retarget(ts *testscript.TestScript, _ bool, args []string) {
	var envelope dsse.Envelope
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &envelope))
	payload, err := envelope.DecodeB64Payload()
	ts.Check(err)
	digest := regexp.MustCompile(`[0-9a-f]{64}`)
	envelope.Payload = base64.StdEncoding.EncodeToString(digest.ReplaceAll(payload,
		[]byte(digest.FindString(ts.ReadFile("stdout")))))
	edited, err := json.Marshal(envelope)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), edited, 0o666))
}
