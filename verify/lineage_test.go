package verify_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/verify"
)

// falsifier fails gate.replay_fidelity, and says so.
func falsifier() object {
	return seal(admit(edit(skill(says("hello")), edges+"/0/state_hash="+someHash), "fail", "replay_fidelity"))
}

// repairing returns a charter that names the parent and its falsifier.
func repairing(parent object, edits ...string) object {
	return charter(append(edits, fmt.Sprintf(
		`/repair={"parent_curriculum":%q,"parent_charter":%q,"counterexamples":[%q],"rationale":"why"}`,
		parent["content_hash"], parent["charter_ref"], falsifier()["content_hash"]))...)
}

type rereadable struct{ *bytes.Reader }

func (rereadable) Close() error { return nil }

func TestAnAncestorThatCannotBeReadAgainIsNotSound(t *testing.T) {
	// A charter's own gate makes the audit read each skill again.
	lost := seal(skill(says("bye")))
	// It covers 1 at most.
	parent := seal(curriculum(charter(`/gates=[{"id":"gate.own","expr":"true"}]`), 3, falsifier(), lost))
	rest := stream(falsifier(), parent, seal(curriculum(repairing(parent), 0)))
	opened := false
	report := verify.Inputs(input.Found{Files: []input.File{
		{Name: "rest.jsonl", Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(rest)), nil }},
		{Name: "lost.json", Size: int64(len(encode(lost))), Open: func() (io.ReadCloser, error) {
			if opened {
				return nil, errors.New("it is gone")
			}
			opened = true
			return rereadable{bytes.NewReader(encode(lost))}, nil
		}},
	}})
	expect(t, report, verify.Unreadable, "input.unreadable", "curriculum.lineage /charter/repair/parent_curriculum")
}

func TestARepairKeepsCellsAcrossAChangeOfDimensions(t *testing.T) {
	parent := seal(curriculum(charter(), 0, falsifier())) // in topic=a
	const size = `/manifestation_space/-={"dimension":"size","values":["s","l"]}`
	for name, c := range map[string]struct {
		edits                []string
		cells, givenUp, kept int
	}{
		"added":             {[]string{size}, 6, 0, 1},
		"half excluded":     {[]string{size, `/manifestation_excludes=[{"topic":"a","size":"s"}]`}, 5, 0, 1},
		"wholly excluded":   {[]string{size, `/manifestation_excludes=[{"topic":"a"}]`}, 4, 1, 0},
		"renamed":           {[]string{`/manifestation_space/0/dimension="subject"`}, 3, 0, 1},
		"one value remains": {[]string{`/manifestation_space/0/values=["c"]`}, 1, 2, 0},
	} {
		successor := repairing(parent, c.edits...)
		frontier := slices.Collect(check(successor).Subjects[0].Coverage.Frontier())
		run := edit(curriculum(successor, 0), fmt.Sprint("/coverage/cells_total=", c.cells),
			"/coverage/frontier_remaining="+string(encode(frontier)))
		report := check(falsifier(), parent, seal(run))
		expect(t, report, verify.Verified)
		if r := report.Subjects[0].Repair; r == nil || r.CellsGivenUp != c.givenUp || r.CounterexamplesKept != c.kept {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}
