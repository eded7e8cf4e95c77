package choose

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/outline"
)

// removals finds what else went with a deleted record, what stayed behind, and what only left a list.
func removals(e *outline.Evidence) (found []candidate) {
	for _, w := range watchedWrites(e) {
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
					found = append(found, w.remains(f, deletes)...)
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
func (w watched) remains(id effect.Field, deletes bool) (found []candidate) {
	reads := slices.Clone(w.Later)
	for _, p := range w.Pairs {
		reads = append(reads, p.After)
	}
	isFiltered := slices.ContainsFunc(effect.Values(w.After.Arguments), func(value string) bool {
		return slices.ContainsFunc(w.Changes, func(c effect.Change) bool {
			return c.Kind == effect.Removed && len(c.Before.Holding(value)) > 0
		})
	})
	for _, read := range reads {
		for r := range read.State.All() {
			for _, f := range r.Fields {
				switch {
				case f.Value != id.Value || isFiltered:
				case f == id && len(r.Fields) > 2: // more than an error that repeats the id
					worth := 56 - min(w.After.Arguments.Len(), 2)
					if read.Tool == w.After.Tool { // which tells the argument that shows it
						worth += 3
					}
					s := w.statement(outline.Hides, f.Name, read.Edge)
					found = append(found, candidate{s, worth, "hides " + w.Write.Tool})
				case deletes && !ownName.MatchString(spelledOut(f.Name)) && w.isOfOtherKind(r, read):
					s := w.statement(outline.Orphans, f.Name, read.Edge)
					found = append(found, candidate{s, 55, "orphans " + w.Write.Tool + r.Path()})
				}
			}
		}
	}
	return found
}

// hiddenByDefault finds the switches that make a list show more, where the schema gives no default for them.
func hiddenByDefault(e *outline.Evidence) (found []candidate) {
	for _, skill := range e.Skills {
		plain := map[string]*effect.Call{}
		for _, c := range skill.Calls {
			if !c.Reads {
				clear(plain)
			} else if c.Arguments.Len() == 0 {
				plain[c.Tool] = c
			}
			for key, value := range c.Arguments.Members() {
				schema, first := e.Tools[c.Tool].Get("inputSchema", "properties", key.Text()), plain[c.Tool]
				if first == nil || c.Arguments.Len() > 1 || schema.Get("default").Exists() || skill.Origin == outline.OfBug ||
					mentions(spelledOut(schema.Get("description").Text()), "default") {
					continue
				}
				// A list that is only cut short leaves out records of every sort.
				isOfNewSort := len(first.State.Holding(value.Text())) == 0 && len(c.State.Holding(value.Text())) > 0 &&
					!isLimited(first)
				if isOfNewSort || value.IsTrue() && widening.MatchString(spelledOut(key.Text())) {
					s := outline.Statement{
						Kind: outline.Reveals, Skill: skill.Hash, Edges: []int{first.Edge, c.Edge}, Name: key.Text(),
					}
					found = append(found, candidate{s, 54, "reveals " + c.Tool + " " + key.Text()})
				}
			}
		}
	}
	return found
}

// isLimited reports whether a list is so long that it may be only a first page.
func isLimited(list *effect.Call) bool {
	const shortestPage = 10
	return slices.ContainsFunc(slices.Collect(list.State.All()), func(r *effect.Record) bool {
		return len(r.Records) >= shortestPage
	})
}
