package explore

import (
	"context"
	"slices"
	"strings"
)

// findMakers returns the names of the tools that are seen to make records, though no known verb says so, as with
// open_ticket. It needs a known state.
func (e *explorer) findMakers(ctx context.Context) (makers []string) {
	suspects := slices.DeleteFunc(e.toolsWithEffects(Unknown), func(t *tool) bool {
		found := e.best[t]
		return len(t.words) < 2 || !found.worked() || found.step.spoils
	})
	if !e.hasKnownState || len(suspects) == 0 || len(e.toolsWithEffects(Reads)) == 0 {
		return nil
	}
	t, end := e.open(ctx, "makers")
	defer end()
	for _, suspect := range suspects {
		if e.makesRecords(ctx, t, e.best[suspect].step) {
			makers = append(makers, suspect.Name)
		}
	}
	return makers
}

// makesRecords makes a call twice with new texts, and reports whether reads then show two records.
func (e *explorer) makesRecords(ctx context.Context, t *trial, model *step) bool {
	if !t.prepare(ctx, closure(model.needs()...)) {
		return false
	}
	maker := *model.tool // which is given new names, where another tool is given known ones
	maker.effect = Makes
	var calls []*step
	var ids []string
	for range 2 {
		call := t.plan(&maker, model.variation)
		if call.unsafe || len(call.inventions()) == 0 {
			return false
		}
		a := t.run(ctx, call)
		id := newID(call, a)
		// A call that names a record, and is given no id of its own, may only have added to that record.
		if a.failed || len(call.references()) > 0 && (id == "" || slices.Contains(ids, id)) {
			return false
		}
		calls, ids = append(calls, call), append(ids, id)
	}
	isShown := func(n int) bool {
		return slices.ContainsFunc(e.toolsWithEffects(Reads), func(reader *tool) bool {
			read := t.plan(reader, variation{}, ids[n])
			if read.unsafe {
				return false
			}
			a := t.callOutsideRecipe(ctx, read)
			return !a.failed && slices.ContainsFunc(calls[n].inventions(), func(text string) bool {
				return indexOfPhrase(a.text, text) >= 0 && !strings.Contains(string(a.arguments), text)
			})
		})
	}
	return isShown(0) && isShown(1)
}

// newID returns the first id in an answer that the call was not given, or "".
func newID(call *step, a answer) string {
	for _, seen := range a.sightings {
		isGiven := slices.ContainsFunc(call.slots, func(each *slot) bool { return each.text == seen.text })
		if seen.class == classID && !isGiven {
			return seen.text
		}
	}
	return ""
}

// takeForMakers overrules what the names of some tools suggest.
func (c *setting) takeForMakers(names []string) {
	for _, t := range c.tools {
		if slices.Contains(names, t.Name) {
			t.effect = Makes
		}
	}
}
