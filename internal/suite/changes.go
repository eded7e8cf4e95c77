package suite

import (
	"cmp"
	"path"
	"slices"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func isBreaking(c replay.ResultChange) bool { return c.Impact == replay.Breaking }

// failureDiff returns the difference that failed a skill whose values were not compared, or nil.
func failureDiff(skill replay.Skill) *replay.ResultChange {
	if skill.Status != replay.Failed || skill.Difference == nil || skill.ByValue {
		return nil
	}
	return &replay.ResultChange{Kind: "shape_changed", Impact: replay.Breaking, Difference: *skill.Difference}
}

// A likeness is shared by changes that are told once.
type likeness struct {
	impact            replay.Impact
	cause             replay.Cause
	kind, tool, place string
	was, now          string
}

// likenessesOf makes texts alike by their cause. Members are alike at one place in a tool's answers, and wherever one
// of that name changes from the same value to the same value.
func likenessesOf(c replay.ResultChange) []likeness {
	all := []likeness{{impact: c.Impact, cause: c.Cause()}}
	place := compare.AnyItem(compare.InData(c.Pointer))
	if place != "" || c.Impact == replay.Compatible {
		all = append(all, likeness{impact: c.Impact, kind: c.Kind, tool: c.Tool, place: place},
			likeness{impact: c.Impact, place: path.Base(place), was: c.Recorded, now: c.Live})
	}
	return all
}

// addChanges adds what a replay of the evidence met, each change once and the breaking ones first.
func (v *review) addChanges(evidence *verify.Report, replayed *replay.Report) {
	v.addContractChanges(replayed)
	skills, at := listedByHash(evidence), map[likeness]int{}
	type spot struct{ tool, arguments, pointer, recorded string }
	counted := map[spot]bool{}
	for _, skill := range replayed.Skills {
		listed := skills[skill.ContentHash]
		if listed == nil || !v.isNamed(nameOf(listed.Cell)) {
			continue
		}
		name := nameOf(listed.Cell)
		changes := skill.ResultChanges
		if diff := failureDiff(skill); diff != nil {
			changes = append(slices.Clone(changes), *diff)
		}
		calls := callsByEdge(listed, changes)
		for _, c := range changes {
			here := spot{c.Tool, calls[c.Edge].arguments, c.Pointer, c.Recorded}
			n := len(v.run.Changes)
			for _, key := range likenessesOf(c) {
				if earlier, isThere := at[key]; isThere {
					n = min(n, earlier)
				}
			}
			for _, key := range likenessesOf(c) {
				at[key] = n
			}
			isKnown := n < len(v.run.Changes)
			if !isKnown {
				change := outcome.Change{
					Impact: c.Impact, Kind: c.Kind, Tool: c.Tool, Arguments: here.arguments, Mismatch: c.Mismatch,
					After: calls[c.Edge].after,
				}
				change.Pointer = compare.InData(c.Pointer)
				v.run.Changes = append(v.run.Changes, change)
			}
			change := &v.run.Changes[n]
			if isKnown && !counted[here] {
				change.Alike++
			}
			if counted[here] = true; !slices.Contains(change.Cases, name) {
				change.Cases = append(change.Cases, name)
			}
		}
	}
	slices.SortStableFunc(v.run.Changes, func(a, b outcome.Change) int { return cmp.Compare(a.Impact, b.Impact) })
}

func (v *review) addContractChanges(replayed *replay.Report) {
	for _, c := range replayed.ContractChanges() {
		isLack := v.run.Action == outcome.Checked && c.Impact == replay.Compatible && c.Tool != "" &&
			(!v.recorded[c.Tool].Exists() ||
				newArguments("", v.recorded[c.Tool].Get("inputSchema"), v.live[c.Tool].Get("inputSchema")) != nil)
		if c.Tool != "" && !v.isDue(c.Tool) || isLack {
			continue
		}
		change := outcome.Change{Impact: c.Impact, Kind: c.Kind, Tool: c.Tool, Message: c.String()}
		if c.Mismatch != nil && c.Impact == replay.Breaking {
			change.Message, change.Mismatch = "the definition of the tool "+c.Tool, *c.Mismatch
		}
		if c.Tool != "" && v.find(outcome.Tool, c.Tool) != nil && v.recorded[c.Tool].Exists() {
			change.Cases = []string{c.Tool}
		}
		v.run.Changes = append(v.run.Changes, change)
	}
}

// A recordedCall has its arguments as JSON text. If it only reads, after is the last write that worked before it.
type recordedCall struct{ arguments, after string }

// callsByEdge returns the recorded calls that have changed.
func callsByEdge(listed *verify.ListedSkill, changes []replay.ResultChange) map[int]recordedCall {
	if len(changes) == 0 {
		return nil
	}
	skill, _ := listed.Document.Load() // the replay has loaded it
	calls := map[int]recordedCall{}
	var write *effect.Call
	for _, c := range effect.CallsOf(skill, contract.DefaultErrors()) {
		reads := c.Reads || c.Purpose == schemas.PurposeExaminerCheck
		if slices.ContainsFunc(changes, func(change replay.ResultChange) bool { return change.Edge == c.Edge }) {
			var call recordedCall
			if c.Arguments.Exists() {
				call.arguments = scrub.Message(string(c.Arguments.Compact()))
			}
			if reads && write != nil {
				call.after = scrub.Excerpt(write.Tool + " " + string(write.Arguments.Compact()))
			}
			calls[c.Edge] = call
		}
		if !reads && !c.Failed {
			write = c
		}
	}
	return calls
}
