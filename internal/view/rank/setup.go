package rank

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A setup is what a skill says that it ran on, which a commission does not fix.
type setup struct {
	server evidence.Server
	state  schemas.KnownState
}

// setupsOf returns the setups of each cell, by its key. It keeps at most two, which show that they differ.
func setupsOf(skills []*verify.ListedSkill) map[string][]setup {
	setups := map[string][]setup{}
	for _, skill := range skills {
		stated, key := skill.Document.Skill, skill.Cell.Key()
		s := setup{state: stated.KnownState}
		if stated.Server != nil {
			s.server = *stated.Server
		}
		if len(setups[key]) < 2 && !slices.Contains(setups[key], s) {
			setups[key] = append(setups[key], s)
		}
	}
	return setups
}

// difference names the first thing in which two setups differ, with both values. It is empty if they are equal.
func (s setup) difference(other setup) string {
	for _, part := range [][3]string{
		{"server", s.server.ID, other.server.ID},
		{"version of the server", s.server.Version, other.server.Version},
		{"list of tools", s.server.Fingerprint, other.server.Fingerprint},
		{"invariant pack", s.server.InvariantPackRef, other.server.InvariantPackRef},
		{"known state", s.state.By, other.state.By},
		{"fixture", s.state.FixtureHash, other.state.FixtureHash},
	} {
		if part[1] != part[2] {
			return scrub.Message(fmt.Sprintf("%s (%s and %s)", part[0], cmp.Or(part[1], "none"), cmp.Or(part[2], "none")))
		}
	}
	return ""
}
