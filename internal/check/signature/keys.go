package signature

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

var errKeyType = errors.New("the key is neither Ed25519 nor P-256; make one with `openssl genpkey -algorithm ed25519`")

// KeyID returns a key's SSH fingerprint, which is what other DSSE tools expect. It refuses a key of another type.
func KeyID(key crypto.PublicKey) (string, error) {
	switch key := key.(type) {
	case ed25519.PublicKey:
		return dsse.SHA256KeyID(key)
	case *ecdsa.PublicKey:
		if key != nil && key.Curve == elliptic.P256() {
			return dsse.SHA256KeyID(key)
		}
	}
	return "", errKeyType
}

// keyBlocks returns the PEM blocks of text. It skips the curve parameters that `openssl ecparam -genkey` writes
// before the key.
func keyBlocks(text []byte) (blocks []*pem.Block, err error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	unread := bytes.Count(text, []byte("-----BEGIN"))
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if unread--; block.Type != "EC PARAMETERS" {
			blocks = append(blocks, block)
		}
	}
	if unread > 0 {
		return nil, errors.New("it holds a damaged PEM block")
	} else if len(blocks) == 0 {
		return nil, errors.New("it holds no PEM key")
	}
	return blocks, nil
}

// ParsePrivateKey reads one PEM key, in PKCS #8 or SEC 1.
func ParsePrivateKey(text []byte) (crypto.Signer, error) {
	blocks, err := keyBlocks(text)
	if err != nil {
		return nil, err
	}
	var key crypto.PrivateKey
	switch block := blocks[0]; {
	case len(blocks) > 1:
		return nil, fmt.Errorf("it holds %d PEM blocks, and must hold one key", len(blocks))
	case block.Type == "ENCRYPTED PRIVATE KEY" || strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED"):
		return nil, errors.New("the key is encrypted; decrypt it on the way in, as in `--key <(openssl pkey -in KEY)`")
	case block.Type == "PRIVATE KEY":
		key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	case block.Type == "EC PRIVATE KEY":
		key, err = x509.ParseECPrivateKey(block.Bytes)
	default:
		return nil, fmt.Errorf("it holds a %.40q block, and signing needs an Ed25519 or P-256 PRIVATE KEY", block.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("it holds no usable Ed25519 or P-256 key: %w", err)
	}
	signer, canSign := key.(crypto.Signer)
	if !canSign {
		return nil, errKeyType
	}
	_, err = KeyID(signer.Public())
	return signer, err
}

// ParsePublicKeys reads one or more PEM keys, in PKIX form.
func ParsePublicKeys(text []byte) (keys []crypto.PublicKey, err error) {
	blocks, err := keyBlocks(text)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		if block.Type != "PUBLIC KEY" {
			return nil, fmt.Errorf("it holds a %.40q block, and checking needs a PUBLIC KEY, "+
				"as `openssl pkey -in KEY -pubout` writes", block.Type)
		}
		key, err := x509.ParsePKIXPublicKey(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("it holds no usable Ed25519 or P-256 key: %w", err)
		}
		if _, err := KeyID(key); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}
