package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/replay"
)

// A replayEntry is a skill, or the skills that met the same changes.
type replayEntry struct {
	status  replay.Status
	name    string
	details []string
}

// replayEntries tells a change that several skills met once, with their names. A skill has an entry of its own unless
// that says all there is to say of it.
func replayEntries(r *replay.Report) (entries []replayEntry) {
	touched := map[replay.Cause][]int{}
	for n, s := range r.Skills {
		for _, c := range s.ResultChanges {
			if key := c.Cause(); len(touched[key]) == 0 || touched[key][len(touched[key])-1] != n {
				touched[key] = append(touched[key], n)
			}
		}
	}
	// Changes that touch the same skills share an entry.
	var groups []string
	changesOf, members, told := map[string][]replay.ResultChange{}, map[string][]int{}, map[replay.Cause]bool{}
	for _, s := range r.Skills {
		var own []replay.ResultChange
		for _, c := range s.ResultChanges {
			if key := c.Cause(); len(touched[key]) == 1 {
				own = append(own, c)
			} else if !told[key] {
				group := fmt.Sprint(touched[key])
				if members[group] == nil {
					groups, members[group] = append(groups, group), touched[key]
				}
				told[key], changesOf[group] = true, append(changesOf[group], c)
			}
		}
		if len(own) < len(s.ResultChanges) {
			if len(own) == 0 && s.Difference != nil && !slices.ContainsFunc(s.Gates, replay.LiveGate.Regressed) {
				continue
			}
			s.ResultChanges, s.Difference = own, nil
		}
		entries = append(entries, replayEntry{s.Status, s.Name, replayDetails(s)})
	}
	for _, group := range groups {
		entries = append(entries, sharedEntry(r, changesOf[group], members[group]))
	}
	return entries
}

func sharedEntry(r *replay.Report, changes []replay.ResultChange, skills []int) replayEntry {
	status := replay.Failed
	if r.OnlyBreaking &&
		!slices.ContainsFunc(changes, func(c replay.ResultChange) bool { return c.Impact == replay.Breaking }) {
		status = replay.Structural
	}
	names := make([]string, len(skills))
	for n, skill := range skills {
		names[n] = r.Skills[skill].Name
	}
	details := replayDetails(replay.Skill{ResultChanges: changes})
	return replayEntry{
		status, fmt.Sprintf("%d skills, as in %s", len(skills), names[0]),
		append(details, "touches: "+strings.Join(names, ", ")),
	}
}
