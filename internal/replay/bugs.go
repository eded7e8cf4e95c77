package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/verify"
)

// A BugStatus says what has become of a bug.
type BugStatus string

// The statuses of a bug.
const (
	StillThere    BugStatus = "still there"
	Fixed         BugStatus = "fixed"
	NotReplayable BugStatus = "not replayable"
)

// A Bug is the outcome for one bug of the evidence.
type Bug struct {
	Kind  string `json:"kind"`
	Level string `json:"level"`
	Tool  string `json:"tool"`
	// Skill is the content hash of the skill that shows it.
	Skill  string    `json:"skill"`
	Status BugStatus `json:"status"`
	// Message is from the live answers if it is still there, and else from the record.
	Message string `json:"message"`
	// Reason says why it is not replayable.
	Reason string `json:"reason,omitempty"`
}

// FixedAmong names the bugs that are fixed, or returns "".
func FixedAmong(bugs []Bug) string {
	var names []string
	for _, b := range bugs {
		if b.Status == Fixed {
			names = append(names, b.Kind+" in "+b.Tool)
		}
	}
	return body.FewNames(names)
}

// A bugJob is a bug's skill to replay.
type bugJob struct {
	*job
	recorded *verify.Bug
}

func bugJobsOf(evidence *verify.Report, options *Options) (jobs []bugJob, err error) {
	if options.SkipBugs {
		return nil, nil
	}
	for _, subject := range evidence.Subjects {
		for _, recorded := range subject.Bugs {
			j, err := newJob(recorded.Document, options)
			if err != nil {
				return nil, err
			}
			j.charter = subject.Document.Charter
			jobs = append(jobs, bugJob{j, recorded})
		}
	}
	return jobs, nil
}

// replay says what has become of the bug. It fails only if the server cannot be started, or ctx is cancelled.
func (j bugJob) replay(ctx context.Context) (Bug, error) {
	was := j.recorded
	outcome := Bug{Kind: was.Kind, Level: was.Level, Tool: was.Tool, Skill: was.Skill, Message: was.Message}
	if j.options.Server == nil || !j.hasKnownState() {
		outcome.Status, outcome.Reason = NotReplayable, "add the --scratch, --fixture or --reset that teaching had"
		return outcome, nil
	}
	session, err := j.options.Server.Connect(ctx)
	if err != nil {
		return outcome, err
	}
	defer session.Close()
	switch found, err := j.findAgain(ctx, session, session.Listing.Tools); {
	case err != nil:
		outcome.Status, outcome.Reason = NotReplayable, scrub.Message(err.Error())
	case found != nil:
		outcome.Status, outcome.Message = StillThere, scrub.Message(found.Message())
	default:
		outcome.Status = Fixed
	}
	return outcome, context.Cause(ctx)
}

// findAgain makes the calls, and returns the bug if their answers show it. It fails if they could not have shown it.
func (j bugJob) findAgain(ctx context.Context, session body.Session, live map[string]contract.Tool) (*bug.Bug, error) {
	held, err := contract.Tools(j.document.Get("evidence", "mcp", "tools"))
	if err != nil {
		return nil, err
	}
	calls, err := j.calls(held, live)
	if err != nil {
		return nil, err
	}
	seen := bug.Session{Tools: live}
	if seen.Errors, err = bug.ErrorsOf(j.document); err != nil {
		return nil, err
	}
	var recorded []compare.Call
	for _, c := range calls {
		if c.Method != "" || !live[c.Tool].Exists() {
			return nil, fmt.Errorf("the server lists no tool %q", c.Tool)
		}
		recorded = append(recorded, c.Call)
	}
	var doubt error
	if j.hasOtherFixture() {
		doubt = errors.New("it did not show, but the fixture is not the one that teaching had")
	}
	ids, stated := compare.New(recorded, compare.Rules{}), bug.CallsOf(j.document)
	for n, c := range recorded {
		arguments := ids.Carry(c.Arguments)
		result, err := session.Call(ctx, c.Tool, arguments)
		made, err := body.BugCall(c.Tool, arguments, result, err)
		if err != nil {
			return nil, fmt.Errorf("edge %d (%s): %w", c.Edge, c.Tool, err)
		}
		made.Edge = c.Edge
		made.Reads = slices.ContainsFunc(stated, func(s bug.Call) bool { return s.Edge == c.Edge && s.Reads })
		if seen.Calls = append(seen.Calls, made); made.Outcome == trace.Breakdown {
			doubt = fmt.Errorf("the server now breaks down at edge %d (%s)", c.Edge, c.Tool)
			break
		}
		hadFailed, hasFailed := contract.Failed(c.Result, seen.Errors), contract.Failed(made.Answer, seen.Errors)
		if hasFailed && !hadFailed && !j.mayNowRefuse(c) {
			doubt = cmp.Or(doubt, fmt.Errorf("edge %d (%s), which it depends on, now fails", c.Edge, c.Tool))
		}
		now := compare.Call{Edge: c.Edge, Tool: c.Tool, Outcome: made.Outcome, Arguments: made.Arguments, Result: made.Answer}
		ids.Compare(n, now, hadFailed && hasFailed)
	}
	for _, found := range bug.Find(seen) {
		if string(found.Kind) == j.recorded.Kind && found.Tool == j.recorded.Tool {
			return &found, nil
		}
	}
	return nil, doubt
}

// mayNowRefuse reports whether a fix may be to refuse a call that used to succeed: the one that is blamed, or one that
// came after it.
func (j bugJob) mayNowRefuse(c compare.Call) bool {
	for _, made := range j.recorded.Calls {
		if made.Edge <= c.Edge && made.Tool == j.recorded.Tool && slices.Contains(j.recorded.Edges, made.Edge) {
			return true
		}
	}
	return false
}

// listsNoise reports whether a curriculum knows that its server writes other things than messages to stdout.
func listsNoise(subject *verify.Subject) bool {
	return slices.ContainsFunc(subject.Bugs, func(b *verify.Bug) bool { return b.Kind == string(bug.StdoutNoise) })
}
