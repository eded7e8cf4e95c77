package outline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// The kinds that rest on a read, a write and the same read again, which are their first three edges.
const (
	// AlsoSets names a field that changed to a value which the write did not send.
	AlsoSets Kind = "also_sets"
	// Replaces names, between commas, arguments whose text took the place of earlier text. Each has its own three edges.
	Replaces Kind = "replaces"
	// Overwrites is like Replaces, for a second call of the tool that first used the name of the thing.
	Overwrites Kind = "overwrites"
	// Ignores names the field that has the name which such a second call used again, to no effect.
	Ignores Kind = "ignores"
	// Cascades names the field by which a record that is gone referred to what the write named.
	Cascades Kind = "cascades"
	// Hides names the field by which a fourth edge still shows what left a list.
	Hides Kind = "hides"
	// Leaves names a field such as "story_status" that stayed, when the last of a story's records took a "status".
	Leaves Kind = "leaves"
)

func alsoSets(a around, name string) (Section, string, error) {
	for _, c := range a.Changes.Real() {
		if c.Kind != effect.Changed || c.Field != name || slices.Contains(effect.Values(a.write.Arguments), c.To) {
			continue
		}
		if !a.isOfOneRecord(c) {
			continue
		}
		isEmptied := c.To == "" || c.To == "null"
		if isEmptied && a.tool.Get("inputSchema", "properties", name).Exists() && !a.write.Arguments.Get(name).Exists() {
			return Dangers, fmt.Sprintf("%s emptied %s when that was left out, as %s showed. Send it each time.",
				a.calledFor(), Code(name), Code(a.After.Tool)), nil
		}
		what := "set " + Code(name) + " to " + a.skill.said(c.To, shownValue)
		if isEmptied {
			what = "emptied " + Code(name)
		} else if c.From != "" && c.From != "null" {
			what = fmt.Sprintf("changed %s from %s to %s",
				Code(name), a.skill.said(c.From, shownValue), a.skill.said(c.To, shownValue))
		}
		return Effects, fmt.Sprintf("%s also %s, as %s showed.", a.called(), what, Code(a.After.Tool)), nil
	}
	return 0, "", errors.New("no such field of what the write named changed to a value that it did not send")
}

// isOfOneRecord rules out a change that is only another record in the same place, as in a queue.
func (a around) isOfOneRecord(c effect.Change) bool {
	if len(c.Before.Fields) == 0 || len(c.After.Fields) == 0 {
		return false
	}
	first := c.Before.Fields[0]
	if first != c.After.Fields[0] {
		return a.isAsked() && first.Name == c.Field && c.Before.Path() == "" && !c.Before.Listed
	}
	return a.isAsked() && !c.Before.Listed || slices.ContainsFunc(c.Before.Fields, func(f effect.Field) bool {
		return a.sent[f.Value] && (f.Name == c.Field || valueIn(c.After, f.Name) == f.Value)
	})
}

// gone returns the value that the write sent and that a field held in a listed record, of a list that only shrank.
func (a around) gone(holds func(*effect.Record, effect.Field) bool) (value string, isGone bool) {
	grew := map[string]bool{}
	for _, c := range a.Changes {
		if c.Kind == effect.Added {
			grew[c.After.Path()] = true
		}
	}
	for _, c := range a.Changes {
		if c.Kind != effect.Removed || !c.Before.Listed || grew[c.Before.Path()] {
			continue
		}
		for _, f := range c.Before.Fields {
			if a.sent[f.Value] && holds(c.Before, f) && holding(a.After.State, f) == nil {
				return f.Value, true
			}
		}
	}
	return "", false
}

// holding returns the first record of a state that has a field. Past a limit, when no result counts, it is any.
func holding(state *effect.Record, f effect.Field) *effect.Record {
	for r := range state.All() {
		if slices.Contains(r.Fields, f) || limits.Reached() {
			return r
		}
	}
	return nil
}

func cascades(a around, name string) (Section, string, error) {
	value, isGone := a.gone(func(_ *effect.Record, f effect.Field) bool { return f.Name == name })
	if !isGone {
		return 0, "", errors.New("no record that named the write's target in that field is gone")
	}
	return Dangers, fmt.Sprintf("After %s, %s no longer showed a record whose %s was the given %s.",
		a.called(), Code(a.After.Tool), Code(name), Code(a.argumentWith(value))), nil
}

// stillShows reports whether a read has a record. Its key is not enough: an answer may only repeat what it was asked,
// and things of another sort may have the same number.
func stillShows(read *effect.Call, r *effect.Record, key effect.Field) bool {
	shown, rest := holding(read.State, key), r.LongestValue(key)
	if rest == "" {
		isAsked := slices.Contains(effect.Values(read.Arguments), key.Value)
		return shown != nil && len(shown.Fields) == len(r.Fields) && !isAsked
	}
	return shown != nil && len(shown.Holding(rest)) > 0
}

func hides(a around, name string) (Section, string, error) {
	if _, isGone := a.gone(func(r *effect.Record, f effect.Field) bool {
		return f.Name == name && stillShows(a.next, r, f)
	}); !isGone {
		return 0, "", errors.New("no record left the one read and stayed in the other")
	}
	asked := func(c *effect.Call) string {
		if c.Tool == a.After.Tool && c.Arguments.Len() > 0 {
			return Code(c.Tool) + " with " + a.skill.brief(c.Arguments)
		}
		return Code(c.Tool)
	}
	return Effects, fmt.Sprintf("After %s, the record was missing from %s, though %s still showed it.",
		a.called(), asked(a.After), asked(a.next)), nil
}

func leaves(a around, name string) (Section, string, error) {
	for _, c := range a.Changes {
		parent, isParents := strings.CutSuffix(name, "_"+c.Field)
		if c.Kind != effect.Changed || !isParents || !c.After.Listed || !a.isOfOneRecord(c) ||
			!a.write.Arguments.Get(c.Field).Is(c.To) {
			continue
		}
		stayed, link := valueIn(c.After, name), effect.Field{Name: parent + "_id", Value: valueIn(c.After, parent+"_id")}
		isLast := !slices.ContainsFunc(c.After.Parent.Records, func(r *effect.Record) bool {
			return slices.Contains(r.Fields, link) && valueIn(r, c.Field) != c.To
		})
		if isLast && link.Value != "" && link.Value != "null" && stayed == valueIn(c.Before, name) && stayed != c.To &&
			stayed != "" {
			return Effects, fmt.Sprintf("%s left %s at %s, though it was the last record of that %s in %s to get there.",
				a.called(), Code(name), a.skill.said(stayed, shownValue), Code(link.Name), Code(a.After.Tool)), nil
		}
	}
	return 0, "", errors.New("no such field of a parent stayed as it was when the last of its records changed")
}
