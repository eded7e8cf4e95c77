package teach_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func streamOf(t *testing.T, c *charter.Charter, shard teach.Shard, challenges int) []byte {
	t.Helper()
	env := environmentWith(builtin.Model{})
	env.Shard = shard
	teacher, err := teach.New(c, env, allRoles...)
	if err != nil {
		t.Fatal(err)
	}
	var stream bytes.Buffer
	options := teach.Options{Output: &stream, Observer: &teach.Progress{Output: io.Discard}, Challenges: challenges}
	if _, err := teacher.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

func TestShardsMakeTheSkillsOfOneRunBetweenThem(t *testing.T) {
	for _, members := range []string{
		``, `"budget": {"max_skills": 7}`, `"budget": {"max_skills": 3}`,
		`"rubric": {"min_passing_gates": 6, "coverage_target": 0.3}`,
	} {
		c := charterWith(t, members)
		want, got := map[string]int{}, map[string]int{}
		for _, skill := range verify.Bytes("whole", streamOf(t, c, teach.Shard{}, 0)).Subjects[0].Skills {
			want[skill.ContentHash]++
		}
		for index := 1; index <= 4; index++ {
			part := streamOf(t, c, teach.Shard{Index: index, Count: 4}, 0)
			report := verify.Bytes("part", part)
			if report.Status != verify.Verified || bytes.Contains(part, []byte("halt_reason")) {
				t.Errorf("%s: shard %d is %s, or gives a halt reason", members, index, report.Status)
			}
			for _, skill := range report.Subjects[0].Skills {
				got[skill.ContentHash]++
			}
		}
		if len(want) == 0 || !maps.Equal(got, want) {
			t.Errorf("%s: the shards made %d skills, and one run %d", members, len(got), len(want))
		}
	}
}

func TestSupportCannotBeForged(t *testing.T) {
	stream := streamOf(t, charterWith(t, `"manifestation_space": [{"dimension": "topic", "values": ["tea", "jam"]}],
		"budget": {"max_skills": 4, "max_seconds": 99}`), teach.Shard{}, 2)
	last := bytes.LastIndexByte(bytes.TrimSpace(stream), '\n') + 1
	curriculum, _ := jsondoc.Parse(stream[last:])
	listings := curriculum.Get("skill_bundles")
	hashOf := func(n int) string { return string(listings.Item(n).Get("content_hash").Raw()) }
	search := func(proposed, skills string) jsondoc.Changes {
		searches := `[{"strategy":"","proposed":` + proposed + `,"skills":[` + skills + `]}]`
		return jsondoc.Changes{"counterexample_searches": []byte(searches)}
	}
	halted := func(reason string) jsondoc.Changes {
		consumed := jsondoc.Changes{"halt_reason": []byte(reason)}.ApplyTo(curriculum.Get("budget_consumed"))
		return jsondoc.Changes{"budget_consumed": consumed}
	}
	unlisted, both := string(curriculum.Get("charter_ref").Raw()), hashOf(2)+","+hashOf(3)
	for name, test := range map[string]struct {
		changes jsondoc.Changes
		want    schemas.Disposition
		code    string
	}{
		"as sealed":             {nil, schemas.Supported, ""},
		"an empty search":       {search("0", ""), schemas.Unresolved, ""},
		"a goal without skill":  {search("3", both), schemas.Unresolved, ""},
		"an unchallenged cell":  {search("1", hashOf(2)), schemas.Unresolved, ""},
		"a relabelled skill":    {search("3", both+","+hashOf(0)), schemas.Unresolved, ""},
		"out of time":           {halted(`"max_seconds_reached"`), schemas.Unresolved, ""},
		"out of skills":         {halted(`"max_skills_reached"`), schemas.Unresolved, ""},
		"a skill counted twice": {search("2", hashOf(2)+","+hashOf(2)), schemas.Unresolved, finding.Search},
		"an unlisted skill":     {search("1", unlisted), schemas.Unresolved, finding.Search},
		"more than proposed":    {search("0", hashOf(2)), schemas.Unresolved, finding.Search},
	} {
		edited, _ := jsondoc.Parse(test.changes.ApplyTo(curriculum))
		resealed := jsondoc.Changes{"content_hash": jsondoc.Quote(edited.ContentHash().String())}.ApplyTo(edited)
		s, code := verify.Bytes("run", slices.Concat(stream[:last], resealed)).Subjects[0], ""
		if len(s.Findings) > 0 {
			code = s.Findings[0].Code
		}
		if s.Coverage.Disposition != test.want || code != test.code {
			t.Errorf("%s: %s with %v, want %s with %q", name, s.Coverage.Disposition, s.Findings, test.want, test.code)
		}
	}
}

func TestTheFalseExampleIsNeverSupported(t *testing.T) {
	const name = "../../examples/reads-first.charter.yaml"
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range 24 {
		documents, err := docfile.All(name, bytes.NewReader(fmt.Appendf(slices.Clone(text), "\nrng_seed: %d\n", seed)))
		if err != nil {
			t.Fatal(err)
		}
		c, err := charter.Load(name, documents[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, challenges := range []int{1, 3, 6} {
			got := verify.Bytes("run", streamOf(t, c, teach.Shard{}, challenges)).Subjects[0].Coverage.Disposition
			if got == schemas.Supported || challenges == 6 && got != schemas.Falsified {
				t.Errorf("seed %d with %d challenges is %s", seed, challenges, got)
			}
		}
	}
}
