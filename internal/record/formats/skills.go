package formats

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// readSkill keeps a skill's edges as they are, without those of its examiner. It is nil for a second copy, and
// for the skill of a bug, which is no conversation.
func (f *file) readSkill(v jsondoc.Value) *talk {
	hash := v.ContentHash()
	if f.skills[hash] || v.Get("evidence", "bug").Kind() == jsondoc.Object {
		f.results++
		return nil
	}
	f.skills[hash] = true
	t := newTalk(ownSkills)
	manifest := decoded[schemas.Manifest](t, v.Get("manifest"))
	var evidence schemas.Evidence
	_ = jsondoc.Decode(v.Get("evidence"), &evidence) // other producers may put anything there
	switch {
	case !hash.IsStatedBy(v.Get("content_hash")):
		t.unseen("the skill has changed since it was sealed")
	case v.Get("proof", "redaction_result", "profile").Is(string(schemas.ProfileFull)):
		t.unseen("the profile full has removed the skill's arguments and results")
	}
	t.Edges = slices.DeleteFunc(decoded[schemas.Trace](t, v.Get("interaction_trace")).Edges,
		func(e schemas.Edge) bool { return e.Purpose.IsExaminers() })
	t.Task = v.Get("evidence", "manifestation", "task").Text()
	t.Trial, t.Model, t.Reward = evidence.Trial, evidence.Model, evidence.Reward
	t.Stored = seal.Draft{
		Name: manifest.Name, Description: manifest.Description, Body: manifest.BodyChoice,
		Declared: manifest.CapabilitiesRequired, Preconditions: manifest.Preconditions,
		Evidence: schemas.Evidence{MCP: evidence.MCP, ErrorPattern: evidence.ErrorPattern, Usage: evidence.Usage},
	}
	return t
}
