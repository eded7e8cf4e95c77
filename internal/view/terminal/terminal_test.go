package terminal

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"café 😀 \"a\" \\":    "café 😀 \"a\" \\",
		"\x1b[2J\r\n\t\x7f":  `\x1b[2J\r\n\t\x7f`,
		"\u009b\u202e\u2028": `\u009b\u202e\u2028`,
		"\x9b\xed\xa0\xbd":   `\x9b\xed\xa0\xbd`,
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %s, want %s", text, got, want)
		}
	}
}
