package evidence

import (
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/schemas"
)

// A Set is the evidence of a report in which nothing is false.
type Set struct {
	// File names the first document, for a message about the whole set.
	File string
	// Curricula are distinct.
	Curricula []*Curriculum
	// Skills are those that no curriculum lists, with one entry for each copy. That of a bug is none of them.
	Skills []Skill
	// Published has the hashes of the skills that were found in a pack, a guide or a compiled skill.
	Published map[string]bool
}

// A Skill is a skill with what was recomputed for it.
type Skill struct {
	*Document
	Verdict schemas.Verdict
	Gates   []schemas.Gate
	// Signatures are set only for a lone skill. A curriculum has those of its own skills.
	Signatures []*Document

	// The rest is set only for a listed skill.
	Cell                 schemas.Cell
	Covers, FailedChecks bool
	Review               compiler.Review
}

// IsInstallable reports whether a listed skill passes and covers its cell.
func (s Skill) IsInstallable() bool { return s.Covers && s.Verdict == schemas.Pass }

// A Curriculum is a curriculum with all that travels with it, and its recomputed results.
type Curriculum struct {
	*Document
	Skills []Skill
	// Bugs are the skills that show a fault of the server, worst first. They are carried, and never compiled.
	Bugs []*Document
	// Parent is the curriculum that it repairs, if any.
	Parent *Curriculum
	// Server is nil unless the charter targets one.
	Server *Server
	// Invariants is nil if the skills name no invariant pack, or it was not in the input.
	Invariants *Document
	// Signatures are those of the curriculum, its skills and its invariant pack.
	Signatures []*Document

	CellsCovered, CellsVisited, CellsTotal int
	Bound                                  float64
	// Trials is nil unless the charter has trials.
	Trials                    *PassRate
	Asserted, Counterexamples []string
	OverBudget                bool
	// CellsGivenUp and Rationale describe a repair.
	CellsGivenUp int
	Rationale    string
}

// A PassRate is the outcome of a curriculum's trials.
type PassRate struct {
	Passed, Total int
	Bound         float64
	// IsImported makes Passed count the conversations that kept every rule, and had any reward that was asked for.
	IsImported bool
}

// InvariantsRef returns the hash of the invariant pack that the skills name, or "".
func (c *Curriculum) InvariantsRef() string {
	if c.Server == nil {
		return ""
	}
	return c.Server.InvariantPackRef
}

// Lineage returns the curriculum's ancestors, the oldest first, and then itself.
func (c *Curriculum) Lineage() []*Curriculum {
	if c == nil {
		return nil
	}
	return append(c.Parent.Lineage(), c)
}

// Installable returns the skills that pass and cover a cell.
func (c *Curriculum) Installable() (skills []Skill) {
	for _, skill := range c.Skills {
		if skill.IsInstallable() {
			skills = append(skills, skill)
		}
	}
	return skills
}
