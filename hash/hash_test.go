package hash_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/supervisor/supervisor/hash"
)

func Example() {
	document := []byte(`{"b": 1.0, "a": "\u00e9", "content_hash": "left out"}`)
	canonical, _ := hash.Canonical(document)
	sum, _ := hash.Content(document)
	same, _ := hash.Value([]byte(`{"a":"é","b":1}`))
	fmt.Printf("%s\n%t\n", canonical, sum == same)
	// Output:
	// {"a":"é","b":1,"content_hash":"left out"}
	// true
}

func TestCorpus(t *testing.T) {
	const corpus = "../testdata/corpus/"
	var cases []struct {
		Path, Kind string
		Hash       string `json:"content_hash"`
	}
	data, err := os.ReadFile(corpus + "cases.json")
	if err != nil || json.Unmarshal(data, &cases) != nil {
		t.Fatal("cannot read cases.json:", err)
	}
	checked := 0
	for _, c := range cases {
		if c.Kind == "hash" {
			checked++
			data, _ := os.ReadFile(corpus + c.Path)
			if got, err := hash.Content(data); got != c.Hash {
				t.Errorf("%s: got %s, %v; want %s", c.Path, got, err, c.Hash)
			}
		}
	}
	if checked != 23 {
		t.Errorf("checked %d files, want 23", checked)
	}
}

func TestLookAlikesDiffer(t *testing.T) {
	for _, pair := range [][2]string{
		{`["\ude00\ud83d"]`, `["\ufffd"]`}, {`"\ud83d"`, `"\ufffd"`},
		{`"\u00e9"`, `"e\u0301"`}, {`{"signature":1}`, `{}`},
	} {
		a, errA := hash.Value([]byte(pair[0]))
		b, errB := hash.Value([]byte(pair[1]))
		if errA != nil || errB != nil || a == b {
			t.Errorf("%s: %s, %v and %s, %v", pair, a, errA, b, errB)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, input := range []string{``, `{} {}`, `{"a":1,"a":1}`, "\"\xff\"", `1e999`} {
		_, content := hash.Content([]byte(input))
		_, value := hash.Value([]byte(input))
		_, canonical := hash.Canonical([]byte(input))
		if content == nil || value == nil || canonical == nil {
			t.Errorf("%q: got %v, %v, %v", input, content, value, canonical)
		}
	}
}
