package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// shortIDs names things by the start of their hashes, so that an address still holds in a later report that has more
// subjects. It counts the uses of each start.
type shortIDs map[string]int

// add returns an id that it has not returned before. The hash may be empty.
func (ids shortIDs) add(hash string) string {
	id := fmt.Sprintf("%.12s", cmp.Or(strings.TrimPrefix(hash, "sha256:"), "input"))
	if ids[id]++; ids[id] > 1 {
		return fmt.Sprint(id, "-", ids[id])
	}
	return id
}

// A linkedFinding is a finding with the address of what it is about, in the form that address.js reads.
type linkedFinding struct {
	verify.Finding
	Address, Target string
}

func (s *subject) link(f verify.Finding) linkedFinding {
	linked := linkedFinding{f, "#?subject=" + s.ID, "subject"}
	if n, found := positionIn(f.Pointer, "/skill_bundles/"); found && n < len(s.Skills) && f.File == s.File {
		linked.Address, linked.Target = "#skills?subject="+s.ID+"&skill="+s.Skills[n].ID, "skill"
	}
	n, found := positionIn(f.Pointer, "/interaction_trace/edges/")
	if found && s.Kind == schemas.KindSkill && s.Withheld == "" {
		linked.Address, linked.Target = fmt.Sprintf("#skills?subject=%s&skill=%s&edge=%d", s.ID, s.Skills[0].ID, n), "edge"
	}
	return linked
}

// positionIn returns the item of a list that a pointer leads into.
func positionIn(pointer, list string) (position int, found bool) {
	rest, isInList := strings.CutPrefix(pointer, list)
	digits, _, _ := strings.Cut(rest, "/")
	position, err := strconv.Atoi(digits)
	return position, isInList && err == nil && position >= 0
}
