package rank

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// An Entry is a submission that was accepted.
type Entry struct {
	// Rank is one more than the number of entries with a higher Bound.
	Rank         int    `json:"rank"`
	Submission   string `json:"submission"`
	CurriculumID string `json:"curriculum_id"`
	ContentHash  string `json:"content_hash"`
	// Model is the charter's, and Models are those that the listed skills name.
	Model  string   `json:"model"`
	Models []string `json:"models"`
	// Attempts counts the listed skills.
	Attempts int `json:"attempts"`
	// GivenSkills are the installed skills that the listed ones say their lead was given.
	GivenSkills     []GivenSkill   `json:"given_skills,omitempty"`
	CellsCovered    int            `json:"cells_covered"`
	CellsTotal      int            `json:"cells_total"`
	Bound           float64        `json:"wilson_lower_bound"`
	Trials          *verify.Trials `json:"trials,omitempty"`
	PassK           []float64      `json:"pass_k,omitempty"`
	Rules           []RuleCount    `json:"rules,omitempty"`
	AgainstBaseline *Comparison    `json:"against_baseline,omitempty"`
	Asserted        []string       `json:"asserted_dimensions"`
	// Disposition is empty for an import, which is ranked by how often it keeps the rules, and claims nothing.
	Disposition     schemas.Disposition `json:"disposition,omitempty"`
	Challenges      int                 `json:"challenges"`
	Counterexamples int                 `json:"counterexamples"`
	// Repairs led to the curriculum, the latest first.
	Repairs      []Repair `json:"repairs,omitempty"`
	SharedTraces int      `json:"shared_trace_count"`
	// NearCopies counts the skills that are paired with one of another entry.
	NearCopies int      `json:"near_copy_count,omitempty"`
	SignedBy   []string `json:"signed_by,omitempty"`
	Notes      []string `json:"notes,omitempty"`

	charterID string
	// seed is the hash of the charter's rng_seed, if it has one.
	seed string
	// setups has what the skills of each cell ran on, by the cell's key.
	setups map[string][]setup
	// aliases are the other names under which the curriculum was submitted.
	aliases  []string
	measured []measuredSkill
}

// A RuleCount counts the conversations that a rule applied to, and those of them that broke it or left it undecided.
type RuleCount struct {
	ID        string `json:"id"`
	Applied   int    `json:"applied"`
	Broken    int    `json:"broken"`
	Undecided int    `json:"undecided"`
}

// A GivenSkill is an installed skill, with the number of listed skills whose lead had it.
type GivenSkill struct {
	schemas.GivenSkill
	Attempts int `json:"attempts"`
}

// IsImported reports whether the entry's trials are conversations from another harness.
func (e *Entry) IsImported() bool { return e.Trials != nil && e.Trials.Imported != nil }

// isMixed reports whether the leads of the entry's skills were not all given the same.
func (e *Entry) isMixed() bool {
	return len(e.GivenSkills) > 0 && e.GivenSkills[0].Attempts < e.Attempts
}

// A Repair is one step of an entry's lineage.
type Repair struct {
	Parent                string `json:"parent"`
	ParentCellsTotal      int    `json:"parent_cells_total"`
	ParentCounterexamples int    `json:"parent_counterexamples"`
	verify.Repair
}

// describe fills in the entry from its verified curriculum.
func (e *Entry) describe(s *verify.Subject) {
	charter, c := s.Document.Charter.Source, s.Coverage
	e.charterID, e.Model = scrub.Message(charter.Get("charter_id").Text()), scrub.Message(charter.Get("model").Text())
	if seed := charter.Get("rng_seed"); seed.Exists() {
		e.seed = seed.Hash().String()
	}
	e.CurriculumID, e.ContentHash, e.SignedBy, e.Notes = s.Name, s.ContentHash, s.SignedBy, s.Notes
	e.CellsCovered, e.CellsTotal, e.Bound, e.Asserted = c.CellsCovered, c.CellsTotal, c.WilsonLowerBound, c.Asserted
	if e.Trials, e.PassK = c.Trials, s.PassK; !e.IsImported() {
		e.Disposition, e.Challenges, e.Counterexamples = c.Disposition, c.Challenges, len(c.Counterexamples)
	}
	for _, rule := range s.Rules {
		e.Rules = append(e.Rules, RuleCount{rule.ID, rule.Applied, rule.Broken, rule.Undecided})
	}
	for child := s; child.Parent != nil; child = child.Parent {
		parent := child.Parent
		e.Repairs = append(e.Repairs,
			Repair{parent.Name, parent.Coverage.CellsTotal, len(parent.Coverage.Counterexamples), *child.Repair})
	}
	e.Attempts, e.setups = len(s.Skills), setupsOf(s.Skills)
	e.nameStaff(s.Skills)
}

func (e *Entry) nameStaff(skills []*verify.ListedSkill) {
	models, given := map[string]bool{}, map[schemas.GivenSkill]int{}
	for _, skill := range skills {
		stated := skill.Document.Skill
		if stated.Model != "" {
			models[scrub.Message(stated.Model)] = true
		}
		if stated.Given == nil {
			continue
		}
		g := schemas.GivenSkill{Name: scrub.Message(stated.Given.Name), Hash: scrub.Message(stated.Given.Hash)}
		if _, isKnown := given[g]; !isKnown {
			given[g], e.GivenSkills = len(e.GivenSkills), append(e.GivenSkills, GivenSkill{GivenSkill: g})
		}
		e.GivenSkills[given[g]].Attempts++
	}
	e.Models = append([]string{}, slices.Sorted(maps.Keys(models))...)
}
