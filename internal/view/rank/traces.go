package rank

import (
	"cmp"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A SharedTrace appears in more than one submission, accepted or not. Nothing here says who had it first.
type SharedTrace struct {
	TraceHash string `json:"trace_hash"`
	// Skeleton is set if every copy is fully redacted. Independent work often leaves equal skeletons.
	Skeleton bool `json:"skeleton"`
	// Holders has one skill for each submission.
	Holders []Holder `json:"holders"`
}

// A Holder is a skill that has a shared trace.
type Holder struct {
	Submission string `json:"submission"`
	Skill      string `json:"skill"`

	entry *Entry
}

// traces holds every trace that has been seen, by hash.
type traces map[string]*SharedTrace

func (t traces) add(entry *Entry, curricula []*verify.Subject) {
	for _, curriculum := range curricula {
		for _, skill := range curriculum.Skills {
			trace := t[skill.TraceHash]
			if trace == nil {
				trace = &SharedTrace{TraceHash: skill.TraceHash, Skeleton: true}
				t[skill.TraceHash] = trace
			}
			trace.Skeleton = trace.Skeleton && isSkeleton(skill)
			if n := len(trace.Holders); n == 0 || trace.Holders[n-1].entry != entry {
				trace.Holders = append(trace.Holders, Holder{Skill: skill.Name, entry: entry})
			}
		}
	}
}

// isSkeleton reports whether a skill is fully redacted: it declares the full profile, and passes the redaction gate.
func isSkeleton(skill *verify.ListedSkill) bool {
	return skill.Profile == schemas.ProfileFull &&
		slices.ContainsFunc(skill.Gates, func(g schemas.Gate) bool {
			return g.ID == gate.RedactionVerify && g.Verdict == schemas.Pass
		})
}

// shared returns the traces that more than one submission holds, and counts those of each entry.
// Skeletons come last, since they are weaker evidence of copying.
func (t traces) shared() []*SharedTrace {
	whole, skeletons := []*SharedTrace{}, []*SharedTrace{}
	for _, hash := range slices.Sorted(maps.Keys(t)) {
		trace := t[hash]
		if len(trace.Holders) < 2 {
			continue
		}
		for n, h := range trace.Holders {
			trace.Holders[n].Submission = h.entry.Submission // an entry's name is settled only now
			h.entry.SharedTraces++
		}
		slices.SortStableFunc(trace.Holders, func(a, b Holder) int { return cmp.Compare(a.Submission, b.Submission) })
		if trace.Skeleton {
			skeletons = append(skeletons, trace)
		} else {
			whole = append(whole, trace)
		}
	}
	return append(whole, skeletons...)
}
