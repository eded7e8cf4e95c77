package grade

import (
	"fmt"
	"strings"
	"testing"
)

func TestAReviewerSeesTheLinesAroundEachChange(t *testing.T) {
	var long strings.Builder
	for n := range 5000 {
		fmt.Fprintf(&long, "line %d\n", n+1)
	}
	got := surroundings([]change{
		{name: "long.txt", after: &file{data: long.String()}, spans: []span{{100, 101}, {4000, 4000}}},
		{name: "gone.txt", before: &file{data: "old\r\n"}},
		{name: "logo.png", after: &file{data: "\x89PNG\x00"}},
		{name: "wide.js", after: &file{data: strings.Repeat("x", surroundingBytes)}, spans: []span{{1, 1}}},
	})
	for _, want := range []string{
		"long.txt, after the patch:\n…\n60: line 60\n", "141: line 141\n…\n3960: line 3960\n",
		"gone.txt, which the patch deletes:\n1: old\n", "logo.png is no text", "wide.js is too long to show",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestAReviewerSeesNoPartOfAPrivateKey(t *testing.T) {
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n", 60) +
		"-----END PRIVATE KEY-----\n"
	got := surroundings([]change{{name: "a.py", after: &file{data: key + "x = 1\n"}, spans: []span{{63, 63}}}})
	if strings.Contains(got, "MIIE") || !strings.Contains(got, "a.py") {
		t.Errorf("the reviewer sees\n%s", got)
	}
}
