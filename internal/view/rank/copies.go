package rank

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/novelty"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/verify"
)

// nearBelow is the novelty below which a skill is a near copy. It is not the charter's, which a submitter may choose.
const nearBelow = 0.3

// A NearCopy is two skills of different entries whose calls are alike. Nothing here says who had them first.
type NearCopy struct {
	// Likeness is 1 less the novelty of one beside the other.
	Likeness float64   `json:"likeness"`
	Holders  [2]Holder `json:"holders"`
}

// A measuredSkill has calls that can be compared.
type measuredSkill struct {
	Holder
	traceHash string
	calls     novelty.Calls
}

// measure keeps the calls of the entry's skills, but for those that have none or are fully redacted.
func (e *Entry) measure(s *verify.Subject) error {
	charter := s.Document.Charter
	isLeads := func(edge *trace.Edge) bool { return !charter.HasScenarios() || !edge.IsExaminers() }
	for _, skill := range s.Skills {
		document, err := skill.Document.Load()
		if err != nil {
			return err
		}
		if calls := novelty.Of(document, isLeads); len(calls) > 0 && !isSkeleton(skill) {
			e.measured = append(e.measured, measuredSkill{Holder{Skill: skill.Name}, skill.TraceHash, calls})
		}
	}
	return nil
}

// nearCopies pairs each skill with the one most like it in the entries whose names sort earlier, and counts the
// paired skills of each entry. It leaves out those that are reported as shared traces.
func nearCopies(entries []*Entry) []NearCopy {
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.Submission, b.Submission) })
	var index novelty.Index
	var earlier []*measuredSkill
	copies, traces, paired := []NearCopy{}, map[string]bool{}, map[*measuredSkill]bool{}
	for position, e := range entries {
		for n := range e.measured {
			skill := &e.measured[n]
			skill.Submission, skill.entry = e.Submission, e
			nearest, _ := index.Nearest(-1, skill.calls)
			if nearest < 0 || traces[skill.traceHash] {
				continue
			}
			// The index errs towards likeness, and a flag names two skills, so it rests on those two alone.
			like := earlier[nearest]
			if measured := skill.calls.Against(like.calls); measured < nearBelow {
				copies = append(copies, NearCopy{1 - measured, [2]Holder{like.Holder, skill.Holder}})
				paired[like], paired[skill] = true, true
			}
		}
		if position == len(entries)-1 {
			break
		}
		for n, skill := range e.measured {
			if !traces[skill.traceHash] {
				index.Add(len(earlier), skill.calls)
				earlier, traces[skill.traceHash] = append(earlier, &e.measured[n]), true
			}
		}
	}
	for skill := range paired {
		skill.entry.NearCopies++
	}
	slices.SortStableFunc(copies, func(a, b NearCopy) int { return cmp.Compare(b.Likeness, a.Likeness) })
	return copies
}
