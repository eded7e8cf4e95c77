package coverage

import (
	"math"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/novelty"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// measureCalls prepares for min_skill_novelty, given a skill from which the examiner's calls have been removed.
func (p *Placement) measureCalls(lead jsondoc.Value) {
	if p.Skill.Profile == schemas.ProfileFull {
		p.objectf("it is fully redacted, so min_skill_novelty cannot tell it from a copy")
	}
	p.calls = novelty.Of(lead, func(*trace.Edge) bool { return true })
}

// originals are the skills that count under min_skill_novelty.
type originals struct {
	novelty.Index
	// slugs names the first skill of each holder.
	slugs map[int]string
}

// admitIfNovel records a skill as an original, or objects to it if it is too like one.
func (t *Tally) admitIfNovel(p *Placement) bool {
	least, holder := t.Charter.Rubric.MinSkillNovelty, len(t.Placements)
	if least == 0 {
		return true
	}
	if t.Charter.Trials > 0 { // the trials of one cell are honestly alike
		holder = p.Cell
	}
	if nearest, measured := t.originals.Nearest(holder, p.calls); measured < least {
		p.objectf("its calls are too like those of %q: its novelty is %v, and min_skill_novelty is %v",
			t.originals.slugs[nearest], math.Floor(measured*1000)/1000, least)
		return false
	}
	t.originals.Add(holder, p.calls)
	if _, isNamed := t.originals.slugs[holder]; !isNamed {
		t.originals.slugs[holder] = p.Skill.Slug
	}
	return true
}
