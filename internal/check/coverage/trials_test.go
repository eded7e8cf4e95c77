package coverage

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestOnlyAWholeNumberInRangeNamesATrial(t *testing.T) {
	for evidence, want := range map[string]int{
		`{"trial":1}`: 1, `{"trial":3}`: 3, `{"trial":2.0}`: 2,
		`{}`: 0, `{"Trial":1}`: 0, `{"trial":null}`: 0, `{"trial":"1"}`: 0,
		`{"trial":0}`: 0, `{"trial":-1}`: 0, `{"trial":4}`: 0, `{"trial":1.5}`: 0, `{"trial":1e30}`: 0,
	} {
		skill, err := jsondoc.Parse([]byte(`{"evidence":` + evidence + `}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := readTrial(3, skill); got.Number != want || (got.Fault == nil) != (want > 0) {
			t.Errorf("%s gives trial %d and the fault %v", evidence, got.Number, got.Fault)
		}
	}
}
