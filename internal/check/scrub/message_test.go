package scrub

import (
	"strings"
	"testing"
)

func TestMessagesShowNoPartOfASecretWhereverTheyAreCut(t *testing.T) {
	if testing.Short() {
		t.Skip("it only computes, and is slow under the race detector")
	}
	const secret = " sk-ZZZZZZZZZZZZZZZZZZZZZZZZZZZZZZ "
	for _, cut := range []int{200, longestMessage * 2 / 3, longestMessage, longestSearched} {
		for before := cut - len(secret); before <= cut; before++ {
			// The second filler shrinks to one marker, which brings the cut into view.
			for _, filler := range []string{strings.Repeat(".", before), "sk-" + strings.Repeat("a", before-3)} {
				text := filler + secret + strings.Repeat(".", 1000)
				formatted := Messagef("%q and %s are wrong", text, []byte(text))
				got := Message(text)
				if strings.Contains(got+formatted, "ZZ") || len(got) > 1010 ||
					!strings.HasSuffix(formatted, " are wrong") {
					t.Fatalf("after %d bytes: %s\n%s", before, got, formatted)
				}
			}
		}
	}
}
