package suite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A filing is a skill that is ready to be listed in the new curriculum.
type filing struct {
	seal.Entry
	line []byte
}

// carry files a skill of the old curriculum or of the lesson, with its review. If the pins have moved, an old one is
// sealed again, so it must be confirmed.
func (r *revision) carry(from *verify.Subject, skill *verify.ListedSkill) (*filing, error) {
	document, err := r.load(from, skill.Document)
	if err != nil {
		return nil, err
	}
	cell, err := r.charter.Grid.Find(skill.Cell)
	if err != nil {
		return nil, err
	}
	f := &filing{seal.Examine(r.charter, cell, document), document.Compact()}
	f.Opinion = skill.Advocate
	curriculum, err := from.Document.Load()
	for _, claim := range curriculum.Get("invariant_claims").Items() {
		example := claim.Get("counter_example")
		if example.Exists() && claim.Get("skill_content_hash").Is(skill.ContentHash) {
			f.CounterExample = example.Compact()
		}
	}
	return f, err
}

func (r *revision) load(from *verify.Subject, skill *evidence.Document) (jsondoc.Value, error) {
	document, err := skill.Load()
	if err != nil || from != r.old || r.samePins {
		return document, err
	}
	line, err := seal.Repin(document, r.charter, r.live.Contract, r.Env.Clock.Stamp())
	if err != nil {
		return document, err
	}
	return jsondoc.Parse(line)
}

// conclude chooses each cell's skill and the bugs, and seals them unless they are the old ones.
func (r *revision) conclude(l *lesson, removed []string) ([]byte, error) {
	var filings []*filing
	var added, changed []string
	taught, failedBefore := skillsByName(l.curriculum), len(r.outcome.Failed)
	for _, name := range names(r.charter) {
		was, now := r.oldSkills[name], taught[name]
		isTried := r.stale[name] && r.isNamed(name)
		if isTried && (now == nil || !now.Covers) {
			r.noteFailure(name, l)
		}
		f, err := r.kept[name], error(nil)
		switch isFailed := r.charter.HasScenarios() && (now == nil || !now.Covers); {
		case f != nil && (now == nil || !now.Covers || now.TraceHash == was.TraceHash):
		case was != nil && r.samePins && (!isTried || isFailed || now != nil && r.repeats(was, now)):
			f, err = r.carry(r.old, was)
		case isFailed:
			r.outcome.HeldBack = r.outcome.HeldBack || was != nil
		case now != nil && was == nil:
			f, err = r.carry(l.curriculum, now)
			added = append(added, name)
		case now != nil:
			f, err = r.carry(l.curriculum, now)
			changed = append(changed, name)
		}
		if err != nil {
			return nil, err
		} else if f != nil {
			filings = append(filings, f)
		}
	}
	if r.outcome.HeldBack || len(filings) == 0 && len(r.outcome.Failed) > failedBefore && r.old == nil {
		return r.unchanged()
	}
	o := r.outcome
	o.Added, o.Changed = append(o.Added, added...), append(o.Changed, changed...)
	o.Removed = append(o.Removed, removed...)
	bugs, err := r.bugs(l)
	if err != nil {
		return nil, err
	}
	return r.seal(filings, bugs, l)
}

// repeats reports whether a new skill only says again what an old one did, as when that cannot be replayed.
func (r *revision) repeats(was, now *verify.ListedSkill) bool {
	return was.TraceHash == now.TraceHash && r.hasSameState(was.Document)
}

// noteFailure reports a failed scenario, and a tool with no working call unless that was accepted before.
func (r *revision) noteFailure(name string, l *lesson) {
	was := r.oldSkills[name]
	failure := Failure{name, cmp.Or(l.failures[name], "it may not be called"), was != nil && was.Covers}
	if r.charter.HasScenarios() {
		r.outcome.Failed = append(r.outcome.Failed, failure)
	} else if r.kept[name] == nil && (failure.Worked || !slices.Contains(names(charterOf(r.old)), name)) {
		r.outcome.Broken = append(r.outcome.Broken, failure)
	}
}

// bugs returns the old bugs that are still there, and the new ones.
func (r *revision) bugs(l *lesson) (bugs []*verify.Bug, err error) {
	var old, found []*verify.Bug
	if r.old != nil {
		old = r.old.Bugs
	}
	if l.curriculum != nil {
		found = l.curriculum.Bugs
	}
	for _, was := range old {
		again := slices.IndexFunc(found, was.SharesCause)
		isThere := again >= 0 || r.statusOf(was) == replay.StillThere
		var now *verify.Bug
		switch {
		case r.samePins && (isThere || !r.isNamed(was.Tool)):
			now = was
		case isThere && (again < 0 || r.answersAsBefore(was)):
			if now, err = r.repinBug(was); err != nil {
				return nil, err
			}
		}
		if now == nil && again >= 0 {
			now = found[again]
		}
		if now != nil {
			bugs = append(bugs, now)
		} else if r.charter.Allows(was.Tool) {
			r.outcome.GoneBugs = append(r.outcome.GoneBugs, was)
		}
	}
	for _, bug := range found {
		if !slices.ContainsFunc(old, bug.SharesCause) && r.isNamed(bug.Tool) {
			bugs, r.outcome.NewBugs = append(bugs, bug), append(r.outcome.NewBugs, bug)
		}
	}
	return bugs, nil
}

// answersAsBefore reports whether a bug has just shown again, and no tool that it calls has changed.
func (r *revision) answersAsBefore(bug *verify.Bug) bool {
	return r.statusOf(bug) == replay.StillThere &&
		!slices.ContainsFunc(bug.Calls, func(call verify.BugCall) bool { return r.kept[call.Tool] == nil })
}

// repinBug returns nil if the bug's edges are no evidence of it under the present pins.
func (r *revision) repinBug(bug *verify.Bug) (*verify.Bug, error) {
	document, err := r.load(r.old, bug.Document)
	if err != nil || !r.hasSameState(bug.Document) || coverage.BugMisfit(r.charter, gate.Examine(document)) != "" {
		return nil, err
	}
	repinned, _ := seal.BugOf(document.Compact()) // the error says only why it no longer shows
	return repinned, nil
}

// seal lists the skills in the order of the charter, so that the curriculum changes only where they do.
func (r *revision) seal(filings []*filing, bugs []*verify.Bug, l *lesson) ([]byte, error) {
	c := seal.NewCurriculum(r.charter)
	c.ToolList = seal.ToolListFor(r.charter, r.live.Contract)
	lines := append(slices.Clone(r.live.InvariantPack), '\n')
	hashes, isListed := gate.Set{}, gate.Set{}
	for _, f := range filings {
		c.List(f.Entry)
		lines = append(append(lines, f.line...), '\n')
		hashes[f.Placement.Skill.Hash], isListed[nameOf(r.charter.Grid.Cell(f.Placement.Cell))] = true, true
	}
	bugSkills, err := c.ListBugs(bugs)
	if err != nil {
		return nil, err
	}
	for _, bug := range c.Bugs {
		hashes[bug.Skill] = true
	}
	if r.samePins && maps.Equal(hashes, hashesOf(r.old)) {
		return r.unchanged()
	}
	var stated schemas.Curriculum
	if last := cmp.Or(l.curriculum, r.old); last != nil {
		document, err := last.Document.Load()
		if err = cmp.Or(err, jsondoc.Decode(document, &stated)); err != nil {
			return nil, err
		}
	}
	for _, b := range stated.Breakdowns {
		if name := nameOf(b.Manifestation); !isListed[name] && slices.Contains(names(r.charter), name) {
			c.AddBreakdown(&b)
		}
	}
	stated.BudgetConsumed.HaltReason = "" // why the last run halted says nothing of the whole
	sealed, err := c.Seal(stated.BudgetConsumed, r.Env.Clock.Stamp())
	return slices.Concat(lines, bugSkills, sealed, []byte("\n")), err
}

func hashesOf(curriculum *verify.Subject) gate.Set {
	hashes := gate.Set{}
	for _, document := range curriculum.Carried() {
		hashes[document.Hash] = true
	}
	return hashes
}

// unchanged returns the old curriculum, if there is one, with all that travels with it.
func (r *revision) unchanged() (lines []byte, err error) {
	if r.old == nil {
		return nil, nil
	}
	set, err := r.outcome.old.Evidence()
	if err != nil {
		return nil, err
	}
	isOld := func(c *evidence.Curriculum) bool { return c.Hash == r.old.ContentHash }
	c := set.Curricula[slices.IndexFunc(set.Curricula, isOld)]
	for _, d := range slices.Concat(r.old.Carried(), []*evidence.Document{c.Invariants, c.Document}, c.Signatures) {
		if d == nil {
			continue
		}
		document, err := d.Load()
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, document.Compact()...), '\n')
	}
	return lines, nil
}
