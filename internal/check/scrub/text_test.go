package scrub

import "testing"

// Stored verdicts depend on both what Text finds and what it leaves.
func TestTextIsFixed(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEF"
	for text, want := range map[string]string{
		"task-list-for-the-weekly-shopping":       "ta" + KeyMarker,
		"to a@example.test.":                      "to " + EmailMarker + ".",
		"postgres://app:hunter2@db/x":             "postgres://app:" + SecretMarker + "@db/x",
		"AKIAABCDEFGHIJKLMNOP ghp_" + letters:     KeyMarker + " " + KeyMarker,
		`\nhf_` + letters + " Bearer " + letters:  `\n` + KeyMarker + " Bearer " + SecretMarker,
		"eyJ" + letters + "." + letters + ".x":    SecretMarker,
		"DB_PASSWORD='" + letters + "'":           "DB_PASSWORD='" + SecretMarker + "'",
		"a -----BEGIN RSA PRIVATE KEY-----\n\"xy": "a " + SecretMarker,
		"password: hunter2 gsk_" + letters:        "password: hunter2 gsk_" + letters,
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
