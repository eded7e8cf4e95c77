package suite

import (
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// Check replays a folder's verified evidence, says what it lacks, and looks for bugs that it does not hold.
func (s *Suite) Check(ctx context.Context, evidence *verify.Report) (*outcome.Run, error) {
	now, err := s.readCharters(ctx)
	if err != nil {
		return nil, err
	}
	v, err := s.review(evidence, now, outcome.Checked)
	if err != nil {
		return nil, err
	}
	if err := s.checkNames(now, v.tools); err != nil {
		return nil, err
	}
	v.findLacks()
	for _, c := range v.cases {
		if c.Status == outcome.Untested && !v.live[c.Name].Exists() { // there may be no skill whose replay would tell
			c.Status = outcome.Failed
		}
	}
	if due := v.dueEvidence(); due != nil {
		replayed, err := replay.Run(ctx, due, replay.Options{
			Server: s.Server, Ignore: s.Ignore, OnlyBreaking: true, Jobs: s.Jobs,
		})
		if err != nil {
			return nil, err
		}
		v.addChanges(evidence, replayed)
		v.judgeCases(replayed)
		v.run.KnownBugs = replayed.Bugs
		v.noteFixes()
	}
	if err := v.tryScenarios(ctx); err != nil {
		return nil, err
	}
	if v.run.NewBugs, err = v.hunt(ctx); err != nil {
		return nil, err
	}
	return v.finish(), nil
}

// noteFixes keeps a fix from being taken for a regression, or from being left unguarded.
func (v *review) noteFixes() {
	switch fixed := replay.FixedAmong(v.run.KnownBugs); {
	case fixed == "":
	case slices.ContainsFunc(v.run.Changes, func(c outcome.Change) bool { return c.Impact == replay.Breaking }):
		v.notef("you have fixed %s. The suite recorded the answers that the bug gave, so the changes above may be "+
			"that fix; --update accepts them, and drops the bug", fixed)
	default:
		v.notef("you have fixed %s; run --update, so that the suite fails if it comes back", fixed)
	}
}

// Summarize says what new evidence holds, and how it differs from the old.
func (s *Suite) Summarize(made *Outcome) (*outcome.Run, error) {
	old, action := made.old, outcome.Recorded
	if old != nil {
		action = outcome.Updated
	}
	v, err := s.review(made.Evidence, made.now, action)
	if err != nil {
		return nil, err
	}
	if v.run.NewBugs = made.NewBugs; old == nil {
		v.run.Depth = v.depth
	}
	if made.Replay != nil {
		v.addChanges(old, made.Replay)
		v.run.KnownBugs = slices.DeleteFunc(made.Replay.Bugs, func(b replay.Bug) bool { return !v.isDue(b.Tool) })
	}
	for _, failure := range made.Failed {
		if c := v.find(outcome.Scenario, failure.Name); c != nil {
			c.Status, c.Reasons, v.failsChecks[c] = outcome.Failed, []string{failure.Reason}, true
		} else {
			return nil, fmt.Errorf("nothing was updated, since the scenario %s fails: %s", failure.Name, failure.Reason)
		}
	}
	for _, c := range v.cases {
		hasChanged := slices.ContainsFunc(v.run.Changes, func(change outcome.Change) bool {
			return change.Impact == replay.Breaking && slices.Contains(change.Cases, c.Name)
		})
		if hasChanged && len(made.Failed) > 0 && c.Status == outcome.Passed { // nothing is accepted then
			c.Status = outcome.Failed
		}
	}
	if old != nil && len(made.Failed) == 0 {
		v.run.Notes = append(v.run.Notes, made.notes()...)
		if pages := withOtherCalls(old, made.Evidence); pages != nil {
			v.notef("recording again chose other calls or test data for %s, so some lines of the diff there are only "+
				"that, and no change in the server", scrub.Message(body.FewNames(pages)))
		}
	}
	return v.finish(), nil
}

func allBugs(evidence *verify.Report) (bugs []*verify.Bug) {
	for _, subject := range evidence.Subjects {
		bugs = append(bugs, subject.Bugs...)
	}
	return bugs
}

// dueEvidence leaves out the skills and bugs that this run is not about. It is nil if none is left.
func (v *review) dueEvidence() *verify.Report {
	due := &verify.Report{}
	for _, subject := range v.evidence.Subjects {
		part := *subject
		part.Skills = slices.DeleteFunc(slices.Clone(part.Skills), func(skill *verify.ListedSkill) bool {
			c := v.caseOf(skill)
			return c == nil || v.outdated[c]
		})
		part.Bugs = slices.DeleteFunc(slices.Clone(part.Bugs), func(b *verify.Bug) bool {
			// Replay forgives stray lines on stdout only beside the bug that tells of them.
			return !v.isDue(b.Tool) && b.Kind != string(bug.StdoutNoise) ||
				slices.ContainsFunc(b.Calls, func(c verify.BugCall) bool { return slices.Contains(v.Skip, c.Tool) })
		})
		if len(part.Skills)+len(part.Bugs) > 0 {
			due.Add(&part)
		}
	}
	if len(due.Subjects) == 0 {
		return nil
	}
	return due
}

// judgeCases gives each case what came of its skills. A reason is added only where no diff tells it.
func (v *review) judgeCases(replayed *replay.Report) {
	skills := listedByHash(v.evidence)
	for _, skill := range replayed.Skills {
		c := v.caseOf(skills[skill.ContentHash])
		c.Calls += skill.Calls
		var reasons []string
		for _, g := range skill.Gates {
			if g.Verdict != schemas.Pass {
				reasons = append(reasons, g.Reason)
			}
		}
		gone := slices.IndexFunc(v.called[c], func(tool string) bool { return !v.live[tool].Exists() })
		switch {
		case c.Kind != outcome.Scenario:
		case gone >= 0: // a server may still answer for a tool that no host can find
			reasons = []string{fmt.Sprintf("it calls %s, which the server no longer lists", v.called[c][gone])}
			skill.Status, c.Reasons, v.failsChecks[c] = replay.Failed, nil, true
		case reasons != nil:
			c.Reasons, v.failsChecks[c] = nil, true
		case len(skill.Gates) > 0 && v.failsChecks[c]:
			c.Reasons, v.failsChecks[c] = []string{"it failed when it was recorded, and passes now"}, false
		}
		if skill.Status != replay.Failed && skill.Status != replay.Inconclusive {
			continue
		}
		if c.Status == outcome.Untested {
			c.Reasons = nil
		}
		if reasons == nil && !slices.ContainsFunc(skill.ResultChanges, isBreaking) && failureDiff(skill) == nil {
			reasons = []string{skill.Reason}
		}
		c.Status, c.Reasons = outcome.Failed, append(c.Reasons, reasons...)
	}
	for _, change := range v.run.Changes {
		if c := v.find(outcome.Tool, change.Tool); c != nil && change.Message != "" && change.Impact == replay.Breaking {
			c.Status = outcome.Failed
		}
	}
	if was := v.Server.KnownState(); was != nil && was.FixtureHash != v.fixtureHash && v.run.HasNews() {
		v.notef("the fixture is not the one that the suite was recorded with")
	}
}

// hunt returns the bugs that the suite does not hold. For named tools it calls only what their tests call.
func (v *review) hunt(ctx context.Context) ([]*verify.Bug, error) {
	hunt := teach.Hunt{Jobs: v.Jobs, Warn: v.Observer.Warn, IsWanted: func(kind, tool string) bool {
		return v.isDue(tool) && !slices.ContainsFunc(v.run.KnownBugs, func(b replay.Bug) bool {
			return b.Kind == kind && b.Tool == tool && b.Status != replay.Fixed
		})
	}}
	for _, name := range v.Only {
		if c := v.find(outcome.Tool, name); c != nil && c.Status != outcome.Skipped {
			hunt.Tools = slices.Concat(hunt.Tools, []string{name}, v.called[c])
		}
	}
	if len(v.Only) > 0 && hunt.Tools == nil {
		return nil, nil
	}
	env := v.Env
	env.Server = func(c *charter.Charter) (body.Body, error) { return &mcp.Body{Server: v.Server, Charter: c}, nil }
	teacher, err := teach.New(v.now.Tools, env)
	if err != nil {
		return nil, err
	}
	found, err := teacher.Hunt(ctx, hunt)
	if err != nil {
		return nil, fmt.Errorf("looking for new bugs: %w", err)
	}
	return slices.DeleteFunc(found, func(b *verify.Bug) bool {
		return slices.ContainsFunc(allBugs(v.evidence), func(held *verify.Bug) bool {
			isFixed := func(k replay.Bug) bool { return k.Skill == held.Skill && k.Status == replay.Fixed }
			return held.SharesCause(b) && !slices.ContainsFunc(v.run.KnownBugs, isFixed)
		})
	}), nil
}
