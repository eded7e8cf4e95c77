package redact

import (
	"strings"
	"testing"
)

func TestASparedSecretIsNotRememberedAsClean(t *testing.T) {
	const text = "write to spared@corp.io"
	if got := secrets.Sparing(func(string) bool { return true }).Text(text); got != text {
		t.Fatalf("the spared text became %q", got)
	}
	for range 2 {
		if got := secrets.Text(text); strings.Contains(got, "spared@") {
			t.Errorf("the address stayed in %q", got)
		}
	}
}

func TestAKnownSecretGoesFromATextThatWasClean(t *testing.T) {
	const text = "then type q8Zr4Tw91x and go on"
	if got := secrets.Text(text); got != text {
		t.Fatalf("the clean text became %q", got)
	}
	if got := secrets.Hiding([]string{"q8Zr4Tw91x"}).Text(text); got == text {
		t.Errorf("the known secret stayed in %q", got)
	}
}
