package merge

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A lesson describes one skill of a test curriculum. With no text, the skill is fully redacted.
type lesson struct {
	cell int
	text string
}

// taught returns a curriculum that lists the lessons in order. The salt changes the skills' hashes, not their traces.
func taught(salt int, lessons ...lesson) (stream []byte) {
	const at = "2026-01-01T00:00:00.000Z"
	const source = `{"charter_id": "c", "spec_version": "0.1", "model": "builtin", "budget": {"max_skills": 9},
		"invariant_ref": {"table_uri": "urn:x", "invariant_id": "authority", "family": "temporal"},
		"manifestation_space": [{"dimension": "d", "values": ["0", "1", "2"]}], "rubric": {"min_passing_gates": 5}}`
	c := must(charter.Load("charter", docfile.Document{Value: must(jsondoc.Parse([]byte(source)))}))
	curriculum := seal.NewCurriculum(c)
	for _, l := range lessons {
		name, profile := fmt.Sprint("skill ", salt, l), schemas.ProfileNone
		if l.text == "" {
			profile = schemas.ProfileFull
		}
		skill := must(seal.Skill(seal.Draft{
			Name: name, Origin: name, At: at, Body: schemas.BodySimulator, Profile: profile,
			Edges: []schemas.Edge{{TS: at, Kind: "user_message", Observation: fmt.Appendf(nil, `{"content":%q}`, l.text)}},
		}))
		curriculum.List(seal.Examine(c, l.cell, must(jsondoc.Parse(skill))))
		stream = append(stream, skill...)
	}
	return append(stream, must(curriculum.Seal(schemas.BudgetConsumed{}, at))...)
}

func merged(t *testing.T, parts ...[]byte) []byte {
	t.Helper()
	merged, err := Curricula(verify.Bytes("parts", slices.Concat(parts...)))
	if err != nil {
		t.Fatal(err)
	}
	return merged.Stream
}

func TestRepeatedTracesCostNoCell(t *testing.T) {
	for name, parts := range map[string][2][]lesson{
		"a retry":   {{{0, "a"}, {1, "a"}, {1, "b"}}, {{2, "c"}}},
		"a chain":   {{{0, "a"}, {1, "a"}, {1, "b"}}, {{2, "b"}, {2, "c"}, {0, "c"}}},
		"skeletons": {{{0, ""}, {1, ""}, {2, "a"}}, {{0, "a"}, {1, "a"}}},
	} {
		for salt := range 12 {
			one, other := taught(salt, parts[0]...), taught(salt, parts[1]...)
			stream := merged(t, one, other)
			if covered := verify.Bytes("merged", stream).Subjects[0].Coverage.CellsCovered; covered != 3 {
				t.Errorf("%s, salt %d: %d cells are covered", name, salt, covered)
			}
			if !bytes.Equal(stream, merged(t, merged(t, other), one)) {
				t.Errorf("%s, salt %d: the grouping changed the result", name, salt)
			}
		}
	}
}
