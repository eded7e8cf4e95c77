package replay

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A job is a skill to replay, and what has come of that.
type job struct {
	Skill
	terms
	options  *Options
	document jsondoc.Value
	// knownState and secondRun are what the skill says of its teaching. Either may be nil.
	knownState *schemas.KnownState
	secondRun  *schemas.SecondRun
	// listed is nil for a skill without its curriculum.
	listed      *verify.ListedSkill
	onSimulator bool
	// inGuide marks a lone skill in a guide's evidence.
	inGuide bool
	// undisturbed is set if no skill has written to the state that this one read.
	undisturbed bool
	// sawShuffles is set if teaching saw an order vary, in any skill.
	sawShuffles bool
	// liveIDs is shared by the jobs. It has the places where the live server was seen to make a new id.
	liveIDs *sync.Map
}

// The terms are what a skill's curriculum says about replaying it. A lone skill has none.
type terms struct {
	charter *charter.Charter
	// toolList is nil unless the curriculum holds the server's tools.
	toolList map[string]contract.Tool
	// drifts holds the changes from toolList that were found so far, by the versions and fingerprints compared.
	drifts *sync.Map
	// mayPrint is set if the curriculum lists noise on stdout as a bug.
	mayPrint bool
}

// driftOnce is [contractChanges], worked out once for all the skills that share a curriculum's tool list.
func (t terms) driftOnce(recorded jsondoc.Value, held map[string]contract.Tool, live *discover.Listing) []Change {
	if t.toolList == nil || !recorded.Get("excerpt_fingerprint").Exists() {
		return contractChanges(recorded, held, t.toolList, live)
	}
	key := [...]string{
		recorded.Get("server_version").Text(), recorded.Get("server_fingerprint").Text(), live.Version, live.Fingerprint,
	}
	changes, isKnown := t.drifts.Load(key)
	if !isKnown {
		changes, _ = t.drifts.LoadOrStore(key, contractChanges(recorded, held, t.toolList, live))
	}
	return slices.Clone(changes.([]Change))
}

func termsOf(subject *verify.Subject) (t terms, err error) {
	curriculum, err := subject.Document.Load()
	if err != nil {
		return t, err
	}
	t.charter, t.drifts, t.mayPrint = subject.Document.Charter, new(sync.Map), listsNoise(subject)
	if list := curriculum.Get("mcp_targets_resolved").Item(0).Get("tool_list", "tools"); list.Exists() {
		t.toolList, err = contract.Tools(list)
	}
	return t, err
}

func (t terms) errorPattern(tool string) *regexp.Regexp {
	if t.charter == nil {
		return nil
	}
	return t.charter.Servers.ErrorsOf(tool)
}

func newJob(skill *evidence.Document, options *Options) (*job, error) {
	document, err := skill.Load()
	j := &job{options: options, document: document, knownState: member[schemas.KnownState](document, "known_state")}
	if !options.DistrustMasks {
		j.secondRun = member[schemas.SecondRun](document, "second_run")
	}
	return j, err
}

// member decodes a member of a skill's evidence. Other producers may put anything there, which counts as nothing.
func member[T any](skill jsondoc.Value, name string) *T {
	value, decoded := skill.Get("evidence", name), new(T)
	if value.Kind() != jsondoc.Object || jsondoc.Decode(value, decoded) != nil {
		return nil
	}
	return decoded
}

func jobsOf(report *verify.Report, options *Options) (jobs []*job, err error) {
	for _, subject := range report.Subjects {
		if subject.Kind == schemas.KindSkill && len(subject.Bugs) == 0 {
			j, err := newJob(subject.Document, options)
			if err != nil {
				return nil, err
			}
			j.Skill = Skill{Name: subject.Name, File: subject.File, ContentHash: subject.ContentHash}
			j.inGuide, jobs = subject.Directory != nil && subject.Directory.Guide != "", append(jobs, j)
		}
		if len(subject.Skills) == 0 {
			continue
		}
		shared, err := termsOf(subject)
		if err != nil {
			return nil, err
		}
		for _, listed := range subject.Skills {
			j, err := newJob(listed.Document, options)
			if err != nil {
				return nil, err
			}
			j.Skill = Skill{Name: listed.Name, File: listed.File, ContentHash: listed.ContentHash}
			j.terms, j.listed, jobs = shared, listed, append(jobs, j)
		}
	}
	return jobs, nil
}

func (j *job) isOfServer() bool { return j.document.Get("evidence", "mcp").Exists() }

func (j *job) toolOf(call jsondoc.Value) string {
	return contract.NameIn(j.document.Get("evidence", "mcp"), call)
}

// checkServers fails if the skill has several servers, or the replay does, and they are not the same.
func (j *job) checkServers() error {
	if j.options.Server == nil || !j.isOfServer() {
		return nil
	}
	var names []string
	for _, server := range j.document.Get("evidence", "mcp", "servers").Items() {
		names = append(names, scrub.Message(server.Get("server_id").Text()))
	}
	return j.options.Server.CheckNames("the evidence", names)
}

// isRecordedUse reports whether the skill is a guide's record of real use, which has no contract to replay under.
func (j *job) isRecordedUse() bool { return j.inGuide && !j.isOfServer() }

// isOfHost reports whether the skill was recorded from a host, on data that its user goes on changing.
func (j *job) isOfHost() bool { return j.document.Get("evidence", "proxy").Exists() }

func (j *job) isOfSimulator() bool {
	return !j.isOfServer() && j.document.Get("manifest", "body_choice").Is(string(schemas.BodySimulator))
}

// hasOtherFixture reports whether the replay starts from other files than teaching did.
func (j *job) hasOtherFixture() bool {
	now := j.options.Server.KnownState()
	return j.knownState != nil && now != nil && j.knownState.FixtureHash != now.FixtureHash
}

func (j *job) scenario() *scenario.Scenario {
	if j.listed == nil {
		return nil
	}
	return j.charter.Scenario(j.listed.Cell)
}

// allows reports whether a tool may be called. The examiner may also call those that the skill's scenario names.
func (j *job) allows(tool string, purpose schemas.Purpose) bool {
	picked := j.options.Tools
	switch {
	case len(picked) > 0 && !slices.Contains(picked, tool):
		return false
	case j.onSimulator:
		return true
	case j.charter == nil || j.charter.Target == nil || len(j.charter.Target.ToolSubset) == 0:
		return len(picked) > 0
	}
	return j.charter.Allows(tool) || purpose.IsExaminers() && j.scenario() != nil &&
		slices.ContainsFunc(j.scenario().Calls(), func(call *scenario.Call) bool { return call.Tool == tool })
}

// A call is a tool call that a skill recorded. Its Edge is the one that holds its result.
type call struct {
	compare.Call
	// asked is the edge that holds its arguments.
	asked int
	// contract is absent for the simulator.
	contract contract.Tool
}

// calls returns a skill's calls. If one cannot be made it returns none, since each may depend on those before it.
func (j *job) calls(tools, live map[string]contract.Tool) (calls []call, err error) {
	var edges []trace.Edge
	for e := range trace.Of(j.document) {
		edges = append(edges, *e)
	}
	for n, e := range edges {
		if e.IsRead() {
			read, isWellFormed := trace.ReadIn(e.Observation)
			if !isWellFormed || j.onSimulator || scrub.HoldsMarker(read.Params) {
				return nil, fmt.Errorf("edge %d is no well-formed read, or was redacted", n)
			}
			calls = append(calls, call{Call: j.timed(compare.OfRead(n, read), edges, n), asked: n})
			continue
		}
		answer := e
		if j.onSimulator && e.ToolCall.Exists() && n+1 < len(edges) && edges[n+1].Kind.Is(trace.Observe) {
			answer = edges[n+1]
		} else if !e.Kind.Is(trace.ToolCall) && !e.ToolID.Exists() && (!j.onSimulator || !e.ToolCall.Exists()) {
			continue
		}
		name := j.toolOf(e.ToolCall)
		switch {
		case !j.allows(name, schemas.Purpose(e.Whole.Get("purpose").Text())):
			return nil, fmt.Errorf("edge %d calls %q, which is not allowed; "+
				"that takes a curriculum's tool_subset or --allow-tool, and both if both are there", n, name)
		case !answer.Observation.Exists() || scrub.HoldsMarker(e.Arguments()):
			return nil, fmt.Errorf("the arguments of edge %d were redacted", n)
		case j.onSimulator && (!e.ToolCall.Get("server").Is(simulator.Server) || !simulator.Has(name)),
			!j.onSimulator && !tools[name].Exists(), e.Arguments().Kind() != jsondoc.Object:
			return nil, fmt.Errorf("edge %d is no well-formed call to a recorded tool", n)
		case j.knownState != nil && !j.hasKnownState() && !live[name].ReadOnly():
			// From a known state the teacher deletes and probes freely, which would harm a server's real data.
			return nil, fmt.Errorf("no call was made, since %q may write, and was taught on data that could be thrown "+
				"away; add the --scratch, --fixture or --reset that teaching had", name)
		case !j.onSimulator && j.options.Server.Withholding(name, live[name]) != "":
			return nil, errors.New("no call was made, since " + j.options.Server.Withholding(name, live[name]).Explain(name))
		}
		made := compare.Call{
			Edge: answer.Position, Tool: name, Outcome: answer.Outcome.Text(),
			Arguments: e.Arguments(), Result: answer.Observation,
		}
		if j.onSimulator && made.Outcome == "" {
			made.Outcome = trace.OK
		}
		calls = append(calls, call{j.timed(made, edges, n), n, tools[name]})
	}
	if !slices.ContainsFunc(calls, func(c call) bool { return c.Method == "" }) {
		return nil, errors.New("the skill has no calls")
	}
	return calls, nil
}

// timed adds to the call of the nth edge when it was made, and how long it can have taken.
func (j *job) timed(made compare.Call, edges []trace.Edge, n int) compare.Call {
	made.At, made.Stopped = timeOf(edges[n]), hasStoppedClock(edges)
	if j.secondRun == nil {
		made.Took = timeOf(edges[min(n+1, len(edges)-1)]).Sub(timeOf(edges[max(n-1, 0)]))
		if made.Stopped || made.At.IsZero() {
			made.Took = usualCall
		}
	}
	return made
}

// usualCall stands for how long a call took, where the evidence does not tell.
const usualCall = 100 * time.Millisecond

// timeOf is zero for an edge without a time.
func timeOf(e trace.Edge) time.Time {
	at, _ := time.Parse(time.RFC3339, e.TS.Text())
	return at
}

// onlyReads reports whether each call of the skill was to a tool that reads the server's own data.
func (j *job) onlyReads() bool {
	tools, _ := contract.Tools(j.document.Get("evidence", "mcp", "tools")) // without them, no tool reads
	for e := range trace.Of(j.document) {
		tool := tools[j.toolOf(e.ToolCall)]
		if e.ToolCall.Exists() && (!tool.ReadOnly() || tool.Get("annotations", "openWorldHint").IsTrue()) {
			return false
		}
	}
	return true
}

// hasStoppedClock reports whether the edges' times were set by SOURCE_DATE_EPOCH, and so may be false.
func hasStoppedClock(edges []trace.Edge) bool {
	first := edges[0].TS.Text()
	return strings.HasSuffix(first, ".000Z") && edges[len(edges)-1].TS.Is(first)
}
