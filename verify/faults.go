package verify

import "github.com/supervisor/supervisor/schemas"

// A Fault is one place in a skill where a built-in gate does not pass.
type Fault struct {
	Gate    string          `json:"gate"`
	Verdict schemas.Verdict `json:"verdict"`
	// Pointer is an RFC 6901 pointer into the skill.
	Pointer string `json:"pointer"`
	Reason  string `json:"reason"`
}

// Faults returns the first faults of each of a skill's gates.
// It returns nil for any other kind of subject, and for one that was decoded from JSON.
func (s *Subject) Faults() []Fault { return s.skill.faults() }

// Faults is like [Subject.Faults].
func (s *ListedSkill) Faults() []Fault { return s.summary.faults() }

func (s *skillSummary) faults() (faults []Fault) {
	if s == nil {
		return nil
	}
	for _, result := range s.Gates {
		for _, fault := range result.Faults {
			faults = append(faults, Fault{result.ID, result.Verdict, fault.Pointer, fault.Reason})
		}
	}
	return faults
}
