package verify_test

import (
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/verify"
)

var signer = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

// envelopes returns one that the signer made, and others that nobody did.
func envelopes(artifact object, n int) []object {
	all := []object{edge(string(must(signature.Sign(signer, "charter", hashOf(artifact)))))}
	for len(all) < n {
		sig := base64.StdEncoding.EncodeToString(ed25519.Sign(signer, fmt.Append(nil, len(all))))
		all = append(all, edit(all[0], fmt.Sprintf("/signatures/0/sig=%q", sig)))
	}
	slices.Reverse(all)
	return all
}

func TestEnvelopesOfOneArtifactAreLimited(t *testing.T) {
	most := envelopes(charter(), 100)
	expect(t, check(slices.Concat(most, most, []object{charter()})...), verify.Verified)
	expect(t, check(append(envelopes(charter(), 101), charter())...), verify.Unverifiable, "input.limit")
}

func TestCopiesShareTheCheckOfASignature(t *testing.T) {
	signed := stream(append(envelopes(charter(), 100), slices.Repeat([]object{charter()}, 200)...)...)
	report := verify.Bytes("signed.jsonl", signed)
	report.Add(check(charter()).Subjects...)
	if err := (verify.Policy{Keys: []crypto.PublicKey{signer.Public()}}).Apply(report); err != nil {
		t.Fatal(err)
	}
	// Only the copy in another submission is unsigned.
	if got := found(report); !slices.Equal(got, []string{"policy.signature"}) || len(report.Subjects[199].SignedBy) != 1 {
		t.Errorf("got %q", got)
	}
}
