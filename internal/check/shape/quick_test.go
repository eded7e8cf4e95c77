package shape

import (
	"os"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

var replacements = []string{
	`null`, `true`, `0`, `-1`, `1.5`, `10`, `1e300`, `""`, `"x"`, `"\u0070ass"`, `"A b"`,
	`"2026-02-30T00:00:00Z"`, `"2026-01-01T24:00:00Z"`,
	`"2026-01-01T00:00:00,5Z"`, `"http://a b"`, `"sha256:00"`, `[]`, `[1]`, `["x"]`,
	`[{}]`, `[{},{},{},{},{},{}]`, `{}`, `{"x":1}`, `{"x":"y"}`,
}

// mutants yields a document with each value in turn replaced, and each member dropped or renamed.
func mutants(root, v jsondoc.Value, yield func([]byte)) {
	splice := func(at jsondoc.Value, with []byte) {
		start := at.Offset() - root.Offset()
		yield(slices.Concat(root.Raw()[:start], with, root.Raw()[start+len(at.Raw()):]))
	}
	for _, replacement := range replacements {
		splice(v, []byte(replacement))
	}
	if first := v.Item(0); first.Exists() {
		mutants(root, first, yield)
	}
	for key, value := range v.Members() {
		splice(key, []byte(`"Renamed"`))
		splice(v, jsondoc.Changes{key.Text(): nil}.ApplyTo(v))
		if !key.Is("evidence") {
			mutants(root, value, yield)
		}
	}
}

func TestRulesAndTheWalkAgreeWithTheValidator(t *testing.T) {
	for _, file := range []string{
		"../../../examples/replay.charter.json",
		"../../../testdata/corpus/skills/teach-authorization-blocks.json",
		"../../../testdata/corpus/curricula/with-failures/curriculum.json",
	} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		root, _ := jsondoc.Parse(data)
		kind, refused := Identify(root), 0
		if !surelyFits(kind, root) {
			t.Errorf("%s takes the slow path", file)
		}
		mutants(root, root, func(mutant []byte) {
			v, err := jsondoc.Parse(mutant)
			if err != nil {
				t.Fatal(err)
			}
			var w walk
			w.check(compiled[kind](), v, nil)
			if err := compiled[kind]().Validate(v.Plain()); (err == nil) != (len(w.found) == 0) {
				t.Errorf("%s: the walk finds %v, and the validator %v", file, w.found, err)
			}
			if !surelyFits(kind, v) {
				refused++
			} else if err := compiled[kind]().Validate(v.Plain()); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		})
		if refused < 500 {
			t.Errorf("%s: only %d mutants were refused", file, refused)
		}
	}
}
