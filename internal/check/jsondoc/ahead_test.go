package jsondoc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// sameLookingAhead checks that a lookahead from an offset changes nothing: not the index, the counts or the error.
func sameLookingAhead(t *testing.T, data []byte, from int) {
	t.Helper()
	var plain, split Parser
	_, wantEnd, wantErr := plain.Next(data)
	_, end, err := split.nextLookingAhead(data, from)
	if end != wantEnd || fmt.Sprintf("%#v", err) != fmt.Sprintf("%#v", wantErr) ||
		split.values != plain.values || !slices.Equal(split.nodes, plain.nodes) {
		t.Fatalf("looking ahead from %d in %.200q gives %d, %v; want %d, %v", from, data, end, err, wantEnd, wantErr)
	}
}

func FuzzLookahead(f *testing.F) {
	for _, seed := range []string{
		`{"z":[{"b":1.0,"a":"\u00e9\n"}, { "k" : {"y":{},"x":[{"n":null}]} }],"a":{"a":true}} {"next":1}`,
		`["{",":1}",{"a":"{ "},":{\"a\":1}","{",{"b":2}]`,
		`[{"a":1},{"a":1,"a":2},{"a":3}]`, `[{"a":1},{"a":01},{"a":3}]`, `[{"a":1} {"a":2}]`, `[{"a":1},{"a":"cut`,
		`[` + strings.Repeat(`"{",`, 2*maxWrongGuesses) + `{"a":1}]`,
	} {
		for from := range uint(len(seed)) {
			f.Add([]byte(seed), from)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, from uint) { sameLookingAhead(t, data, int(from%uint(len(data)+1))) })
}

func TestLookingAheadKeepsTheNestingLimit(t *testing.T) {
	for _, outer := range []int{aheadDepth - 1, aheadDepth, aheadDepth + 1, MaxDepth - 1, MaxDepth} {
		for _, inner := range []int{1, MaxDepth - aheadDepth, MaxDepth - aheadDepth + 1} {
			object := strings.Repeat(`{"a":`, inner) + "1" + strings.Repeat("}", inner)
			sameLookingAhead(t, []byte(strings.Repeat("[", outer)+object+strings.Repeat("]", outer)), outer)
		}
	}
}

func TestAnObjectIsTakenOverOnlyWithinTheLimitOfValues(t *testing.T) {
	data := []byte(`{"a":[1,2]}`)
	for counted, want := range map[int]bool{1: true, MaxValues - 3: true, MaxValues - 2: false} {
		p := Parser{index: index{data: data}, values: counted, ahead: &lookahead{parser: Parser{index: index{data: data}}}}
		p.ahead.run()
		if _, taken := p.takeOver(0, 0); taken != want {
			t.Errorf("after %d values, taking over gives %v", counted, taken)
		}
	}
}
