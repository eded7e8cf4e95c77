package process

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestATailShowsNoPartOfASecretThatItCuts(t *testing.T) {
	key := "ghp_" + strings.Repeat("Zq7", 12)
	for kept := range len(key) + 1 {
		var tail Tail
		_, _ = fmt.Fprint(&tail, "using ", key, strings.Repeat(" ", 4096-kept-len("gone")), "gone")
		if got := tail.Explain(io.EOF).Error(); strings.Contains(got, "7") || !strings.HasSuffix(got, "gone") {
			t.Errorf("with %d bytes of the key kept: %.80q", kept, got)
		}
	}
}
