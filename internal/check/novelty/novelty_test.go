package novelty

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

func TestOnlyCallsAreMeasured(t *testing.T) {
	const original = `{"interaction_trace":{"edges":[{"kind":"user_message","observation":"Hello"},
		{"kind":"act","tool_call":{"id":"c1","name":"read","arguments":{"key":"office/staples"}},"observation":"seven"},
		{"kind":"act","tool_call":{"name":"write","arguments":{"rows":[{"count":65}]}}}]}}`
	callsOf := func(text string) Calls {
		skill, err := jsondoc.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return Of(skill, func(*trace.Edge) bool { return true })
	}
	for change, eighths := range map[[2]string]float64{
		{"Hello", "Good day"}: 0, {"seven", "eight"}: 0, {"c1", "c2"}: 0, {"65", "65.0"}: 0, {"office/", " OFFICE - "}: 0,
		{"staples", "staplez"}: 1, {"65", "66"}: 1, {"office/staples", "garden/canes"}: 4, {"write", "erase"}: 3,
	} {
		changed := callsOf(strings.Replace(original, change[0], change[1], 1))
		if got := changed.Against(callsOf(original)); got != eighths/8 {
			t.Errorf("%q gives the novelty %v, want %v/8", change, got, eighths)
		}
	}
}

func TestTheIndexIsExactUntilPiecesAreCommonAndThenErrsLow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index Index
	var earlier []Calls
	for n := range 10 * commonFrom {
		var calls Calls
		for range 1 + random.IntN(12) {
			calls = append(calls, piece(random.IntN(1+random.IntN(60))))
		}
		slices.Sort(calls)
		calls = slices.Compact(calls)
		want := 1.0
		for _, other := range earlier {
			want = min(want, calls.Against(other))
		}
		nearest, got := index.Nearest(n, calls)
		if got > want || n < commonFrom && (got != want || got < 1 && calls.Against(earlier[nearest]) != want) {
			t.Fatalf("skill %d has the novelty %v beside skill %d, want %v", n, got, nearest, want)
		}
		index.Add(n, calls)
		earlier = append(earlier, calls)
	}
	for p, held := range index.holders {
		if len(held) > commonFrom {
			t.Errorf("the piece %d costs %d steps", p, len(held))
		}
	}
}
