package redact

import (
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/scrub"
)

func TestMessagesAreSearchedBeforeTheyAreCut(t *testing.T) {
	for before := range 1100 {
		text := strings.Repeat(".", before) + " db_password: Zq7wX2Zq7wX2 " + strings.Repeat(".", 1100-before)
		if got := scrub.Message(text) + scrub.Excerpt(text) + scrub.Messagef("%q", text); strings.Contains(got, "X2") {
			t.Fatalf("after %d bytes: %s", before, got)
		}
	}
}

func TestAQuotedValueLosesWhatItsStructureGivesAway(t *testing.T) {
	got := scrub.Value(parse(t, []byte(`{"value": "Zq7wX2mK9", "name": "DB_PASSWORD"}`)))
	if want := `{"name":"DB_PASSWORD","value":"[REDACTED_SECRET]"}`; got != want {
		t.Errorf("got %s", got)
	}
}
