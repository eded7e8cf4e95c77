package suite

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/suite/outcome"
)

func TestOnlyWhatNoPageShowsIsListed(t *testing.T) {
	page := func(answer, words string) map[string][]byte {
		return map[string][]byte{"get_task.md": []byte(layout.SuitePageMarker + "\n# get\\_task\n\n> get_task {id: 1}\n" +
			"  ok: " + answer + "\n\nOther calls: 7. Words in their answers: " + words + ".\n")}
	}
	change := outcome.Change{Impact: replay.Breaking, Tool: "get_task", Arguments: `{"id":2}`}
	change.Mismatch = replay.Mismatch{Pointer: "/size", Recorded: "65", Live: "69"}
	const listed = unshownMarker + "\nget_task {\"id\":2}\n- /size: 65\n+ /size: 69\n"
	for name, c := range map[string]struct {
		changes map[string][]byte
		want    string
	}{
		"shown":           {page("{size: 69}", "65"), ""},
		"only a count":    {page("{size: 65}", "69"), listed},
		"another answer":  {page("{size: 70}", "65"), listed},
		"no page changes": {nil, listed},
	} {
		if got := unshownChanges([]outcome.Change{change}, page("{size: 65}", "65"), c.changes); string(got) != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
