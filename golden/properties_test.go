package golden

import (
	"bytes"
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/verify"
)

// init runs before flags are parsed, so -rapid.seed=0 still gives a random run.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

var oddText = rapid.OneOf(rapid.StringN(1, 20, -1), rapid.SampledFrom([]string{
	"a", " ", "\x00", "\n---\n", `"\`, "<b>&", "\u2028", "😀", "\uffff", "a/b~c", "baker@example.test",
	"sk-fake0123456789abcdefghij", "[REDACTED_EMAIL]", strings.Repeat("é", 150),
}))

func drawCharter(t *rapid.T) []byte {
	type object = map[string]any
	some := func(name string, values *rapid.Generator[string]) object {
		return object{"dimension": name, "values": rapid.SliceOfNDistinct(values, 1, 2, rapid.ID).Draw(t, "values")}
	}
	space := []object{
		some("x"+oddText.Draw(t, "dimension"), oddText),
		some("turn_count", rapid.SampledFrom([]string{"single", "short", "long"})),
		some("redaction_profile", rapid.SampledFrom([]string{"none", "transcript_pii", "full"})),
		some("state_mutation", rapid.SampledFrom([]string{"pure", "side_effecting"})),
	}
	charter, _ := json.Marshal(object{
		"charter_id": "random", "spec_version": "0.1", "model": "builtin", "description": oddText.Draw(t, "description"),
		"rng_seed": rapid.IntRange(0, 1000).Draw(t, "seed"),
		"invariant_ref": object{
			"table_uri": "urn:test", "family": "embodiment", "formal_definition": oddText.Draw(t, "definition"),
			"invariant_id": rapid.SampledFrom([]string{"replay_fidelity", "authority", "redaction_verify"}).Draw(t, "gate"),
		},
		"manifestation_space": rapid.Permutation(space).Draw(t, "order")[:rapid.IntRange(1, 4).Draw(t, "dimensions")],
		"budget":              object{"max_skills": rapid.IntRange(1, 4).Draw(t, "skills")},
		"rubric":              object{"min_passing_gates": 6},
	})
	return charter
}

func TestWhatTeachSealsVerifiesInAnyLayoutAndAfterNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run := teachFrom(t, drawCharter(t))
		report := verify.Bytes("run.jsonl", run)
		if report.Status != verify.Verified {
			t.Fatalf("%+v", report.Subjects[0].Findings)
		}
		lines := slices.Collect(bytes.Lines(run))
		var relaid []byte
		for n, line := range lines {
			document, err := jsondoc.Parse(line)
			if err != nil {
				t.Fatal(err)
			}
			relaid = relay(t, relaid, document)
			hashed := leaves(nil, document, "signature")
			for range 10 {
				leaf := rapid.SampledFrom(hashed).Draw(t, "leaf")
				changed := slices.Clone(lines)
				changed[n] = slices.Concat(line[:leaf.Offset()], another(leaf), line[leaf.Offset()+len(leaf.Raw()):])
				if verify.Bytes("run.jsonl", slices.Concat(changed...)).Status != verify.Unverifiable {
					t.Fatalf("changing %s at byte %d of line %d went unnoticed", leaf.Raw(), leaf.Offset(), n+1)
				}
			}
		}
		if again := verify.Bytes("run.jsonl", relaid); again.Status != verify.Verified ||
			again.Subjects[0].ContentHash != report.Subjects[0].ContentHash {
			t.Fatalf("the layout mattered: %+v", again.Subjects[0].Findings)
		}
	})
}

// relay appends a value with random white space and order of keys.
func relay(t *rapid.T, out []byte, v jsondoc.Value) []byte {
	space := rapid.SampledFrom([]string{"", " ", "\t", "\r\n", "\n         "}).Draw(t, "space")
	var parts [][]byte
	for _, item := range v.Items() {
		parts = append(parts, relay(t, nil, item))
	}
	for key, member := range v.Members() {
		parts = append(parts, relay(t, append(key.Raw(), space+":"...), member))
	}
	raw := v.Raw()
	if len(parts) > 0 {
		if v.Kind() == jsondoc.Object {
			parts = rapid.Permutation(parts).Draw(t, "keys")
		}
		raw = slices.Concat(raw[:1], bytes.Join(parts, []byte(",")), raw[len(raw)-1:])
	}
	return slices.Concat(out, []byte(space), raw, []byte(space))
}

// leaves appends the values that hold no other, less one top-level member.
func leaves(found []jsondoc.Value, v jsondoc.Value, except ...string) []jsondoc.Value {
	if v.Len() == 0 {
		return append(found, v)
	}
	for _, item := range v.Items() {
		found = leaves(found, item)
	}
	for key, member := range v.Members() {
		if !slices.Contains(except, key.Text()) {
			found = leaves(found, member)
		}
	}
	return found
}

// another keeps the type where it can, so that the schema is seldom what notices.
func another(leaf jsondoc.Value) []byte {
	switch raw := leaf.Raw(); leaf.Kind() {
	case jsondoc.String:
		return jsondoc.Quote(leaf.Text() + "x")
	case jsondoc.Number:
		number, _ := leaf.Float()
		next, _ := json.Marshal(number + 1)
		return next
	default:
		return []byte(map[string]string{"true": "false", "false": "true", "null": "0", "[]": `["x"]`,
			"{}": `{"x":1}`}[string(raw)])
	}
}
