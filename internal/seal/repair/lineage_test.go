package repair

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

const at = "2026-01-01T00:00:00.000Z"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(source []byte) *charter.Charter {
	return must(charter.Load("charter", docfile.Document{Value: must(jsondoc.Parse(source))}))
}

// first returns the charter that the repairs start from. Its gate fails a skill whose name starts with "bad".
func first() *charter.Charter {
	return load([]byte(`{"charter_id": "c", "spec_version": "0.1", "model": "builtin",
		"budget": {"max_skills": 9}, "rubric": {"min_passing_gates": 6},
		"invariant_ref": {"table_uri": "urn:x", "invariant_id": "good", "family": "temporal"},
		"manifestation_space": [{"dimension": "d", "values": ["0", "1", "2"]}],
		"gates": [{"id": "gate.good", "expr": "!skill.manifest.name.startsWith('bad')"}]}`))
}

// skill returns a sealed skill, whose ids are derived from the name and whose trace is the text.
func skill(name, text, charterRef string, profile schemas.Profile) []byte {
	return must(seal.Skill(seal.Draft{
		Name: name, Origin: name, At: at, Body: schemas.BodySimulator, Profile: profile,
		Evidence: schemas.Evidence{CharterRef: charterRef},
		Edges:    []schemas.Edge{{TS: at, Kind: "user_message", Observation: fmt.Appendf(nil, `{"content":%q}`, text)}},
	}))
}

func fresh(c *charter.Charter, name string) []byte {
	return skill(name, name, c.Ref, schemas.ProfileNone)
}

// run returns a stream of the skills and a curriculum that lists them under the charter's first cells.
func run(c *charter.Charter, skills ...[]byte) []byte {
	curriculum, cells := seal.NewCurriculum(c), slices.Collect(c.Grid.Cells())
	for n, s := range skills {
		curriculum.List(seal.Examine(c, cells[n], must(jsondoc.Parse(s))))
	}
	return bytes.Join(append(skills, must(curriculum.Seal(schemas.BudgetConsumed{}, at)), nil), []byte("\n"))
}

func successor(stream []byte) *charter.Charter {
	return load(must(New(verify.Bytes("parent", stream), "why")).Charter)
}

func edited(c *charter.Charter, edit func(*schemas.Charter)) *charter.Charter {
	draft := load(c.Source.Raw()).Charter
	edit(&draft)
	return load(must(json.Marshal(draft)))
}

func last(streams ...[]byte) *verify.Subject {
	subjects := verify.Bytes("all", slices.Concat(streams...)).Subjects
	return subjects[len(subjects)-1]
}

func TestEachLineageFaultMakesARepairUnverifiable(t *testing.T) {
	root := first()
	good := skill("good", "good", "", schemas.ProfileNone)
	parent, unbroken := run(root, fresh(root, "bad"), good), run(root, good)
	c := successor(parent)
	second := slices.Concat(parent, run(c, fresh(c, "bad again")))
	grandchild := successor(second)
	misnamed := func(edit func(*schemas.Repair)) []byte {
		return run(edited(c, func(draft *schemas.Charter) { edit(draft.Repair) }))
	}
	// keeping returns a run of the successor in which a new skill reuses one id of the parent's good skill.
	keeping := func(id ...string) []byte {
		idOf := func(s []byte) []byte { return must(jsondoc.Parse(s)).Get(id...).TextBytes() }
		s := fresh(c, "new")
		s = bytes.ReplaceAll(s, idOf(s), idOf(good))
		stale := must(jsondoc.Parse(s)).Get("content_hash").TextBytes()
		return run(c, bytes.ReplaceAll(s, stale, []byte(must(hash.Content(s)))))
	}
	for want, streams := range map[string][][]byte{
		"is missing":               {run(c)},
		"is unverifiable":          {bytes.Replace(parent, good, nil, 1), run(c)},
		"in all, is unverifiable":  {second[len(parent):], run(grandchild)},
		"parent_charter is stated": {parent, misnamed(func(r *schemas.Repair) { r.ParentCharter = c.Ref })},
		"unresolved, not falsified": {unbroken, misnamed(func(r *schemas.Repair) {
			r.ParentCurriculum = last(unbroken).ContentHash
		})},
		"is no counterexample": {parent, misnamed(func(r *schemas.Repair) {
			r.Counterexamples[0] = must(hash.Content(good))
		})},
		"has the content hash":     {parent, run(c, good)},
		"has the bundle_id":        {parent, keeping("bundle_id")},
		"has the skill_id":         {parent, keeping("skill_id")},
		"has the trace_id":         {parent, keeping("interaction_trace", "trace_id")},
		`"copy" has the trace of`:  {parent, run(c, skill("copy", "good", c.Ref, schemas.ProfileNone))},
		`"older" has the trace of`: {second, run(grandchild, skill("older", "good", grandchild.Ref, schemas.ProfileNone))},
	} {
		s := last(streams...)
		if s.Status != verify.Unverifiable || s.Parent != nil || len(s.Findings) != 1 ||
			s.Findings[0].Code != finding.Lineage || !strings.Contains(s.Findings[0].Message, want) {
			t.Errorf("%s: got %s, %v", want, s.Status, s.Findings)
		}
	}
}

func TestOnlySkillsTaughtForTheRepairCover(t *testing.T) {
	parent := run(first(), fresh(first(), "bad"))
	c := successor(parent)
	s := last(parent, run(c, fresh(c, "for it"), skill("for none", "other", "", schemas.ProfileNone)))
	if s.Status != verify.Verified || !s.Skills[0].Covers ||
		!strings.Contains(fmt.Sprint(s.Skills[1].Reasons), "only skills taught for it") {
		t.Errorf("got %s, %v, %v", s.Status, s.Findings, s.Skills[1].Reasons)
	}
}

func TestRedactedTracesAndSiblingRepairsDoNotCountAsReuse(t *testing.T) {
	parent := run(first(), skill("bad", "secret", first().Ref, schemas.ProfileFull))
	c := successor(parent)
	one := run(c, skill("skeleton", "other", c.Ref, schemas.ProfileFull), fresh(c, "bad too"))
	child := run(successor(slices.Concat(parent, one)))
	report := verify.Bytes("all", slices.Concat(parent, one, child, run(c, fresh(c, "bad too"))))
	if report.Status != verify.Verified || len(report.Subjects) != 2 {
		t.Errorf("got %s with %d subjects", report.Status, len(report.Subjects))
	}
}

func TestEditsToTheSuccessorAreReported(t *testing.T) {
	parent := run(first(), fresh(first(), "bad"))
	c := edited(successor(parent), func(draft *schemas.Charter) {
		draft.ManifestationExcludes, draft.ManifestationSpace[0].Values = nil, []string{"2", "0"}
	})
	r := last(parent, run(c)).Repair
	if r.CellsGivenUp != 1 || r.CounterexamplesKept != 1 || !slices.Equal(r.Changed, []string{"manifestation_space"}) {
		t.Errorf("got %+v", r)
	}
}

func TestRepeatedCounterexampleIsRefused(t *testing.T) {
	draft := successor(run(first(), fresh(first(), "bad"))).Charter
	draft.Repair.Counterexamples = slices.Repeat(draft.Repair.Counterexamples, 2)
	if s := last(must(json.Marshal(draft))); len(s.Findings) != 1 || s.Findings[0].Code != finding.Repeat {
		t.Errorf("got %v", s.Findings)
	}
}
