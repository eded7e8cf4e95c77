package expr

import (
	"errors"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const (
	loops = `edges.all(a, edges.exists(b, a == b) && a.all(key, key.size() < 9))`
	// costOfLoops is what release 0.1.0 counts. It decides verdicts, and so must stay.
	costOfLoops = 123
)

func compiledLoops(t *testing.T) (*Expression, map[string]any) {
	skill, _ := jsondoc.Parse([]byte(`{"interaction_trace":{"edges":[{"a":[1,2]},{"b":"x","c":0},{"d":{}}]}}`))
	e, err := Compile(loops, func(string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	return e, NewSubject(skill, nil).variables
}

func TestLimitsThatShareAPlanAreEachExact(t *testing.T) {
	e, variables := compiledLoops(t)
	for limit := uint64(2 * costOfLoops); limit > 0; limit-- {
		_, spent, err := e.run(variables, limit)
		if errors.Is(err, errOverCost) != (limit < costOfLoops) || err == nil && spent != costOfLoops {
			t.Fatalf("a limit of %d spent %d: %v", limit, spent, err)
		}
	}
}
