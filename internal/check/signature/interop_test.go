package signature

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/needs"
)

var artifact = hashPrefix + strings.Repeat("ab", 32)

var opensslKeys = map[string]string{
	"Ed25519":               "genpkey -algorithm ed25519",
	"P-256 in PKCS8":        "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256",
	"P-256 in SEC1":         "ecparam -name prime256v1 -genkey -noout",
	"P-256 with parameters": "ecparam -name prime256v1 -genkey",
}

func run(t *testing.T, stdin []byte, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(needs.Program(t, program), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return out
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, envelope []byte) *Envelope {
	t.Helper()
	findings := &finding.List{}
	e := Check(must(jsondoc.Parse(envelope)), findings)
	if e == nil || e.Signs != artifact {
		t.Fatalf("got %v, %v", e, findings.Err())
	}
	return e
}

func TestKeysAsOpenSSLWritesThem(t *testing.T) {
	for name, command := range opensslKeys {
		private := run(t, nil, "openssl", strings.Fields(command)...)
		other := run(t, nil, "openssl", strings.Fields(command)...)
		e := open(t, must(Sign(must(ParsePrivateKey(private)), "skill", artifact)))
		public := run(t, private, "openssl", "pkey", "-pubout")
		keys := must(ParsePublicKeys(append(public, run(t, other, "openssl", "pkey", "-pubout")...)))
		if !e.IsSignedBy(keys[0]) || e.IsSignedBy(keys[1]) {
			t.Errorf("%s: the right key gives %v, and a wrong one %v", name, e.IsSignedBy(keys[0]), e.IsSignedBy(keys[1]))
		}
	}
}

func TestOtherKeysAreRefusedClearly(t *testing.T) {
	for command, want := range map[string]string{
		"genpkey -algorithm ed25519 -aes256 -pass pass:throwaway": "encrypted",
		"genpkey -algorithm RSA":                                  "Ed25519 nor P-256",
		"genpkey -algorithm x25519":                               "Ed25519 nor P-256",
		"genpkey -algorithm ed448":                                "Ed25519 or P-256",
		"ecparam -name secp256k1 -genkey":                         "Ed25519 or P-256",
		"ecparam -name prime256v1":                                "no PEM key",
	} {
		_, err := ParsePrivateKey(run(t, nil, "openssl", strings.Fields(command)...))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}

// countersign verifies the envelope on stdin, and prints one of its own making, with its own keyid.
const countersign = `
import json, sys
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner, SSlibKey
private = load_pem_private_key(open(sys.argv[1], "rb").read(), None)
ours = Envelope.from_dict(json.load(sys.stdin))
ours.verify([SSlibKey.from_crypto(private.public_key(), keyid=sys.argv[2])], 1)
theirs = Envelope(json.dumps(json.loads(ours.payload), indent=1).encode(), ours.payload_type, {})
theirs.sign(CryptoSigner(private))
print(json.dumps(theirs.to_dict()))
`

func TestPythonSecuresystemslibBothWays(t *testing.T) {
	probe := exec.Command(needs.Program(t, "python3"), "-c", "import securesystemslib, cryptography")
	if probe.Run() != nil && !needs.Required() {
		t.Skip("python3 lacks securesystemslib[crypto]")
	}
	for name, command := range opensslKeys {
		private, file := run(t, nil, "openssl", strings.Fields(command)...), filepath.Join(t.TempDir(), "key.pem")
		if err := os.WriteFile(file, private, 0o600); err != nil {
			t.Fatal(err)
		}
		key := must(ParsePrivateKey(private))
		theirs := run(t, must(Sign(key, "skill", artifact)), "python3", "-c", countersign, file, must(KeyID(key.Public())))
		if !open(t, theirs).IsSignedBy(key.Public()) {
			t.Errorf("%s: Python's signature is refused", name)
		}
	}
}
