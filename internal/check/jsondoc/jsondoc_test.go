package jsondoc

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gowebpki/jcs"

	"github.com/supervisor/supervisor/internal/check/limits"
)

func mustParse(t *testing.T, text string) Value {
	t.Helper()
	v, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

var canonicalForms = map[string]string{
	`{ "b" : [ ] , "a" : { } }`:                     `{"a":{},"b":[]}`,
	`[1.0,-0,1e2,1E21,0.0000001,0.000001,1e-999]`:   `[1,0,100,1e+21,1e-7,0.000001,0]`,
	`[9007199254740993,123456789012345678901234]`:   `[9007199254740992,1.2345678901234569e+23]`,
	`"\/\u0041\u000A\u001F\u007f\uD83D\uDE00"`:      `"/A\n\u001f` + "\x7f" + `😀"`,
	`["\uD83D","\uDE00\uD83D","\ud83dx"]`:           `["\ud83d","\ude00\ud83d","\ud83dx"]`,
	`"\ud83d\ud83d\ude00"`:                          `"\ud83d😀"`,
	`{"\ufb33":1,"😀":2,"\ud83d":3,"\u0061":4,"":5}`: `{"":5,"a":4,"\ud83d":3,"😀":2,"` + "\ufb33" + `":1}`,
	`"` + strings.Repeat(`é\n€😀`, 4000) + `\u0041"`: `"` + strings.Repeat(`é\n€😀`, 4000) + `A"`,
}

func TestCanonical(t *testing.T) {
	for input, want := range canonicalForms {
		v := mustParse(t, input)
		if got := v.Canonical(); string(got) != want || v.Hash() != sha256.Sum256([]byte(want)) {
			t.Errorf("%.80s: got %.80s, want %.80s", input, got, want)
		}
	}
}

func TestContentLeavesOutOnlyTheTopLevelSeal(t *testing.T) {
	v := mustParse(t, `{"signature":1,"a":{"signature":2},"content\u005fhash":3,"Content_Hash":4}`)
	want := `{"Content_Hash":4,"a":{"signature":2}}`
	if string(v.Content()) != want || v.ContentHash() != sha256.Sum256([]byte(want)) {
		t.Errorf("got %s", v.Content())
	}
}

func TestCompactKeepsLongIntegers(t *testing.T) {
	if got := mustParse(t, `[ 9007199254740993, 1.0 ]`).Compact(); string(got) != `[9007199254740993,1]` {
		t.Errorf("got %s", got)
	}
}

var refusals = []struct {
	input  string
	fault  Fault
	offset int
}{
	{``, Truncated, 0}, {`{"a":[1,`, Truncated, 8}, {`"\u12`, Truncated, 5},
	{"\"\xe2\x82", Truncated, 3}, {`tru`, Truncated, 3}, {`1.`, Truncated, 2},
	{`{"a":1,"a":2}`, DuplicateKey, 7}, {`[{"b":1,"a":1,"\u0062":2}]`, DuplicateKey, 14},
	{`{"😀":1,"\ud83d\ude00":2}`, DuplicateKey, 10},
	{`[1,]`, Malformed, 3}, {`{"a":1,}`, Malformed, 7}, {`[1}`, Malformed, 2},
	{`{} x`, Malformed, 3}, {`01`, Malformed, 0}, {`+1`, Malformed, 0},
	{`[1e309]`, Malformed, 1}, {`NaN`, Malformed, 0}, {`"\x"`, Malformed, 2},
	{"\"a\nb\"", Malformed, 2}, {"\f1", Malformed, 0},
	{"\"\xff\"", Malformed, 1}, {"\"\xc0\x80\"", Malformed, 1},
	{"\"\xed\xa0\xbd\"", Malformed, 2}, {"\"\xf4\x90\x80\x80\"", Malformed, 2},
	{strings.Repeat("[", limits.DocumentDepth+1), OverLimit, limits.DocumentDepth},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		var got *SyntaxError
		if _, err := Parse([]byte(c.input)); !errors.As(err, &got) || got.Fault != c.fault || got.Offset != c.offset {
			t.Errorf("%.40q: got %#v, want fault %d at %d", c.input, err, c.fault, c.offset)
		}
	}
}

func TestLimits(t *testing.T) {
	mustParse(t, strings.Repeat("[", limits.DocumentDepth)+strings.Repeat("]", limits.DocumentDepth))
	if testing.Short() {
		t.Skip("the other limits need 1 GB of memory")
	}
	long := bytes.Repeat([]byte("a"), limits.DocumentBytes+1)
	long[0], long[limits.DocumentBytes] = '"', '"'
	for limit, input := range map[string][]byte{
		"512 MiB":    long,
		"20 million": []byte("[" + strings.Repeat("0,", limits.DocumentValues-1) + "0]"),
	} {
		var got *SyntaxError
		if _, err := Parse(input); !errors.As(err, &got) || got.Fault != OverLimit || !strings.Contains(got.Cause, limit) {
			t.Errorf("%s: got %v", limit, err)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		equal bool
	}{
		{`{"a":[1,"x"]}`, `{ "a": [1, "x"] }`, true}, {`{"a":1,"b":"A"}`, `{"b":"\u0041","a":1.0}`, true},
		{`[[1],2]`, `[[1,2]]`, false}, {`{"a":"b"}`, `["a","b"]`, false}, {`[[]]`, `[{}]`, false}, {`"1"`, `1`, false},
	} {
		if got := mustParse(t, c.a).Equal(mustParse(t, c.b)); got != c.equal {
			t.Errorf("%s and %s: got %t", c.a, c.b, got)
		}
	}
}

func TestAtStopsWhereThePointerDoes(t *testing.T) {
	v := mustParse(t, `{"a/b":[0,{"~1":true}],"7":7}`)
	for pointer, want := range map[string]string{
		Pointer("a/b", "1", "~1"): `true`, "/a~1b/1/x": `{"~1":true}`, "/7": `7`, "/a~1b/2": `[0,{"~1":true}]`,
	} {
		if got := v.At(pointer).Raw(); string(got) != want {
			t.Errorf("%s: got %s, want %s", pointer, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	type target struct {
		Name   string           `json:"name"`
		Counts map[string][]int `json:"counts,omitempty"`
	}
	var got target
	err := Decode(mustParse(t, `{"name":"\ud83d","Name":"other","NAME":1,"counts":{"a":[1e1]}}`), &got)
	if want := (target{"\xed\xa0\xbd", map[string][]int{"a": {10}}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for input, pointer := range map[string]string{
		`{"name":1}`: "/name", `{"counts":{"a/":[0,1.5]}}`: "/counts/a~1/1",
		`{"counts":{"a":[1e19]}}`: "/counts/a/0", `[]`: "",
	} {
		var misfit *DecodeError
		if err := Decode(mustParse(t, input), &got); !errors.As(err, &misfit) || misfit.Pointer != pointer {
			t.Errorf("%s: got %v, want an error at %q", input, err, pointer)
		}
	}
}

// FuzzParse compares the reader with encoding/json on what is valid, and with jcs on the canonical form.
func FuzzParse(f *testing.F) {
	files, _ := filepath.Glob("../../../testdata/corpus/hash/*.json")
	if len(files) == 0 {
		f.Fatal("no seeds")
	}
	for _, file := range append(files, "../../../testdata/corpus/skills/ingest-emoji-cut.json") {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	for input := range canonicalForms {
		f.Add([]byte(input[:min(len(input), 200)]))
	}
	for _, c := range refusals {
		f.Add([]byte(c.input))
	}
	loneSurrogate := regexp.MustCompile(`\\ud[89a-f]`)
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Parse(data)
		valid := json.Valid(data) && utf8.Valid(data)
		var syntax *SyntaxError
		if errors.As(err, &syntax) {
			if valid && syntax.Fault != DuplicateKey && syntax.Fault != OverLimit &&
				!strings.Contains(syntax.Cause, "overflows") {
				t.Fatalf("refused valid JSON: %v", err)
			}
			return
		}
		if !valid {
			t.Fatal("accepted invalid JSON")
		}
		canonical := v.Canonical()
		again := mustParse(t, string(canonical))
		if !bytes.Equal(again.Canonical(), canonical) || v.Hash() != sha256.Sum256(canonical) ||
			v.Equal(again) == v.HasRoundedInteger() || !reflect.DeepEqual(v.Plain(), again.Plain()) {
			t.Fatalf("the canonical form %s is not stable", canonical)
		}
		if loneSurrogate.Match(canonical) {
			return // jcs refuses these
		}
		if want, err := jcs.Transform([]byte("[" + string(data) + "]")); string(want) != "["+string(canonical)+"]" {
			t.Fatalf("got %s, but jcs gives %s, %v", canonical, want, err)
		}
	})
}
