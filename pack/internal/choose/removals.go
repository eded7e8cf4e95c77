package choose

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/outline"
)

// removals finds what else went with a deleted record, and what only left a list.
func removals(writes []watched) (found []candidate) {
	for _, w := range writes {
		deletes := deleting.MatchString(spelledOut(w.Write.Tool))
		for _, c := range w.Changes {
			if c.Kind != effect.Removed {
				continue
			}
			for _, f := range c.Before.Fields {
				if !w.sent(f.Value) {
					continue
				}
				isOwn := ownName.MatchString(spelledOut(f.Name))
				if deletes && !isOwn && w.isOfOtherKind(c.Before, w.After) {
					topic := "cascades " + w.Write.Tool + c.Before.Path()
					found = append(found, candidate{w.statement(outline.Cascades, f.Name), 85, topic})
				}
				if isOwn && plainList.MatchString(spelledOut(w.After.Tool)) {
					found = append(found, w.remains(f)...)
				}
			}
		}
	}
	return found
}

// isOfOtherKind reports whether a record is of a sort that the write's name and description do not mention.
func (w watched) isOfOtherKind(r *effect.Record, read *effect.Call) bool {
	sort := strings.Fields(spelledOut(read.Tool + " " + r.Path()))
	return r.Listed && len(sort) > 0 && !mentions(w.told(), sort[len(sort)-1]) &&
		(r.Path() != "" || plainList.MatchString(spelledOut(read.Tool)))
}

// remains finds the reads after a write that still hold the id of a record which left a list.
func (w watched) remains(id effect.Field) (found []candidate) {
	isFiltered := slices.ContainsFunc(effect.Values(w.After.Arguments), func(value string) bool {
		return slices.ContainsFunc(w.Changes, func(c effect.Change) bool {
			return c.Kind == effect.Removed && len(c.Before.Holding(value)) > 0
		})
	})
	for _, read := range w.ReadsAfter() {
		for r := range read.State.All() {
			if isFiltered || !slices.Contains(r.Fields, id) {
				continue
			}
			worth := 56 - min(w.After.Arguments.Len(), 2)
			if read.Tool == w.After.Tool { // which tells the argument that shows it
				worth += 3
			}
			found = append(found, candidate{w.statement(outline.Hides, id.Name, read.Edge), worth, "hides " + w.Write.Tool})
		}
	}
	return found
}
