// Package repair writes the successor of a charter whose claim was falsified.
package repair

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A Refusal says why honest input cannot be repaired.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// A Successor is a charter, and what it gives up.
type Successor struct {
	// Charter is indented JSON.
	Charter      []byte
	Parent       *verify.Subject
	Exclusions   []schemas.Cell
	CellsGivenUp int
}

// New repairs the one curriculum of a report, in which no subject may be unverifiable.
func New(report *verify.Report, rationale string) (*Successor, error) {
	parent, err := falsified(report)
	if err != nil {
		return nil, err
	}
	c := parent.Document.Charter
	counterexamples, cells := gate.NewSet(parent.Coverage.Counterexamples), map[int]bool{}
	for _, skill := range parent.Skills {
		if counterexamples[skill.ContentHash] {
			cell, _ := c.Grid.Find(skill.Cell) // the parent is verified
			cells[cell] = true
		}
	}
	if len(cells) == c.Grid.Total() {
		return nil, &Refusal{fmt.Sprintf("every cell of %s has a counterexample, so no cell would remain; "+
			"the invariant or the teacher must change", parent.Name)}
	}
	s := &Successor{Parent: parent, Exclusions: exclusions(c.Grid, cells), CellsGivenUp: len(cells)}
	// A sealed charter may have an exclusion that matches nothing, but a new one may not, so such exclusions are dropped.
	// Exclude serves as the test: applying an exclusion a second time does not change the grid.
	inherited := slices.DeleteFunc(slices.Clone(c.ManifestationExcludes), func(partial schemas.Cell) bool {
		return c.Grid.Exclude(partial) != nil
	})
	seed, generation := sha256.Sum256([]byte(parent.ContentHash)), len(parent.Ancestors())
	baseID := strings.TrimSuffix(c.CharterID, fmt.Sprintf("-repair-%d", generation))
	changes := jsondoc.Changes{
		"charter_id": jsondoc.Quote(fmt.Sprintf("%s-repair-%d", baseID, generation+1)),
		"rng_seed":   fmt.Append(nil, binary.BigEndian.Uint32(seed[:])>>1),
	}
	// Both hold only strings, which always encode.
	changes["manifestation_excludes"], _ = json.Marshal(append(inherited, s.Exclusions...))
	changes["repair"], _ = json.Marshal(schemas.Repair{
		ParentCurriculum: parent.ContentHash, ParentCharter: c.Ref,
		Counterexamples: parent.Coverage.Counterexamples, Rationale: rationale,
	})
	s.Charter, err = indented(changes.ApplyTo(c.Source))
	return s, err
}

// falsified returns the report's one curriculum, whose claim must be falsified.
func falsified(report *verify.Report) (*verify.Subject, error) {
	var found *verify.Subject
	for _, s := range report.Subjects {
		if s.Kind != schemas.KindCurriculum {
			continue
		}
		if found != nil && found.ContentHash != s.ContentHash {
			return nil, fmt.Errorf("the input holds both %s and %s; repair one curriculum at a time, or merge them first",
				found.Name, s.Name)
		}
		found = s
	}
	switch {
	case found == nil:
		return nil, finding.Refusef(finding.Empty, report.Subjects[0].File, "there is no curriculum to repair")
	case len(found.Coverage.Scenarios) > 0:
		return nil, &Refusal{found.Name + " has scenarios, and giving one up would only hide that it fails; " +
			"mend the scenario, the server or the lead, and teach again"}
	case found.Coverage.Disposition != schemas.Falsified:
		return nil, &Refusal{fmt.Sprintf("the claim of %s is %s, and only a falsified one can be repaired",
			found.Name, found.Coverage.Disposition)}
	}
	return found, nil
}

// indented returns the successor as indented JSON, after checking that teach would accept it.
func indented(source []byte) ([]byte, error) {
	v, err := jsondoc.Parse(source)
	if err != nil {
		return nil, err
	}
	if _, err := charter.Load("the successor", docfile.Document{Value: v}); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, v.Compact(), "", "  ")
	return append(out.Bytes(), '\n'), err
}
