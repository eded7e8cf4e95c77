package replay

import (
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestAWholeAnswerHasNoPlace(t *testing.T) {
	if got := between("", `"a"`, `"b"`).String(); got != `from "a" to "b"` {
		t.Errorf("got %s", got)
	}
}

func TestLongValuesAreShownWhereTheyPart(t *testing.T) {
	value := func(middle string) jsondoc.Value {
		v, err := jsondoc.From(map[string]string{"text": strings.Repeat("é", 500) + middle + strings.Repeat("z", 500)})
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	m := mismatch(value(" tea "), value(" jam cook@example.test "))
	if m.Pointer != "/text" || !strings.Contains(m.Recorded, "é tea z") ||
		!strings.Contains(m.Live, "é jam [REDACTED_EMAIL] z") || len(m.Live) > 210 {
		t.Errorf("got %s", m)
	}
}
