package pack

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/verify"
)

// OwnData says which skill of these subjects holds results that were read from a state that is not known, or returns
// "" if none does. Such results may be the user's own data, so ask before you publish them.
// It passes over the skills that were found in a pack or guide, which have been published already.
func OwnData(subjects []*verify.Subject) (string, error) {
	var all, packed []*verify.Subject
	for _, s := range subjects {
		family := append([]*verify.Subject{s}, s.Ancestors()...)
		if all = append(all, family...); s.Packed {
			packed = append(packed, family...)
		}
	}
	seen := map[string]bool{}
	for _, skill := range checkedSkills(packed) {
		seen[skill.hash] = true
	}
	skills := checkedSkills(all)
	byPlace := func(a, b skillPlace) int { return strings.Compare(a.file+a.hash, b.file+b.hash) }
	for _, place := range slices.SortedFunc(maps.Keys(skills), byPlace) {
		skill := skills[place]
		if seen[skill.hash] {
			continue
		}
		seen[skill.hash] = true
		v, err := skill.value()
		if err != nil {
			return "", err
		}
		if source := trace.OwnData(v); source != "" {
			return fmt.Sprintf("%s holds results from %s", place.file, source), nil
		}
	}
	return "", nil
}
