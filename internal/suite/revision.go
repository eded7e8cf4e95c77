package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/teach/examiner"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A revision brings one curriculum up to date: that of the tools, or that of the scenarios.
type revision struct {
	*Suite
	outcome *Outcome
	// charter is nil if there are no scenarios now, and old if there was no such curriculum.
	charter *charter.Charter
	old     *verify.Subject

	live                *body.Description
	oldTools, liveTools map[string]contract.Tool
	oldSkills           map[string]*verify.ListedSkill
	// samePins is set if the old skills can be listed as they are.
	samePins bool
	// kept has the old skills that the replay has confirmed, under the present pins.
	kept map[string]*filing
	// stale marks the cells that should be taught.
	stale map[string]bool
}

// names lists the tools or scenarios of a charter, which may be nil.
func names(c *charter.Charter) []string {
	if c == nil {
		return nil
	}
	return c.ManifestationSpace[0].Values
}

// charterOf is nil for a nil curriculum.
func charterOf(curriculum *verify.Subject) *charter.Charter {
	if curriculum == nil {
		return nil
	}
	return curriculum.Document.Charter
}

// toolListOf returns what a curriculum holds of the server's list of tools. It is absent if no skill was made.
func toolListOf(curriculum *verify.Subject) (jsondoc.Value, map[string]contract.Tool, error) {
	document, err := curriculum.Document.Load()
	if err != nil {
		return document, nil, err
	}
	list := document.Get("mcp_targets_resolved").Item(0).Get("tool_list")
	if !list.Exists() {
		return list, nil, nil
	}
	tools, err := contract.Tools(list.Get("tools"))
	return list, tools, err
}

// revise returns the curriculum with all that travels with it, a document to a line.
func (r *revision) revise(ctx context.Context) ([]byte, error) {
	r.oldSkills = skillsByName(r.old)
	removed := slices.DeleteFunc(slices.Clone(names(charterOf(r.old))), func(name string) bool {
		return slices.Contains(names(r.charter), name)
	})
	if r.charter == nil {
		if !slices.ContainsFunc(removed, r.isNamed) {
			return r.unchanged()
		}
		r.outcome.Removed = append(r.outcome.Removed, removed...)
		return nil, nil
	}
	server := &mcp.Body{Server: r.Server, Charter: r.charter}
	if err := r.survey(ctx, server); err != nil {
		return nil, err
	}
	// With new pins, what was not named cannot stay as it is unless the replay has confirmed it.
	unnamed := slices.DeleteFunc(slices.Concat(names(r.charter), removed), func(name string) bool {
		isInBoth := slices.Contains(names(charterOf(r.old)), name) && slices.Contains(names(r.charter), name)
		return r.isNamed(name) || isInBoth && (r.oldSkills[name] == nil || r.kept[name] != nil)
	})
	if len(unnamed) > 0 && r.old != nil && !r.samePins {
		if !slices.ContainsFunc(slices.Concat(names(r.charter), removed), r.isNamed) {
			return r.unchanged()
		}
		return nil, fmt.Errorf("nothing was updated, since all tests share the server's version and list of tools, and "+
			"these have changed too: %s; name them as well, or name none", scrub.Message(strings.Join(unnamed, ", ")))
	}
	if isSound, err := r.vet(); err != nil {
		return nil, err
	} else if !isSound {
		r.outcome.HeldBack = true
		return r.unchanged()
	}
	l, err := r.teachStale(ctx, server)
	if err != nil {
		return nil, err
	}
	return r.conclude(l, removed)
}

// survey finds out which of the old skills can stay, and which cells should be taught.
func (r *revision) survey(ctx context.Context, server body.Body) (err error) {
	if r.live, err = server.Describe(ctx); err != nil {
		return err
	}
	r.kept, r.stale = map[string]*filing{}, map[string]bool{}
	listed, _ := jsondoc.From(r.live.Contract.Tools) // describing has parsed them, and checked them
	r.liveTools, _ = contract.Tools(listed)
	if r.old != nil {
		if listed, r.oldTools, err = toolListOf(r.old); err != nil {
			return err
		}
		// A server that shuffles a list within its tools has no fingerprint in the charter.
		isSameList := r.hasSameTools() && listed.Get("instructions").Text() == r.live.Contract.Instructions
		r.samePins = charterOf(r.old).Ref == r.charter.Ref && (isSameList || !listed.Exists())
	}
	for _, name := range names(r.charter) {
		if skill := r.oldSkills[name]; skill != nil && r.isConfirmed(skill) && r.asksTheSame(name) {
			if r.kept[name], err = r.carry(r.old, skill); err != nil {
				return err
			}
		}
		if kept := r.kept[name]; kept != nil && kept.Placement.Covers() != r.oldSkills[name].Covers {
			delete(r.kept, name) // its calls do not fit the present contract
		}
		r.stale[name] = r.kept[name] == nil || !r.oldSkills[name].Covers && r.mayWorkNow()
	}
	if r.charter.HasScenarios() || r.old == nil {
		return nil
	}
	for _, bug := range r.old.Bugs { // a call that a bug kept out of a skill may now belong in it
		if r.statusOf(bug) == replay.Fixed {
			r.stale[bug.Tool] = true
		}
	}
	// The first skill that works also reads the resources and prompts, so another must if it goes.
	works := func(name string) bool { return r.oldSkills[name] != nil && r.oldSkills[name].Covers }
	was, now := names(charterOf(r.old)), names(r.charter)
	if first, next := slices.IndexFunc(was, works), slices.IndexFunc(now, works); next >= 0 && was[first] != now[next] {
		r.stale[now[next]] = true
	}
	return nil
}

func (r *revision) hasSameTools() bool {
	return maps.EqualFunc(r.oldTools, r.liveTools, discover.SameButForOrder)
}

// isConfirmed reports whether the server has just given the skill's answers again, from the same state.
func (r *revision) isConfirmed(skill *verify.ListedSkill) bool {
	return r.hasSameState(skill.Document) && slices.ContainsFunc(r.outcome.Replay.Skills, func(s replay.Skill) bool {
		return s.ContentHash == skill.ContentHash && (s.Status == replay.Exact || s.Status == replay.Structural)
	})
}

func (r *revision) hasSameState(skill *evidence.Document) bool {
	return skill.Skill.KnownState == *cmp.Or(r.live.KnownState, new(schemas.KnownState)) &&
		skill.Skill.Server != nil && skill.Skill.Server.ID == r.live.Contract.ServerID
}

func (r *revision) statusOf(bug *verify.Bug) replay.BugStatus {
	for _, b := range r.outcome.Replay.Bugs {
		if b.Skill == bug.Skill {
			return b.Status
		}
	}
	return replay.NotReplayable
}

// asksTheSame reports whether all that a cell's calls are made from is as it was: the scenario, or the tool's schemas,
// hints and examples.
func (r *revision) asksTheSame(name string) bool {
	was, now := charterOf(r.old), r.charter
	if was.Target.ErrorPattern != now.Target.ErrorPattern {
		return false
	}
	if now.HasScenarios() {
		return slices.Contains(names(was), name) && scenarioOf(was, name).Equal(scenarioOf(now, name))
	}
	before, after := r.oldTools[name], r.liveTools[name]
	tool, _ := r.live.Tool(name)
	return before.Exists() && discover.SameButForOrder(withoutWords(before), withoutWords(after)) &&
		explore.SeedsAgree(tool, was.FixtureSeeds, now.FixtureSeeds)
}

func scenarioOf(c *charter.Charter, id string) jsondoc.Value {
	return c.Source.Get("scenarios").Item(slices.Index(names(c), id))
}

func withoutWords(tool contract.Tool) contract.Tool {
	bare, _ := jsondoc.Parse(jsondoc.Changes{"description": nil, "title": nil}.ApplyTo(tool.Value)) // it was an object
	return contract.Tool{Value: bare}
}

// mayWorkNow reports whether a cell whose calls fail as they did is worth another try. What a tool lacked may come from
// another tool, or another's example.
func (r *revision) mayWorkNow() bool {
	was := charterOf(r.old)
	return r.charter.HasScenarios() || !slices.Equal(was.FixtureSeeds, r.charter.FixtureSeeds) ||
		!r.hasSameTools() ||
		slices.ContainsFunc(r.old.Skills, func(s *verify.ListedSkill) bool { return !r.isConfirmed(s) })
}

// vet holds the scenarios' calls to the live tools. One that used to pass as it is written has failed. Any other that
// does not fit is the user's mistake.
func (r *revision) vet() (isSound bool, err error) {
	isSound = true
	for n, script := range r.charter.Scripts {
		findings := r.charter.Origin.Findings()
		examiner.Vet(r.charter, n, r.live, true, findings)
		if err = (discover.ScenarioFile{}).Locate(findings.Err()); err == nil {
			continue
		}
		if r.oldSkills[script.ID] == nil || !r.asksTheSame(script.ID) {
			return false, err
		}
		r.outcome.Failed, isSound = append(r.outcome.Failed, Failure{script.ID, err.Error(), true}), false
	}
	return isSound, nil
}

// teachStale also looks for bugs in the tools that it does not teach, since a new one need not change any skill.
func (r *revision) teachStale(ctx context.Context, server body.Body) (*lesson, error) {
	isTaught := func(name string) bool { return r.stale[name] && r.isNamed(name) }
	isHunted := func(name string) bool {
		return r.isNamed(name) && !r.charter.HasScenarios() && r.live.KnownState != nil
	}
	if all := names(r.charter); !slices.ContainsFunc(all, isTaught) && !slices.ContainsFunc(all, isHunted) {
		return new(lesson), nil
	}
	return r.teach(ctx, r.charter, server, &teach.Focus{
		Teaches: func(cell schemas.Cell) bool { return isTaught(nameOf(cell)) },
		Hunts:   func(cell schemas.Cell) bool { return isHunted(nameOf(cell)) },
	})
}
