package teach

import (
	"testing"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

func TestADissentKeepsItsRationaleAndItsCounterExample(t *testing.T) {
	for example, want := range map[string]string{
		``:                    `{"summary":"why"}`,
		`{"summary":"why"}`:   `{"summary":"why"}`,
		`{"summary":"case"}`:  `{"summary":"case","rationale":"why"}`,
		`{"rationale":"why"}`: `{"rationale":"why"}`,
		`{"rationale":"own"}`: `{"rationale":"why\n\nown"}`,
		`{"rationale":[1]}`:   `{"rationale":"why\n\n[1]"}`,
	} {
		review := &model.Review{Opinion: schemas.OpinionDissent, Rationale: "why", CounterExample: []byte(example)}
		if got := withReview(seal.Entry{}, review).CounterExample; string(got) != want {
			t.Errorf("the counter-example %s is sealed as %s, not %s", example, got, want)
		}
	}
}
