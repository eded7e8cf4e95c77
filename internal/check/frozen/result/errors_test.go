package result

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestThePatternIsThatOfRelease020(t *testing.T) {
	const want = "42e9db967069c2743af457eea77539f2157a543e20beb6d8fa3ec7ba8f8fa43f"
	if got := fmt.Sprintf("%x", sha256.Sum256(jsondoc.Quote(UsualPattern))); got != want {
		t.Errorf("its hash is %s", got)
	}
}

func TestReadsAsError(t *testing.T) {
	for text, want := range map[string]bool{
		"Error: no shelf": true, "Note not found: tea": true, "No notes found": false, "It says Error on the tin": false,
		`{"success": false}`: true, `{"id":1,"error":"no shelf"}`: true, `{"error":""}`: false,
		`{"valid":false,"error":"too long"}`: false, `[{"ok":false}]`: false,
	} {
		if got := ReadsAsError(text); got != want || usualErrors().MatchString(text) != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestErrorsBy(t *testing.T) {
	if own, err := ErrorsBy("^Oops"); err != nil || !own("Oops") || own("Error: no shelf") {
		t.Errorf("a charter's own pattern does not decide: %v", err)
	}
	for _, pattern := range []string{"(", strings.Repeat("a", 4097), strings.Repeat("a{1000}", 5)} {
		if _, err := ErrorsBy(pattern); err == nil {
			t.Errorf("%.20q was accepted", pattern)
		}
	}
}
