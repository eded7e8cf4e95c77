package suite

import (
	"context"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/verify"
)

// An Outcome is new evidence, with how it differs from the old. Its lists hold names of tools and scenarios.
type Outcome struct {
	Evidence *verify.Report
	// Replay is that of the old evidence. It is nil if there was none to replay.
	Replay *replay.Report
	// Added and Changed have new skills, and Removed are gone or skipped.
	Added, Changed, Removed []string
	// Broken are the tools that are new, or used to work, and have no call that does. The evidence accepts that.
	Broken []Failure
	// Failed are the scenarios that did not pass. The evidence has what it had of them before, if anything.
	Failed []Failure
	// HeldBack is set if the scenarios keep all their old evidence, since a failed one's cannot move to the new pins.
	HeldBack bool
	// NewBugs are those that the old evidence lacked, and GoneBugs those of it that no longer show.
	NewBugs, GoneBugs []*verify.Bug

	// old is nil on a first run.
	old *verify.Report
	now *charters
}

// A Failure is a tool with no working call, or a scenario that did not pass.
type Failure struct {
	Name, Reason string
	// Worked is set if the old evidence shows it working.
	Worked bool
}

// notes says what an update has accepted, and ends with what needs a second look.
func (o *Outcome) notes() (notes []string) {
	list := func(what string, names []string) {
		if len(names) > 0 {
			notes = append(notes, what+": "+scrub.Message(body.FewNames(names)))
		}
	}
	list("recorded again", o.Changed)
	list("added", o.Added)
	list("dropped", o.Removed)
	var bugs []string
	for _, b := range o.GoneBugs {
		bugs = append(bugs, b.Kind+" in "+b.Tool)
	}
	list("dropped bugs that no longer show", bugs)
	for _, f := range o.Broken {
		what := "is new, and no call of it works"
		if f.Worked {
			what = "used to work, and now no call of it does"
		}
		notes = append(notes, scrub.Messagef("%s %s: %s", f.Name, what, f.Reason))
	}
	return notes
}

// Update accepts what the server does now, and teaches only what has changed: all, if the old evidence is nil.
// It writes nothing. A curriculum in which nothing has changed is kept byte for byte.
func (s *Suite) Update(ctx context.Context, old *verify.Report) (*Outcome, error) {
	now, err := s.readCharters(ctx)
	if err != nil {
		return nil, err
	}
	oldTools, oldScenarios := curriculaOf(old)
	if err := s.checkNames(now, oldTools, oldScenarios); err != nil { // an update can drop a scenario by name
		return nil, err
	}
	outcome := &Outcome{old: old, now: now}
	if outcome.Replay, err = s.replayOld(ctx, old, now); err != nil {
		return nil, err
	}
	var stream []byte
	for _, r := range []*revision{
		{Suite: s, outcome: outcome, old: oldTools, charter: now.Tools},
		{Suite: s, outcome: outcome, old: oldScenarios, charter: now.Scenarios},
	} {
		lines, err := r.revise(ctx)
		if err != nil {
			return nil, err
		}
		stream = append(stream, lines...)
	}
	outcome.Evidence = verify.Bytes("the new evidence", stream)
	if _, err := outcome.Evidence.Evidence(); err != nil {
		return nil, err
	}
	return outcome, context.Cause(ctx)
}

// replayOld replays every skill, even with [Suite.Only], since none moves to new pins without that.
// It calls no tool that has been skipped since.
func (s *Suite) replayOld(ctx context.Context, old *verify.Report, now *charters) (*replay.Report, error) {
	hasSkills := func(s *verify.Subject) bool { return len(s.Skills)+len(s.Bugs) > 0 }
	if old == nil || !slices.ContainsFunc(old.Subjects, hasSkills) {
		return nil, nil
	}
	options := replay.Options{Server: s.Server, Ignore: s.Ignore, Jobs: s.Jobs}
	tools, _ := curriculaOf(old)
	isNewlySkipped := func(name string) bool {
		return slices.Contains(s.Skip, name) && (tools == nil || tools.Document.Charter.Allows(name))
	}
	if slices.ContainsFunc(s.Skip, isNewlySkipped) {
		options.Tools = slices.DeleteFunc(contract.Names(now.Listing.Tools), isNewlySkipped)
	}
	return replay.Run(ctx, old, options)
}
