package verify

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/schemas"
)

// audit checks documents against each other. A group that has both a curriculum and skills is audited alone, and the
// others together. The skills beside them are no evidence for any curriculum, but may speak against one.
func audit(groups [][]*entry, beside map[string][]*entry) {
	var pooled []*entry
	var apart [][]*entry
	for _, entries := range groups {
		has := func(kind schemas.Kind) bool {
			return slices.ContainsFunc(entries, func(e *entry) bool { return e.Kind == kind })
		}
		if has(schemas.KindCurriculum) && has(schemas.KindSkill) {
			apart = append(apart, entries)
		} else {
			pooled = append(pooled, entries...)
		}
	}
	apart = append(apart, pooled)
	for _, entries := range apart {
		auditCurricula(entries, beside)
		attachSignatures(entries)
		noteLoneSkills(entries)
	}
	checkLineages(apart...)
}

// A pool is the evidence that a curriculum may draw on.
type pool struct {
	// skills are by their stated hash, and packs by their recomputed one.
	skills map[string]*copies
	packs  map[string]*entry
	// taught and beside are by the charter that they name.
	taught, beside map[string][]*entry
	// falsified remembers, by charter, whether a skill that is not listed speaks against it.
	falsified map[string]bool
}

func auditCurricula(entries []*entry, beside map[string][]*entry) {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.Kind == schemas.KindCurriculum }) {
		return
	}
	p := pool{map[string]*copies{}, map[string]*entry{}, skillsByCharter(entries), beside, map[string]bool{}}
	for _, e := range entries {
		if e.skill != nil {
			c := cmp.Or(p.skills[e.skill.statedHash], &copies{})
			c.all, p.skills[e.skill.statedHash] = append(c.all, e), c
		} else if e.pack != nil {
			p.packs[e.ContentHash] = e
		}
	}
	for _, e := range entries {
		if e.Kind == schemas.KindCurriculum && !limits.Reached() {
			auditCurriculum(e, p)
		}
	}
}

// skillsByCharter groups skills by their canonical evidence.charter_ref.
func skillsByCharter(entries []*entry) map[string][]*entry {
	byCharter := map[string][]*entry{}
	for _, e := range entries {
		if e.skill != nil {
			byCharter[e.skill.taughtFor] = append(byCharter[e.skill.taughtFor], e)
		}
	}
	return byCharter
}

// noteLoneSkills says what only a curriculum could have shown of the skills that none lists.
func noteLoneSkills(entries []*entry) {
	for _, e := range entries {
		if e.skill == nil || e.absorbed {
			continue
		}
		if e.skill.Server != nil && e.skill.Server.Excerpt != nil {
			e.Notes = append(e.Notes, excerptNote)
		}
		if e.skill.ClaimsExaminer {
			e.Notes = append(e.Notes, examinerNote)
		}
	}
}
