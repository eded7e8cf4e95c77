package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/schemas"
)

// A pass is one making of a skill's calls.
type pass struct {
	*job
	calls    []call
	comparer *compare.Comparer
	checker  contract.Checker
	worst    severity
	// made holds the calls as they went this time.
	made []compare.Call
	// latest is the last result as the server gave it, without redaction.
	latest jsondoc.Value
	// liveTools is nil for the simulator.
	liveTools map[string]contract.Tool
	// trusted has the places where a result differed, and the second run said that it may.
	trusted []schemas.Variation
}

// maxPasses limits how often a skill is replayed while more is learnt about what varies.
const maxPasses = 4

// run replays the skill and records the outcome.
func (j *job) run(ctx context.Context) (err error) {
	if !j.options.DistrustMasks {
		return j.runPasses(ctx)
	}
	// Each of a stranger's skills has a backstop of its own, since starting a server takes time that no size tells.
	stop := limits.Guard(func() { err = j.runPasses(ctx) })
	return cmp.Or(stop, err)
}

func (j *job) runPasses(ctx context.Context) error {
	second, isConfirmed := j.secondRun, j.secondRun == nil
	for passes := 1; ; passes++ {
		p, err := j.runOnce(ctx, second)
		if err != nil || p == nil {
			return err
		}
		var learnt []schemas.Variation
		if passes < maxPasses {
			if learnt, err = p.learn(ctx, second); err != nil {
				return err
			}
		}
		switch {
		case len(learnt) > 0 && second != nil:
			learnt = slices.Concat(second.Varies, learnt)
		case len(learnt) > 0:
		case isConfirmed || p.worst >= unjudged:
			return nil
		default:
			if learnt, err = p.confirm(ctx, second.Varies); err != nil || learnt == nil {
				return err
			}
			isConfirmed = true
		}
		second = &schemas.SecondRun{Varies: learnt}
	}
}

func (j *job) open(ctx context.Context) (body.Session, error) {
	if j.onSimulator {
		return simulator.Body{}.Open(ctx)
	}
	session, err := j.options.Server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return session, nil
}

// runOnce returns a nil pass if no call could be made.
func (j *job) runOnce(ctx context.Context, second *schemas.SecondRun) (*pass, error) {
	j.Skill = Skill{
		Name: j.Name, File: j.File, ContentHash: j.ContentHash, Status: Inconclusive, ContractChanges: []Change{},
	}
	recorded := j.document.Get("evidence", "mcp")
	tools, err := contract.Tools(recorded.Get("tools"))
	if !j.onSimulator && (err != nil || j.options.Server == nil) {
		j.Reason = "the skill has no MCP calls under a recorded contract"
		return nil, nil
	}
	session, err := j.open(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	p := &pass{job: j}
	if server, isMCP := session.(*mcp.Session); isMCP {
		j.ContractChanges = j.driftOnce(recorded, tools, server.Listing)
		p.liveTools = server.Listing.Tools
	}
	if p.calls, err = j.calls(tools, p.liveTools); err != nil {
		j.Reason = scrub.Message(err.Error())
		return nil, context.Cause(ctx)
	}
	j.ByValue = j.options.Strict || j.onSimulator || j.knownState != nil || j.undisturbed
	calls := make([]compare.Call, len(p.calls))
	for n, c := range p.calls {
		calls[n] = c.Call
	}
	rules := compare.Rules{IDsOnly: true}
	if j.ByValue {
		rules = compare.Rules{SecondRun: second, Ignore: j.options.Ignore}
	}
	p.comparer = compare.New(calls, rules)
	p.repeat(ctx, session)
	return p, context.Cause(ctx)
}

func (j *job) hasKnownState() bool { return j.onSimulator || j.options.Server.KnownState() != nil }

// mayRepeat reports whether the calls can be made any number of times without harm.
func (p *pass) mayRepeat() bool {
	mayWrite := func(c call) bool { return c.Method == "" && !p.liveTools[c.Tool].ReadOnly() }
	return p.hasKnownState() || !slices.ContainsFunc(p.calls, mayWrite)
}

// repeat makes the calls again. It stops at the first that breaks, after which the server's state is no longer the
// recorded one. From a known state nothing can be harmed, so it goes on if the charter's gates have yet to speak, or
// if it is not yet known what varies.
func (p *pass) repeat(ctx context.Context, session body.Session) {
	p.Status = Exact
	goesOn := p.mayRepeat() && (p.hasKnownState() && p.hasGates() || p.ByValue && p.secondRun == nil)
	isAstray := false
	for n, c := range p.calls {
		if c.Method != "" && !p.hasKnownState() {
			p.worsen(unjudged, scrub.Messagef("edge %d (%s) was not read, since it may be your own data; "+
				"add the --scratch, --fixture or --reset that teaching had", c.Edge, c.Tool), nil)
			return
		}
		if limits.Reached() {
			p.worsen(unjudged, limits.ErrReached.Error(), nil)
			return
		}
		if !p.hasKnownState() && !p.liveTools[c.Tool].ReadOnly() {
			if value, isStale := p.comparer.Stale(n, p.made); isStale {
				p.worsen(unjudged, scrub.Messagef("edge %d (%s) was not made: the server had chosen its "+
					"argument %q, which may now name something of yours; teach and replay with --scratch", c.Edge, c.Tool, value), nil)
				return
			}
		}
		if err := p.call(ctx, session, c); err != nil {
			p.worsen(severityOf(err), scrub.Messagef("edge %d (%s): %v", c.Edge, c.Tool, err), nil)
			return
		}
		if isAstray {
			p.comparer.Compare(n, p.made[n], false) // for its ids
			continue
		}
		p.judge(n)
		// A read leaves the state as it is, so those after it are still judged.
		if isAstray = p.worst == broken && c.Method == ""; isAstray && !goesOn {
			return
		}
	}
	err := body.Finish(ctx, session)
	if server, isMCP := session.(*mcp.Session); isMCP && err == nil && !p.mayPrint {
		if late := server.Stray(); late != "" {
			err = mcp.StrayError(late)
		}
	}
	if err != nil {
		p.worsen(severityOf(err), scrub.Message(err.Error()), nil)
	} else if p.hasGates() {
		p.checkGates()
	}
}

// severityOf judges a request that got no result. A server that limits its rate has shown no fault.
func severityOf(err error) severity {
	if errors.Is(err, body.ErrRateLimited) {
		return unjudged
	}
	return broken
}

func (p *pass) call(ctx context.Context, session body.Session, c call) error {
	p.Calls++
	arguments, err := jsondoc.Parse(p.comparer.Carry(c.Arguments))
	if err != nil {
		return err
	}
	began := time.Now()
	result, err := c.Make(ctx, session, arguments.Raw())
	took := time.Since(began)
	if err != nil {
		return err
	}
	if result.Stray != "" && !p.mayPrint {
		return mcp.StrayError(result.Stray)
	}
	p.latest, err = jsondoc.Parse(result.Observation)
	p.made = append(p.made, compare.Call{
		Edge: c.Edge, Tool: c.Tool, Method: c.Method, Outcome: result.Outcome, Arguments: arguments,
		Result: compare.RedactedAs(c.Result, p.latest), At: began.Add(took), Took: took,
	})
	return err
}

// Two runs show a list of two in the same order half of the time, so it takes several to see that an order varies.
const runsForOrder = 8

// Without a second run from teaching, a value must repeat this often before it counts as steady.
const runsForSteady = 4

// learn looks for honest variation that would explain a failed pass, by running the live calls against themselves.
// After a second run that is trusted, only the order of a list is still open to doubt.
func (p *pass) learn(ctx context.Context, second *schemas.SecondRun) ([]schemas.Variation, error) {
	breaks := func(kind compare.Kind) bool {
		return slices.ContainsFunc(p.ResultChanges, func(c ResultChange) bool { return c.Kind == string(kind) })
	}
	isTrusted, runs := p.secondRun != nil, runsForSteady
	if breaks(compare.Reordered) {
		runs = runsForOrder
	} else if isTrusted || !breaks(compare.Changed) {
		return nil, nil
	}
	if p.onSimulator || !p.mayRepeat() {
		return nil, nil
	}
	found, err := compare.Learn(ctx, p.open, p.made, runs)
	learnt := slices.DeleteFunc(found.Varies, func(v schemas.Variation) bool {
		return isTrusted && !compare.IsOfOrder(v) || second != nil && slices.ContainsFunc(second.Varies, v.Equal)
	})
	// Teaching saw the same order twice. That was no chance if the server now never repeats one.
	wasSteady := isTrusted && p.secondRun.StoppedAt == nil && !p.sawShuffles
	if wasSteady && len(learnt) > 0 && !compare.RepeatsOrder(ctx, p.open, p.made, 2*runsForOrder) {
		return nil, err
	}
	return learnt, err
}
