package compare

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

func TestAnIDMayStandBeforeTheMemberThatWasSeenToVary(t *testing.T) {
	link := func(name, id string) Call {
		result := `{"content":[{"name":"` + name + `","type":"resource_link","uri":"task://` + id + `"}]}`
		return Call{Tool: "add", Outcome: trace.OK, Arguments: parsed(`{}`), Result: parsed(result)}
	}
	second := &schemas.SecondRun{Varies: []schemas.Variation{
		{Pointer: "/content/0/uri", Kind: schemas.VariesAsID, Words: []int{4, 5}},
	}}
	for name, want := range map[string]string{"9tzsvrlMED": "", "uNPpan0vJK": string(Changed)} {
		c := New([]Call{link("3167mqKWWc", "3167mqKWWc")}, Rules{SecondRun: second})
		found := c.Compare(0, link(name, "9tzsvrlMED"), false)
		if kinds(found) != want || len(found.Trusted) != 1 {
			t.Errorf("with the name %s: %+v, want %q and one trusted place", name, found, want)
		}
	}
}
