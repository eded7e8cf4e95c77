package redact

import (
	"strings"
	"testing"
)

func TestSecretsAreFoundWhereverTextIsCutIntoPieces(t *testing.T) {
	for _, secret := range []string{
		"Bearer " + letters, "Authorization: Basic " + letters, "a@example.test",
		"-----BEGIN PRIVATE KEY-----\nx y\n-----END PRIVATE KEY-----",
	} {
		for length := 200; length < 600; length++ {
			filler := strings.Repeat("~", length) + " "
			got, want := Text(filler+secret+" "+filler), filler+Text(secret)+" "+filler
			if got != want || Text(secret) == secret {
				t.Fatalf("after %d bytes: %s", length, got)
			}
		}
	}
}
