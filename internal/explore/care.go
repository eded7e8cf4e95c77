package explore

import "strings"

// Unless a server starts each session from a known state, it may hold the user's own data. The rules in this
// file then keep every write away from whatever this session is not known to have made.

// isPermitted reports whether the user wrote a seed for this very tool, and so asked for it to be called.
func (f *filler) isPermitted() bool { return len(f.seeds.byTool[f.step.tool.Name]) > 0 }

// isTagged reports whether a text holds the session's tag, so that it names nothing of the user's.
func (t *trial) isTagged(text string) bool { return t.tag != "" && strings.Contains(text, t.tag) }

// shortestUniqueID is the length from which an id is taken to belong to one thing, and not to one in each table.
const shortestUniqueID = 16

// mayGive reports whether a candidate is safe in a slot.
func (f *filler) mayGive(s *slot, c candidate) bool {
	t := f.step.tool
	switch {
	case f.hasKnownState || t.ReadOnly || f.isTagged(c.text):
		return true
	case c.isSeed:
		// A seed for any tool may say where to work, but is not what a risky tool works on.
		isTarget := s.refers && (!s.ownNoun || shared(s.nouns, t.subject) > 0)
		return f.isPermitted() || !t.risky || !isTarget
	case c.ours && c.source != nil:
		return shared(c.kindOf, s.nouns) > 0 || len(c.text) >= shortestUniqueID
	case c.source != nil:
		return false
	case broadensEffect(t, Words(c.text)):
		return false
	case s.shape.get("enum").Exists() || s.shape.get("const").Exists():
		return true
	case s.shape.typeName() == "boolean":
		return c.text == "false" || c.weight == weightStated // true could mean force, recursive or all
	case t.effect == Reads:
		return !s.refers
	}
	isTarget := s.refers || s.class.identifies() || s.class == classQuery
	isPattern := strings.ContainsAny(c.text, "*[")
	return !isTarget && (!t.risky || !isPattern)
}

// broadensEffect reports whether a value such as "clear" or "all" could make a tool do more than its name says.
func broadensEffect(t *tool, words []string) bool {
	switch effectOfWords(words) {
	case Removes:
		return t.effect != Removes
	case Changes:
		return !t.risky
	}
	return t.risky && vocabulary(Words("all every everything")).hasAny(words)
}

// mayCall reports whether a planned call is safe: one that could change or remove something must name what is ours.
func (t *trial) mayCall(s *step) bool {
	if t.hasKnownState || s.unsafe || !s.tool.risky || len(t.seeds.byTool[s.tool.Name]) > 0 {
		return !s.unsafe
	}
	for _, each := range s.slots {
		isTarget := each.refers || each.class.identifies() || each.class == classQuery
		isMade := each.ours || s.tool.effect == Makes && t.isTagged(each.text)
		if isTarget && isMade {
			return true
		}
	}
	return false
}
